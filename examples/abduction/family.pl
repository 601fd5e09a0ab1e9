% Nothing is declared, so whatever a proof calls for may be assumed.
parent(bob, cat).
parent(cat, dan).

grandparent(X, Z) :- parent(X, Y), parent(Y, Z).
