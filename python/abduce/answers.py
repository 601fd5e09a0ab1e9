"""The results of the questions put to a model. Their attributes are the keys of their JSON."""

from typing import Any

from abduce._record import Measure, Record, Result


class FindingWeight(Record):
    """How far a finding moves a hypothesis: its log odds with the finding, less those without."""

    finding: str
    weight: Measure


class Hypothesis(Record):
    """`VAR=STATE` or an atom, before and after the evidence."""

    name: str
    prior: float
    posterior: float
    error: Measure
    prior_error: Measure
    bayes_factor_range: list[float]
    rank_range: list[float]
    bayes_factor: Measure
    likelihood: Measure
    overlap: Measure
    product: Measure
    short_name: str
    variable: str
    normal: bool
    mechanism: bool | None
    findings: list[FindingWeight]


class Pair(Record):
    """How two hypotheses compete; they do where `degree` is above 0.

    Each table holds the probabilities of both, only `a`, only `b`, and neither.
    """

    a: str
    b: str
    joint: float
    prior_joint: float
    degree: Measure
    log_degree: Measure
    direct: Measure
    indirect: Measure
    error: Measure
    prior_error: Measure
    degree_error: Measure
    log_degree_error: Measure
    direct_error: Measure
    prior_table: list[float]
    table: list[float]


class Differential(Record):
    """Rival answers to one question, and the probability that at least one of them is true."""

    hypotheses: list[str]
    prior: float
    posterior: float


class PathwayStep(Record):
    """A state that lies between a cause and a finding."""

    name: str
    posterior: float


class Pathway(Record):
    """How a cause brings about a finding."""

    cause: str
    steps: list[PathwayStep]
    finding: str


class ProofStep(Record):
    """One node of a proof. Its parent is the last node before it of lesser depth."""

    depth: int
    atom: str
    kind: str
    line: int | None
    rule: str | None


class Explanation(Record):
    """A joint state (`assignment`, in short `claims`) or, for `minimal`, a set of `assumptions`."""

    claims: list[str]
    presumed: list[str]
    assumptions: list[str]
    posterior: Measure
    bayes_factor: Measure
    log_joint: Measure
    score: Measure
    standard_error: Measure
    error: Measure
    matter_of_course: bool | None
    consilient: bool | None
    mean_course: Measure
    assignment: dict[str, str] | None
    proof: list[ProofStep]


class Branch(Record):
    """One node of an explanation tree. Its parent is the last node before it of lesser depth."""

    depth: int
    name: str
    posterior: float
    score: Measure


class Ranking(Record):
    """What one method found, the best first. If not `exact`, `bound` limits what it missed."""

    method: str | None
    exact: bool
    explanations: list[Explanation]
    coverage: Measure
    bound: Measure
    bound_on: str | None
    score_name: str | None
    samples: int | None
    refusal: str | None
    tree: list[Branch]


class Outcome(Record):
    """One result of a test, and the posteriors of the explanations (then of none) after it.

    The explanation that would then be best is at position `leader` among them, or is `newcomer`.
    """

    state: str
    probability: float
    posteriors: list[float]
    leader: int | None
    newcomer: Explanation | None
    error: Measure
    posterior_error: Measure


class Test(Record):
    """Something to observe next, and how many bits it tells about the best explanations."""

    __test__ = False  # for pytest, in a user's tests

    variable: str
    bits: float
    bits_error: Measure
    cost: Measure
    bits_per_cost: Measure
    outcomes: list[Outcome]


class Conflict(Record):
    """A finding that the other findings make too improbable to be chance."""

    finding: str
    prior: float
    given_the_rest: float
    p_value: float
    false_alarms: float


class Simplification(Record):
    """Treating `a` and `b` as exclusive or independent would choose the wrong hypothesis."""

    treated_as: str
    a: str
    b: str
    right: str
    chosen: str


class Answer(Result, Ranking):
    """The result of `query`, `compete`, `explain` or `next`. What was not asked for is empty.

    `exact` is false when a limit cut a search short, or the method sampled. If the model was
    too wide to sum, it is `estimated`, and each probability lies within its `error` 19 times in 20.
    """

    log_evidence: Measure
    log_evidence_error: Measure
    estimated: bool | None
    normalised: bool
    model: str
    evidence: list[str]
    interventions: list[str]
    rank: str
    hypotheses_chosen: bool
    hypotheses: list[Hypothesis]
    pairs: list[Pair]
    other_pairs: list[Pair]
    differentials: list[Differential]
    pathways: list[Pathway]
    tests: list[Test]
    conflict: Conflict | None
    simplifications: list[Simplification]
    methods: list[Ranking]
    titles: dict[str, str] | None
    notes: list[str]

    @property
    def posteriors(self) -> dict[str, float]:
        """Each hypothesis's posterior, by name."""
        return {each["name"]: each["posterior"] for each in self._data["hypotheses"]}

    def _tables(self) -> tuple[type[Record], dict[str, Any]]:
        data = self.to_dict()
        if "methods" in data:
            data["explanations"] = [
                {"method": ranking["method"]} | each
                for ranking in data["methods"]
                for each in ranking["explanations"]
            ]
        return type(self), data

    def to_dot(self) -> str:
        """For Graphviz: the part of the model that bears on the answer, with its posteriors."""
        return self._result.draw()


class Variable(Record):
    """A node of a network, or a ground atom of a program."""

    name: str
    states: list[str]
    parents: list[str]
    faults: list[str]
    cost: Measure
    role: str
    normal: str
    normal_guessed: bool
    repair: Measure
    title: str


class Predicate(Record):
    """A predicate of a program, named `name/arity`."""

    name: str
    clauses: int
    probabilistic: bool
    abducible: bool


class Info(Result):
    """What a model holds. `width` and `work` tell the cost of exact inference on all of it."""

    model: str
    kind: str
    arcs: int
    parameters: int
    width: int
    work: float
    estimated: bool
    variables: list[Variable]
    predicates: list[Predicate]
    queries: list[str]
    evidence: list[str]
    constraints: int

    def to_dot(self) -> str:
        """The whole model, for Graphviz."""
        return self._result.draw()


class Tally(Record):
    """A hypothesis over a table; `likely` counts the cases in which its posterior is above 0.5."""

    name: str
    mean_posterior: Measure
    likely: int


class Confusion(Record):
    """The number of cases with this known outcome in which this diagnosis ranked first."""

    truth: str
    diagnosis: str
    cases: int


class CalibrationBin(Record):
    """The posteriors from `low` up to `high`, and the share of them that came true."""

    low: float
    high: float
    count: int
    mean_posterior: float
    share_true: float


class Score(Record):
    """How the diagnoses compare with the known outcomes."""

    cases: int
    top1: Measure
    top3: Measure
    log_loss: Measure
    baseline: Measure
    balanced: Measure
    commonest: str
    confusion: list[Confusion]
    calibration: list[CalibrationBin]


class CaseSummary(Result):
    """What a table of cases came to. `findings` and `passed` name the columns read and not read."""

    exact: bool
    error: float
    cases: int
    model: str
    evidence: list[str]
    interventions: list[str]
    failed: int
    errors: list[str]
    findings: list[str]
    passed: list[str]
    hypotheses: list[Tally]
    score: Score | None
    notes: list[str]

    def _tables(self) -> tuple[type[Record], dict[str, Any]]:
        data = self.to_dict()
        return _ScoredCases, data | data.get("score", {})


class _ScoredCases(Score):
    """The tables of a summary, with those of its score."""

    hypotheses: list[Tally]
