% P1, with a bolder guess for the example that it missed.
r(X,Y,Z) :- s(Y,Z).
r(X,Y,d).
