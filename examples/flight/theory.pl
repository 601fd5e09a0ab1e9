% A first guess.
flies(X) :- bird(X).
