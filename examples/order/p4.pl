% Each is before the next, where t is "before".
r(X,Y,Z) :- t(X,Y), t(Y,Z).
t(X,Y) :- s(X,Y).
t(X,Y) :- s(X,Z), t(Z,Y).
