% A full adder gives 1 + 0 + 0 = 2. Which gates are stuck?
%   abduce explain examples/adder.pl
%   abduce query examples/adder.pl --prior 0.01

% gate(Output, Kind, Input, Input)
gate(half,  xor, a,    b).
gate(sum,   xor, half, carry_in).
gate(both,  and, a,    b).
gate(pass,  and, half, carry_in).
gate(carry, or,  both, pass).

% Any gate may be stuck at 0 or at 1, but not at both.
abducible(stuck(Gate, Value)) :- gate(Gate, _, _, _), member(Value, [0, 1]).
:- stuck(Gate, 0), stuck(Gate, 1).

high(a).
high(Gate) :- stuck(Gate, 1).
high(Gate) :- gate(Gate, Kind, X, Y), drives(Kind, X, Y), \+ stuck(Gate, 0).

drives(and, X, Y) :- high(X), high(Y).
drives(or,  X, Y) :- high(X) ; high(Y).
drives(xor, X, Y) :- high(X), \+ high(Y) ; high(Y), \+ high(X).

evidence(high(sum), false).
evidence(high(carry), true).
