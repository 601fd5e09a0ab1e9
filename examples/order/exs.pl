% The first five examples. r(X,Y,Z) is meant as "X is before Y, which is before Z".
pos(r(a,b,c)).
pos(r(b,c,d)).
pos(r(a,c,d)).
neg(r(b,a,c)).
neg(r(c,a,c)).
