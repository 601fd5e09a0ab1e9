% What each product is built from, and who supplies the smallest parts.
contains(bicycle,frame). contains(bicycle,wheel). contains(bicycle,brake).
contains(wheel,rim). contains(wheel,hub). contains(wheel,tyre).
contains(hub,axle). contains(hub,bearing).
contains(brake,lever). contains(brake,cable).
contains(scooter,deck). contains(scooter,castor).
contains(castor,fork). contains(castor,roller).
contains(roller,bearing).
contains(trolley,basket). contains(trolley,castor).
contains(lamp,shade). contains(lamp,socket). contains(lamp,flex).
contains(flex,plug). contains(flex,wire).
contains(plug,fuse). contains(plug,pin).
contains(kettle,jug). contains(kettle,base).
contains(base,flex). contains(base,thermostat).
contains(chair,seat). contains(chair,leg).
contains(seat,cushion). contains(seat,board).
contains(desk,board). contains(desk,leg). contains(desk,drawer).
contains(drawer,handle). contains(drawer,runner).
contains(clock,dial). contains(clock,movement).
contains(movement,spring). contains(movement,gear).
contains(fan,blade). contains(fan,motor).
contains(motor,coil). contains(motor,bearing).
contains(bell,dome). contains(bell,spring).
contains(easel,leg). contains(easel,board).
contains(heater,coil). contains(heater,flex).
contains(cabinet,drawer). contains(cabinet,door).
contains(door,handle). contains(door,hinge).
contains(pram,basket). contains(pram,wheel).

supplier(axle,alder). supplier(basket,birch). supplier(bearing,damson).
supplier(blade,alder). supplier(board,birch). supplier(cable,damson).
supplier(coil,alder). supplier(cushion,birch). supplier(deck,cedar).
supplier(dial,alder). supplier(dome,birch). supplier(fork,cedar).
supplier(frame,alder). supplier(fuse,elm). supplier(gear,cedar).
supplier(handle,alder). supplier(hinge,birch). supplier(jug,cedar).
supplier(leg,alder). supplier(lever,birch). supplier(pin,cedar).
supplier(rim,alder). supplier(runner,birch). supplier(shade,cedar).
supplier(socket,alder). supplier(spring,birch). supplier(thermostat,cedar).
supplier(tyre,alder). supplier(wire,birch).

failed_audit(damson). failed_audit(elm).
overseas(birch). overseas(elm).
