% What is observed after exs.pl, in order.
pos(r(a,b,d)).
neg(r(a,d,d)).
pos(r(a,d,e)).
