"""Networks from a few lines of Python, or from pgmpy and pyAgrum."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from abduce import _core
from abduce.errors import InputError
from abduce.model import Model


def _names(names: str | Iterable[object]) -> list[str]:
    if isinstance(names, set | frozenset):
        raise TypeError("the order of states and parents matters, so give a list and not a set")
    return [names] if isinstance(names, str) else list(map(str, names))


def _nested(child: str, table: Any) -> list[Any]:
    """A mapping or a DataFrame would iterate over its keys, which may well be numbers."""
    if hasattr(table, "__array__"):
        return list(table.__array__().tolist())
    if isinstance(table, Mapping | set | str) or not isinstance(table, Iterable):
        raise TypeError(f"{child}'s table must be lists or an array, not {type(table).__name__}")
    return list(table)


def _rows(child: str, table: Any) -> tuple[list[float], int | None]:
    """The numbers of a nested list or an array, and the length of its rows if it has any."""
    items = _nested(child, table)
    lengths: set[int] = set()
    while items and isinstance(items[0], Iterable) and not isinstance(items[0], str):
        items = [_nested(child, row) for row in items]
        lengths = set(map(len, items))
        if len(lengths) > 1:
            raise InputError(f"the rows of {child}'s table differ in length", names=[child])
        items = list(chain.from_iterable(items))
    return list(map(float, items)), lengths.pop() if lengths else None


class Builder:
    """Makes a Bayesian network, with the checks that a file gets. Calls can be chained.

    >>> builder = Builder().variable("flu").variable("fever").table("flu", [], [0.1, 0.9])
    >>> model = builder.noisy_or("fever", {"flu": 0.8}, leak=0.01).build()
    >>> round(model.query({"fever": True}).posteriors["flu=yes"], 3)
    0.899
    """

    def __init__(self, name: str = "network") -> None:
        self._builder = _core.Builder(name)
        self._sizes: dict[str, int] = {}

    def __repr__(self) -> str:
        return f"<abduce.Builder, variables: {len(self._sizes)}>"

    def variable(
        self,
        name: str,
        states: Iterable[object] = ("yes", "no"),
        *,
        faults: str | Iterable[str] = (),
        cost: float | None = None,
        observable: bool = False,
    ) -> "Builder":
        """Adds a variable.

        Args:
            faults: The states that are hypotheses by default.
            cost: What it costs to observe. A variable with a cost is observable.
            observable: Whether `next` may suggest observing it.
        """
        labels = _names(states)
        marked = [faults] if isinstance(faults, str) else list(map(str, faults))
        self._builder.variable(name, labels, marked, cost, observable)
        self._sizes[name] = len(labels)
        return self

    def table(self, child: str, parents: str | Iterable[str], rows: Iterable[Any]) -> "Builder":
        """Gives P(child | parents), as a flat or nested list, or an array.

        It has one row over the child's states for each joint state of the parents, the last
        parent changing fastest.
        """
        self._builder.table(child, _names(parents), self._numbers(child, rows))
        return self

    def function(
        self, child: str, parents: str | Iterable[str], states: Iterable[object]
    ) -> "Builder":
        """Gives the child's state for each joint state of the parents, in `table`'s order."""
        self._builder.function(child, _names(parents), _names(states))
        return self

    def noisy_or(self, effect: str, causes: Mapping[str, float], leak: float = 0) -> "Builder":
        """Each cause that holds brings the effect about with its probability, as does `leak`.

        The effect has two states. It and the causes are written `"VAR=STATE"`, or `"VAR"` for a
        variable whose states say yes and no. Any number of causes is fine.
        """
        self._builder.noisy_or(effect, list(causes.items()), leak)
        return self

    def noisy_max(self, child: str, parents: str | Iterable[str], rows: Iterable[Any]) -> "Builder":
        """Gives a row for each state of each parent in turn, and then the leak's.

        The child's states run from the most severe to absent.
        """
        self._builder.noisy_max(child, _names(parents), self._numbers(child, rows))
        return self

    def build(self) -> Model:
        """The network so far. Raises InputError if a variable has no table, or there is a cycle."""
        return Model(self._builder.build())

    def _numbers(self, child: str, rows: Iterable[Any]) -> list[float]:
        numbers, length = _rows(child, rows)
        if length is not None and length != self._sizes.get(child, length):
            problem = f"a row of {child}'s table has {length} numbers"
            raise InputError(f"{problem}, but it has {self._sizes[child]} states", names=[child])
        return numbers


def from_pgmpy(network: Any) -> Model:
    """Copies a pgmpy `DiscreteBayesianNetwork`. Names and states become strings."""
    tables = network.get_cpds() if hasattr(network, "get_cpds") else None
    if tables is None or not all(hasattr(table, "state_names") for table in tables):
        raise TypeError(f"expected a discrete Bayesian network, not {type(network).__name__}")
    builder = Builder(network.name or "network")
    states = {table.variable: table.state_names[table.variable] for table in tables}
    for node in network.nodes():
        if node not in states:
            raise InputError(f"{node} has no table", names=[str(node)])
        builder.variable(str(node), states[node])
    for table in tables:
        child, *parents = table.variables
        if set(parents) != set(network.predecessors(child)):
            raise InputError(f"{child}'s table does not match its parents", names=[str(child)])
        values = table.values
        # Each table may list a parent's states in its own order.
        for axis, parent in enumerate(parents, 1):
            own = table.state_names[parent]
            if set(own) != set(states[parent]):
                raise InputError(
                    f"{child}'s table gives {parent} the states {own}, but it has {states[parent]}",
                    names=[str(child), str(parent)],
                )
            values = values[(slice(None),) * axis + (list(map(own.index, states[parent])),)]
        builder.table(str(child), _names(parents), values.reshape(len(values), -1).T.ravel())
    return builder.build()


def from_pyagrum(network: Any) -> Model:
    """Copies a pyAgrum `BayesNet`."""
    if not hasattr(network, "cpt") or hasattr(network, "utility"):
        raise TypeError(f"expected a pyAgrum BayesNet, not {type(network).__name__}")
    builder = Builder(network.propertyWithDefault("name", "") or "network")
    variables = [network.variable(node) for node in sorted(network.nodes())]
    for variable in variables:
        builder.variable(variable.name(), variable.labels())
    for variable in variables:
        table = network.cpt(variable.name())
        # The first of its variables, the child, changes fastest.
        parents = [table.variable(i).name() for i in range(table.nbrDim() - 1, 0, -1)]
        builder.table(variable.name(), parents, table.toarray().ravel())
    return builder.build()
