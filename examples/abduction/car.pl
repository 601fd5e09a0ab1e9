% A car that will not start, although its lights work.
abducible(flat_battery).
abducible(empty_tank).
abducible(blocked_filter).
abducible(worn_starter).
abducible(cold_night).
abducible(thick_oil).

power :- \+ flat_battery.
lights :- power.
sluggish :- worn_starter.
sluggish :- cold_night, thick_oil.
cranks :- power, \+ sluggish.
fuel :- \+ empty_tank, \+ blocked_filter.
starts :- cranks, fuel.

just_refuelled.
:- empty_tank, just_refuelled.

evidence(lights).
evidence(starts, false).
