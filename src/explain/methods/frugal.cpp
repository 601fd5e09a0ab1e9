// The most frugal explanation (Kwisthout 2015): the joint state of the hypotheses that is the most
// probable for the greatest number of joint states of the irrelevant variables.

#include <algorithm>
#include <cmath>
#include <map>

#include "abduce/error.hpp"
#include "base/parallel.hpp"
#include "explain/description.hpp"
#include "explain/findings.hpp"
#include "explain/methods/draws.hpp"
#include "explain/methods/each_method.hpp"
#include "explain/methods/potential.hpp"

namespace abduce::explain {
namespace {

constexpr std::size_t kAtOnce = 1024;

/// The weights of the contests that a joint state has won, and their squares.
struct Wins {
  void add(Weight weight) {
    sum += weight;
    squares += weight * weight;
  }
  Weight sum;
  Weight squares;
};

struct Contests {
  std::map<std::vector<State>, Wins> winners;
  Wins all;
  std::size_t held = 0;
};

std::vector<VariableId> irrelevant_variables(const Inquiry& inquiry,
                                             const ExplainOptions& options) {
  const Network& network = inquiry.network();
  std::vector<bool> spoken_for(network.size());
  for (const VariableId variable : inquiry.variables) spoken_for[variable] = true;
  for (const Observation& finding : inquiry.evidence) spoken_for[finding.variable] = true;
  for (const std::string& name : options.relevant) spoken_for[variable_named(network, name)] = true;
  std::vector<VariableId> rest;
  for (VariableId variable = 0; variable < network.size(); ++variable) {
    if (!spoken_for[variable] && network.variable(variable).kind != Variable::Kind::auxiliary) {
      rest.push_back(variable);
    }
  }
  return rest;
}

std::vector<Draw> every_state(const Network& network, std::span<const VariableId> variables,
                              DrawRange range) {
  std::vector<Draw> draws(range.count);
  for (std::size_t i = 0; i < draws.size(); ++i) {
    std::size_t digits = range.first + i;
    for (const VariableId variable : variables) {
      draws[i].states.push_back(digits % network.states(variable));
      digits /= network.states(variable);
    }
  }
  return draws;
}

/// Counts the draws up to the first whose contest the budget cuts short, and then throws.
void hold(const Inquiry& inquiry, std::span<const VariableId> rest, const std::vector<Draw>& draws,
          const Budget& budget, Contests& contests) {
  std::vector<std::optional<inference::BestStates>> results(draws.size());
  const Budget each = budget.one_thread();
  std::exception_ptr stop;
  try {
    parallel_for(draws.size(), budget.threads(), [&](std::size_t i, unsigned) {
      Evidence evidence = inquiry.evidence;
      for (std::size_t j = 0; j < rest.size(); ++j) {
        evidence.push_back(inquiry.network().observe({rest[j], draws[i].states[j]}));
      }
      auto best = inquiry.engine->most_probable(evidence, inquiry.variables, 1, each);
      each.check("finding the most frugal explanation");
      results[i] = std::move(best);
    });
  } catch (const LimitError&) {
    stop = std::current_exception();
  }
  for (std::size_t i = 0; i < draws.size() && results[i]; ++i, ++contests.held) {
    if (results[i]->entries.empty()) continue;
    contests.winners[results[i]->entries.front().states].add(draws[i].weight);
    contests.all.add(draws[i].weight);
  }
  if (stop) std::rethrow_exception(stop);
}

/// Of a weighted share, by the delta method.
double standard_error(const Wins& wins, const Wins& all) {
  const double share = (wins.sum / all.sum).value();
  const double own = (wins.squares / (all.sum * all.sum)).value();
  const double others = std::max(0.0, (all.squares / (all.sum * all.sum)).value() - own);
  return std::sqrt(own * (1 - share) * (1 - share) + others * share * share);
}

}  // namespace

Ranking most_frugal(const Inquiry& inquiry, const ExplainOptions& options, const Budget& budget) {
  const std::vector<VariableId> rest = irrelevant_variables(inquiry, options);
  const double states = volume(inquiry.network(), rest);
  const bool sampled = states > static_cast<double>(options.samples);
  const std::size_t wanted = sampled ? options.samples : static_cast<std::size_t>(states);
  Contests contests;
  try {
    while (contests.held < wanted) {
      const DrawRange range{options.seed, contests.held, std::min(kAtOnce, wanted - contests.held)};
      hold(inquiry, rest,
           sampled ? draw_possible(*inquiry.engine, inquiry.evidence, rest, range, budget)
                   : every_state(inquiry.network(), rest, range),
           budget, contests);
    }
  } catch (const LimitError&) {
    // Fewer samples are still a fair sample; the start of a list in order is not.
    if (!sampled || contests.winners.empty()) throw;
  }

  std::vector<std::pair<std::vector<State>, Wins>> best(contests.winners.begin(),
                                                        contests.winners.end());
  std::ranges::stable_sort(best, std::greater(),
                           [](const auto& entry) { return entry.second.sum; });
  if (options.k != 0 && best.size() > options.k) best.resize(options.k);
  std::vector<std::vector<Literal>> found(best.size());
  for (std::size_t i = 0; i < best.size(); ++i) {
    for (std::size_t j = 0; j < inquiry.variables.size(); ++j) {
      found[i].push_back({inquiry.variables[j], best[i].first[j]});
    }
  }
  Ranking ranking{.method = Method::frugal,
                  .explanations = describe(inquiry, found, Claims::not_normal),
                  .exact = !sampled,
                  .score_name = "Share of wins",
                  .samples = sampled ? contests.held : 0};
  for (std::size_t i = 0; i < best.size(); ++i) {
    Explanation& explanation = ranking.explanations[i];
    explanation.score = (best[i].second.sum / contests.all.sum).value();
    if (sampled) explanation.standard_error = standard_error(best[i].second, contests.all);
  }
  return ranking;
}

}  // namespace abduce::explain
