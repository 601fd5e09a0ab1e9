#pragma once

#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "abduce/error.hpp"
#include "abduce/model.hpp"
#include "abduce/report.hpp"

namespace abduce {

/// What the leading hypothesis rests on.
struct Sensitivity {
  /// Numbers that sum to 1, so that when one moves the others are scaled in proportion.
  struct Row {
    enum class Kind {
      table,      ///< of `variable`, for the parents' states in `given`
      link,       ///< what the one parent in `given` does to the noisy-MAX `variable` by itself
      leak,       ///< what the noisy-MAX `variable` does with no cause
      clause,     ///< the probabilities of a program's clause, however often it is grounded
      potential,  ///< weights of a Markov network, each of which moves alone
    };
    Kind kind = Kind::table;
    /// Empty for a clause.
    std::string variable;
    std::vector<std::pair<std::string, std::string>> given;
    /// Of a clause: its text and its place.
    std::string clause;
    Place place;
  };

  /// One of the model's numbers.
  struct Parameter {
    /// Its position in `rows`.
    std::size_t row = 0;
    /// The variable's state, or the clause's head.
    std::string state;
    double value = 0;
    /// Of the leader's posterior.
    double derivative = 0;
    /// The leader's posterior if this number's odds were halved, or doubled.
    double halved = 0;
    double doubled = 0;
    /// The nearest value at which another hypothesis draws level with the leader, and which one.
    std::optional<double> flips_at;
    std::string flips_to;
    /// The nearest value at which the leader is as likely as not.
    std::optional<double> even_at;
  };

  /// How things would stand with other findings.
  struct Lead {
    /// The hypothesis that would lead, and its posterior.
    std::string leader;
    double leader_posterior = 0;
    /// That of the present leader.
    double posterior = 0;
  };

  struct FindingEffect {
    std::string finding;
    /// Had it not been observed.
    Lead missing;
    /// Had it been one of the states that it rules out; empty if that cannot be.
    std::optional<Lead> wrong;
  };

  /// "P(lung=yes | smoke=yes)".
  [[nodiscard]] std::string label(const Parameter& parameter) const;
  /// How far `to` is from the parameter's value, as the log of the ratio of their odds (Chan and
  /// Darwiche's distance). A change from or to 0 is infinitely far.
  [[nodiscard]] double distance(const Parameter& parameter, double to) const {
    const double from = parameter.value;
    if (from == to) return 0;
    const bool weight = rows[parameter.row].kind == Row::Kind::potential;
    return std::abs(std::log(to / from) - (weight ? 0 : std::log((1 - to) / (1 - from))));
  }
  /// The parameter that is the least distance from its `flips_at` or `even_at`; null if none has
  /// one.
  [[nodiscard]] const Parameter* nearest(std::optional<double> Parameter::* target) const;

  std::string model;
  std::vector<std::string> evidence;
  std::vector<std::string> interventions;
  /// The most probable hypothesis.
  std::string hypothesis;
  double posterior = 0;
  /// The next most probable; empty if there is no other.
  std::string rival;
  std::optional<double> rival_posterior;
  std::vector<Row> rows;
  /// Every number of the model, the widest swing from `halved` to `doubled` first.
  std::vector<Parameter> parameters;
  std::vector<FindingEffect> findings;
  /// False if some rivals or findings were left out for their cost; `notes` says which.
  bool exact = true;
  std::vector<std::string> notes;
  /// As `Answer::titles`.
  std::map<std::string, std::string> titles;
};

/// The hypotheses are those of `Model::explain`, and the most probable of them leads. `brief`
/// leaves out the findings, each of which takes two more sums.
Sensitivity sensitivity(const Model& model, const Question& question = {}, bool brief = false);

/// What would have happened, given what did.
struct WhatIf {
  struct Hypothesis {
    std::string label;
    std::string variable;
    std::string state;
    /// In the actual world, given the findings.
    double posterior = 0;
    /// Had the interventions been made.
    double counterfactual = 0;
    /// Of an estimate: the truth is this near 19 times in 20.
    std::optional<double> error;
  };

  struct Repair {
    /// One fault, or two; and the normal state of each.
    std::vector<std::string> variables;
    std::vector<std::string> states;
    /// The probability that it is at fault (for two, that both are).
    double posterior = 0;
    /// The probability that, had it been normal, all of `symptoms` would have been normal too.
    double cures = 0;
    std::optional<double> error;
    /// Where no one repair is likely to cure: how many of `symptoms` it would, on average.
    std::optional<double> relieves;
    std::optional<double> cost;
    std::optional<double> cures_per_cost;
  };

  std::string model;
  std::vector<std::string> evidence;
  std::vector<std::string> interventions;
  /// With interventions.
  std::vector<Hypothesis> hypotheses;
  /// Without interventions: the abnormal findings that descend from a fault.
  std::vector<std::string> symptoms;
  /// Those with a cost come first, by cure for cost; then the others, by their chance of a cure.
  std::vector<Repair> repairs;
  /// The pair most likely to cure, where no one repair is likely to and that pair does better.
  std::optional<Repair> pair;
  bool exact = true;
  std::vector<std::string> notes;
  /// As `Answer::titles`.
  std::map<std::string, std::string> titles;
};

/// Takes the findings as seen in the actual world, and the interventions as made in its twin. With
/// no interventions it ranks the repairs. Throws InputError for a Markov network.
WhatIf whatif(const Model& model, const Question& question = {});

/// As CSV, the parameters.
std::string render(const Sensitivity& result, const RenderOptions& options = {});
/// As CSV, the hypotheses or the repairs.
std::string render(const WhatIf& result, const RenderOptions& options = {});

}  // namespace abduce
