% Root-cause analysis: the shop and the search page alert, and the reports do not.
%   abduce explain examples/services.pl
%   abduce next examples/services.pl

% calls(Caller, Callee). Orders and stock call each other, so failures can go round in a cycle.
calls(shop, orders).
calls(shop, search).
calls(search, stock).
calls(orders, stock).
calls(stock, orders).
calls(orders, database).
calls(stock, cache).
calls(reports, database).

runs_on(shop, front).
runs_on(search, front).
runs_on(orders, back).
runs_on(stock, back).
runs_on(reports, back).
runs_on(database, storage).
runs_on(cache, storage).

% The root causes.
0.002::outage(Host) :- member(Host, [front, back, storage]).
0.01::crashed(Service) :- runs_on(Service, _), Service \= cache.
0.03::crashed(cache).

down(Service) :- crashed(Service).
down(Service) :- runs_on(Service, Host), outage(Host).
0.8::down(Service) :- calls(Service, Callee), down(Callee).

% Monitoring misses some failures, and raises some false alarms.
0.95::alert(Service) :- down(Service).
0.005::alert(Service) :- runs_on(Service, _).

evidence(alert(shop)).
evidence(alert(search)).
evidence(alert(reports), false).

query(crashed(_)).
query(outage(_)).
