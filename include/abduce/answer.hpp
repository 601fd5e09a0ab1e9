#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "abduce/question.hpp"

namespace abduce {

/// A number that may be infinite, or undefined (empty). It is never NaN.
using Measure = std::optional<double>;

/// Where a model is too wide to sum, probabilities are estimated. Each then has an error: the truth
/// lies within that distance of it at least 19 times in 20. An error of 0 marks an exact figure.
/// A ratio's error is lopsided, so a ratio has a range in its place.
struct Range {
  double low = 0;
  double high = 0;
};

/// How far one finding moves a hypothesis: its log odds with the finding, less those without.
struct FindingWeight {
  std::string finding;
  Measure weight;
};

struct Hypothesis {
  /// `VAR=STATE`, or an atom.
  std::string name;
  /// The name in running text: `lung` for `lung=yes`.
  std::string short_name;
  std::string variable;
  /// Empty for an atom.
  std::string state;
  /// A normal state that is listed only because its whole variable was asked for. The text, the
  /// word "likely" and the pairs leave it out.
  bool normal = false;
  /// Where the hypotheses were chosen: a state that the findings make likely, of a variable that
  /// the explanations leave out. A mechanism is left out because it follows from its parents.
  bool aside = false;
  bool mechanism = false;
  double prior = 0;
  double posterior = 0;
  Measure bayes_factor;  ///< P(e|h) / P(e|not h)
  Measure likelihood;    ///< P(e|h)
  Measure overlap;       ///< P(h,e) / P(h or e)
  Measure product;       ///< P(e|h) P(h|e)
  /// For the leading hypotheses of `explain`: the findings for and against, the strongest first.
  std::vector<FindingWeight> findings;

  /// Of `posterior` and of `prior`. A prior that could not be estimated has an error of 0.5 or
  /// more.
  double error = 0;
  double prior_error = 0;
  /// For an estimate: of `bayes_factor`, and of the likelihood, overlap or product that it is
  /// ranked by.
  std::optional<Range> bayes_factor_range;
  std::optional<Range> rank_range;

  /// Whether it is more likely than not, beyond its error.
  [[nodiscard]] bool likely() const { return !normal && posterior - error > 0.5; }
  /// Whether the findings make it more probable, beyond the errors.
  [[nodiscard]] bool raised() const {
    return posterior - error > (prior + prior_error) * (1 + 1e-9);
  }
};

/// Two hypotheses' joint distribution: both, only the first, only the second, neither.
using Cells = std::array<double, 4>;

/// How two hypotheses compete (Glass 2019).
struct Pair {
  /// Positions in `Answer::hypotheses`.
  std::size_t a = 0;
  std::size_t b = 0;
  Cells before{};
  Cells after{};
  Measure degree;      ///< Comp_k, in [-1, 1]; above 0 they compete
  Measure log_degree;  ///< Comp
  Measure direct;      ///< Comp before the evidence
  Measure indirect;    ///< the part of Comp that runs through the evidence

  /// Of each cell of `after`, of each of `before`, and of the measures. That of `indirect` is the
  /// sum of the last two.
  double error = 0;
  double prior_error = 0;
  double degree_error = 0;
  double log_degree_error = 0;
  double direct_error = 0;
};

/// Rival answers to one question: hypotheses that the findings confirm and that compete strongly.
struct Differential {
  /// Positions in `Answer::hypotheses`, the most probable first.
  std::vector<std::size_t> members;
  /// The probability that at least one of them is true.
  double prior = 0;
  double posterior = 0;
  double error = 0;
  double prior_error = 0;

  [[nodiscard]] bool likely() const { return posterior - error > 0.5; }
};

/// How a cause brings about a finding, in short names.
struct Pathway {
  struct Step {
    std::string name;
    double posterior = 0;
  };
  std::string cause;
  std::vector<Step> steps;
  std::string finding;
};

/// One node of a proof, in preorder: its parent is the last node before it of lesser depth.
struct ProofStep {
  enum class Kind { rule, fact, assumption, negation, repeated };
  std::size_t depth = 0;
  std::string atom;
  Kind kind = Kind::rule;
  /// The line of the clause used, or 0.
  std::size_t line = 0;
  /// That clause, if it is a rule or a constraint.
  std::string rule;
};

struct Explanation {
  /// Variable and state. Empty for `minimal`.
  std::vector<std::pair<std::string, std::string>> assignment;
  /// The explanation in short names: what is assumed (`minimal`), what is not normal (`map`,
  /// `mpe`, `frugal`), or each state that a partial explanation holds.
  std::vector<std::string> claims;
  /// Where the hypotheses were guessed: the states that it holds, though they are not normal, and
  /// that `claims` leaves out because the findings do not raise them.
  std::vector<std::string> presumed;
  Measure log_joint;  ///< ln P(explanation, evidence)
  Measure posterior;
  Measure bayes_factor;
  /// What the method ranks by where that is none of the above; see `Ranking::score_name`.
  Measure score;
  Measure standard_error;
  /// Of `posterior`.
  double error = 0;

  // For `minimal` alone.
  std::optional<bool> matter_of_course;
  std::optional<bool> consilient;
  Measure mean_course;
  /// A proof of each observation, one after another; each starts at depth 0.
  std::vector<ProofStep> proof;

  /// For the library's own use: `assignment` by the numbers of its variables and states.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> ids;
};

/// One node of an explanation tree, in preorder, as `ProofStep`.
struct Branch {
  std::size_t depth = 0;
  std::string name;
  double posterior = 0;
  Measure score;
};

/// What one method found.
struct Ranking {
  Method method = Method::map;
  /// The best first.
  std::vector<Explanation> explanations;
  /// False when a limit cut the search short, or the method sampled.
  bool exact = true;
  /// If the search was cut short: the best value that an explanation not listed could have, and the
  /// measure that this is in.
  Measure bound;
  enum class BoundOn { posterior, log_joint, bayes_factor, probability, size };
  BoundOn bound_on = BoundOn::posterior;
  /// The share of the posterior that the explanations cover, where they exclude each other.
  Measure coverage;
  std::string score_name;
  /// How many samples were drawn; 0 if none.
  std::size_t samples = 0;
  std::vector<Branch> tree;
  /// Under `Method::all`: why this method has no answer for the model.
  std::string refusal;
};

/// What one result of an observation would do to the leading explanations.
struct Outcome {
  std::string state;
  double probability = 0;
  /// The posterior of each of `Answer::ranking`'s explanations, then of "none of them".
  std::vector<double> posteriors;
  /// The explanation that would then be best: its position among those, or else itself. With
  /// neither, one that is not listed may be.
  std::optional<std::size_t> leader;
  std::optional<Explanation> newcomer;
  /// Of `probability`, and of each of `posteriors`.
  double error = 0;
  double posterior_error = 0;
};

/// Something that could be observed next.
struct Test {
  std::string variable;
  /// Mutual information with "which of the best explanations is true, if any".
  double bits = 0;
  Measure cost;
  /// Set if any test has a cost. One without counts as having the median.
  Measure bits_per_cost;
  std::vector<Outcome> outcomes;
  double bits_error = 0;
};

/// A finding that the other findings make too improbable to be chance.
struct Conflict {
  /// At most this share of the cases that the model itself produces have a conflict.
  static constexpr double kFalseAlarms = 0.05;

  std::string finding;
  double prior = 0;
  double given_the_rest = 0;
  /// The probability, given the rest, of a finding at least as improbable.
  double p_value = 0;
};

/// A simplification of the leading pair that would choose another hypothesis (Glass's Table 1).
struct Simplification {
  /// "exclusive" or "independent".
  std::string treated_as;
  /// Short names: the pair, the right choice, and the simplification's. "neither" is the catch-all.
  std::string a, b, right, chosen;
};

/// The result of `query`, `compete`, `next` or `explain`. Each fills in what it is asked for.
struct Answer {
  enum class Kind { query, compete, next, explain };
  Kind kind = Kind::query;
  /// The model's file, or its name.
  std::string model;
  /// As understood, in the model's spelling.
  std::vector<std::string> evidence;
  std::vector<std::string> interventions;
  /// ln P(evidence). Empty for a program without probabilities.
  Measure log_evidence;
  double log_evidence_error = 0;
  /// False for a Markov network, whose `log_evidence` and `log_joint` are not probabilities.
  bool normalised = true;

  /// In the order of `rank`, except that `query` of every variable keeps the model's order.
  std::vector<Hypothesis> hypotheses;
  Rank rank = Rank::posterior;
  /// True if neither the user nor the model named the hypotheses, and a few were chosen.
  bool hypotheses_chosen = false;
  /// True for `query` of every variable: a listing, in which no state is a suspect.
  bool every_variable = false;
  /// The strongest competition first: all pairs for `compete`, those that matter for `explain`.
  std::vector<Pair> pairs;
  /// For `explain`: the other pairs among the leading hypotheses.
  std::vector<Pair> other_pairs;
  /// For `explain`: the confirmed hypotheses in groups, the most probable first. One that has no
  /// strong rival is a group by itself.
  std::vector<Differential> differentials;
  /// For `explain`: a way to a finding from each cause in the best explanation that has one.
  std::vector<Pathway> pathways;

  Ranking ranking;
  /// Under `Method::all`: every method's result.
  std::vector<Ranking> comparison;
  /// The most informative first: all for `next`, the best for `explain`.
  std::vector<Test> tests;
  std::optional<Conflict> conflict;
  std::vector<Simplification> simplifications;
  /// For each name or `VAR=STATE` that has one, its title, which text and pages show in its place.
  std::map<std::string, std::string> titles;
  /// Whole sentences for the reader, such as what a limit left out.
  std::vector<std::string> notes;

  /// False when any part is not proven.
  bool exact = true;
  /// Whether any probability is an estimate.
  bool estimated = false;
};

/// The result of `info`.
struct Info {
  struct Variable {
    std::string name;
    std::vector<std::string> states;
    std::vector<std::string> parents;
    std::vector<std::string> faults;
    Measure cost;
    /// "fault", "test", "context" or empty.
    std::string role;
    /// Empty if no state is normal. It is a guess unless the model or its roles name it.
    std::string normal;
    bool normal_guessed = false;
    Measure repair;
    std::string title;
  };
  struct Predicate {
    std::string name;  ///< `name/arity`
    std::size_t clauses = 0;
    bool probabilistic = false;
    bool abducible = false;
  };

  std::string model;
  /// "Bayesian network", "Markov network", "probabilistic program" or "logic program".
  std::string kind;
  /// Of a program: the ground atoms that its queries and evidence reach.
  std::vector<Variable> variables;
  std::size_t arcs = 0;
  std::size_t parameters = 0;
  /// Of the plan for every variable's posterior, given the findings: the most variables in one
  /// table, and the products.
  std::size_t width = 0;
  double work = 0;
  /// Whether that question would be answered by sampling.
  bool estimated = false;

  std::vector<Predicate> predicates;
  std::vector<std::string> queries;
  std::vector<std::string> evidence;
  std::size_t constraints = 0;
};

}  // namespace abduce
