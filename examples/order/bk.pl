% A chain: s(X,Y) says that Y comes straight after X. This folder holds the incremental example
% of Hernández-Orallo and García-Varea (1998); docs/theories.md walks through it.
s(a,b).
s(b,c).
s(c,d).
