% Held out from learning.
pos(recall(pram)).
pos(recall(heater)).
pos(recall(trolley)).
pos(recall(fan)).
pos(recall(motor)).
neg(recall(cabinet)).
neg(recall(easel)).
neg(recall(door)).
neg(recall(hinge)).
neg(recall(bell)).
