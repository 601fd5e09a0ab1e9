% The last two are neighbours.
r(X,Y,Z) :- s(Y,Z).
