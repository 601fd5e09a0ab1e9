// The most relevant explanation (Yuan, Lim and Lu 2011): the partial state of the hypotheses with
// the greatest Bayes factor.

#include <algorithm>
#include <cmath>

#include "explain/description.hpp"
#include "explain/measures.hpp"
#include "explain/methods/each_method.hpp"
#include "explain/methods/relevant_search.hpp"

namespace abduce::explain {
namespace {

/// The cheaper form of the model, or nothing if both are too wide to search.
std::optional<RatioModel> model_of(const Inquiry& inquiry, const Budget& budget) {
  constexpr double kTiny = 1 << 10, kLargest = 1 << 22, kBytesPerEntry = 160, kMostWork = 4e9;
  const double joint = volume(inquiry.network(), inquiry.variables);
  std::optional<RatioModel> factored;
  if (joint > kTiny) factored = RatioModel::factored(inquiry, inquiry.variables, budget);
  const auto fits = [&](double entries) {
    return entries <= kLargest && budget.fits(entries * kBytesPerEntry);
  };
  if (factored && !fits(factored->cost())) factored.reset();
  if (factored &&
      (factored->cost() < joint ||
       inquiry.engine->cost(inquiry.evidence, {&inquiry.variables, 1}, budget).work > kMostWork)) {
    return factored;
  }
  if (!fits(joint)) return factored;
  return RatioModel::joint(inquiry, inquiry.variables, budget);
}

/// As many of the variables that the evidence moves most as make a small joint table.
std::vector<VariableId> most_moved(const Inquiry& inquiry) {
  std::vector<std::pair<double, VariableId>> moves;
  for (std::size_t i = 0; i < inquiry.variables.size(); ++i) {
    double most = 0;
    for (std::size_t state = 0; state < inquiry.after[i].size(); ++state) {
      const Measure factor =
          bayes_factor(Odds::of(inquiry.before[i], state), Odds::of(inquiry.after[i], state));
      most = std::max(most, factor.value_or(0));
    }
    moves.emplace_back(-most, inquiry.variables[i]);
  }
  std::ranges::sort(moves);
  std::vector<VariableId> chosen;
  for (const auto& move : moves) {
    chosen.push_back(move.second);
    if (chosen.size() > 1 && volume(inquiry.network(), chosen) > 1 << 12) chosen.pop_back();
  }
  return chosen;
}

/// A bound that needs no search.
double plain_bound(const Inquiry& inquiry) {
  Weight denied = 1;
  for (std::size_t i = 0; i < inquiry.variables.size(); ++i) {
    for (std::size_t state = 0; state < inquiry.after[i].size(); ++state) {
      if (Odds::of(inquiry.before[i], state).no.is_zero()) continue;
      denied = std::min(denied, Odds::of(inquiry.after[i], state).no / inquiry.after.total);
    }
  }
  return plain_envelope(inquiry).ceiling(denied);
}

}  // namespace

Ranking most_relevant(const Inquiry& inquiry, const ExplainOptions& options, const Budget& budget) {
  Ranking ranking{.method = Method::mre};
  if (inquiry.variables.empty() || inquiry.evidence.empty()) return ranking;
  std::optional<RatioModel> model = model_of(inquiry, budget);
  const bool whole = model.has_value();
  const std::vector<VariableId> variables = whole ? inquiry.variables : most_moved(inquiry);
  if (!whole) model = RatioModel::joint(inquiry, variables, budget);

  RelevantList list = search_relevant(inquiry, std::move(*model), variables, options.k, budget);
  if (!whole) list.log_bound = plain_bound(inquiry);
  ranking.explanations = describe(inquiry, list.explanations, Claims::all);
  ranking.exact = !list.log_bound;
  if (list.log_bound) ranking.bound = std::exp(*list.log_bound);
  return ranking;
}

}  // namespace abduce::explain
