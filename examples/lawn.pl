% The lawn is wet this morning. Did it rain, or did the sprinkler run?
%   abduce explain examples/lawn.pl
%   abduce compete examples/lawn.pl -e road_wet

0.2::rain.
0.3::sprinkler.

0.9::lawn_wet :- rain.
0.8::lawn_wet :- sprinkler.
0.7::road_wet :- rain.
0.05::road_wet.

evidence(lawn_wet).

query(rain).
query(sprinkler).
