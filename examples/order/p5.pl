% The first is before the second.
r(X,Y,Z) :- t(X,Y).
t(X,Y) :- s(X,Y).
t(X,Y) :- s(X,Z), t(Z,Y).
