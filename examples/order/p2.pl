% The middle one is c, or the first is a.
r(X,c,Z).
r(a,Y,Z).
