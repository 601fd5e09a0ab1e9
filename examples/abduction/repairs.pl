% Which repairs give the best chance of a signal? The booster jams the new aerial at times.
abducible(new_aerial).
abducible(booster).
abducible(new_cable).

0.6::received :- new_aerial.
0.3::received :- booster.
0.5::jammed :- new_aerial, booster.
0.2::cable_sound.

carried :- cable_sound.
carried :- new_cable.
signal :- received, carried, \+ jammed.

evidence(signal).
