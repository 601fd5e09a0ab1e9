% Why is the alarm ringing?
0.02::burglary.
0.01::earthquake.
0.1::disarmed.

0.95::alarm :- burglary, \+ disarmed.
0.3::alarm :- earthquake.
0.001::alarm.

evidence(alarm).
