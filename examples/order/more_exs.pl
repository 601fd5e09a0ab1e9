% The first five examples, and the next two to be observed.
pos(r(a,b,c)).
pos(r(b,c,d)).
pos(r(a,c,d)).
pos(r(a,b,d)).
neg(r(b,a,c)).
neg(r(c,a,c)).
neg(r(a,d,d)).
