% Either pair are neighbours.
r(X,Y,Z) :- s(X,Y).
r(X,Y,Z) :- s(Y,Z).
