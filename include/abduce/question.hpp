#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "abduce/error.hpp"
#include "abduce/limits.hpp"

namespace abduce {

/// One thing observed. With neither states nor likelihoods, `variable` holds the whole finding as
/// typed: `V=s`, `V!=s`, `V=s|t`, `V~0.8,0.2`, or for a program `atom` and `\+atom`.
struct Finding {
  Finding() = default;
  Finding(std::string text) : variable(std::move(text)) {}
  Finding(const char* text) : variable(text) {}
  Finding(std::string name, std::string state)
      : variable(std::move(name)), states{std::move(state)} {}

  std::string variable;
  /// The variable is in one of these states or, if `negated`, in none of them.
  std::vector<std::string> states;
  bool negated = false;
  /// P(what was seen | state), one for each state in order, or for each of `states` if given.
  std::vector<double> likelihoods;
  /// Where it was read from, for messages.
  Place place;
};

/// What hypotheses are ordered by.
enum class Rank { posterior, bayes_factor, likelihood, overlap, product };

/// What `query`, `compete`, `next` and `explain` all take.
struct Question {
  std::vector<Finding> evidence;
  /// `VAR=STATE`, `VAR` for all of its states, or an atom. Empty takes the model's defaults.
  std::vector<std::string> hypotheses;
  /// States that are set by hand, cutting the variable off from its causes (Pearl's do).
  std::vector<Finding> interventions;
  /// States to count as normal, in place of the guess.
  std::vector<Finding> normal;
  Rank rank = Rank::posterior;
  /// The prior of each abducible of a program.
  std::optional<double> prior;
  Limits limits;
};

enum class Method {
  automatic,
  map,
  mpe,
  mre,
  minimal,
  tree,
  causal_tree,
  frugal,
  independent,
  all
};

struct ExplainOptions {
  /// `automatic` is `minimal` for a program with abducibles or without probabilities, else `map`.
  Method method = Method::automatic;
  /// How many explanations to give; 0 is all.
  std::size_t k = 5;
  /// Leaves out the pairs, the findings for and against, and what to observe next.
  bool brief = false;

  /// `minimal`: a file of `pos` and `neg` examples to judge assumptions by, and one of background.
  std::string examples;
  std::string background;

  /// `tree` and `causal_tree`: a branch ends when no variable carries this many bits.
  std::optional<double> min_information;
  /// `tree`: a branch ends when it is less probable than this.
  std::optional<double> min_probability;

  /// `frugal`: the variables to sum out, and how to sample the rest if they are too many.
  std::vector<std::string> relevant;
  std::size_t samples = 1000;
  std::uint64_t seed = 1;

  /// `map`: how many of the most informative tests to give.
  std::size_t tests = 1;
};

}  // namespace abduce
