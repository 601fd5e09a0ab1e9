#include "explain/answers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "abduce/error.hpp"
#include "base/sorted.hpp"
#include "base/spelling.hpp"
#include "explain/clash.hpp"
#include "explain/differentials.hpp"
#include "explain/draft.hpp"
#include "explain/measures.hpp"
#include "explain/methods/methods.hpp"
#include "explain/most_probable.hpp"
#include "explain/next.hpp"
#include "explain/pairs.hpp"
#include "explain/pathways.hpp"
#include "explain/support.hpp"

namespace abduce::explain {
namespace {

constexpr std::size_t kLeadersPaired = 12;
constexpr std::size_t kLeadersSupported = 5;
constexpr std::size_t kTestsSearched = 5;
constexpr std::size_t kMostExplanationsToTellApart = 20;
/// A pair matters if its degree and both its posteriors reach these, or if there are few pairs.
constexpr double kLeastDegree = 0.05;
constexpr double kLeastPosterior = 0.01;
constexpr std::size_t kFewPairs = 6;
/// Beside `kMostExtraWork`.
constexpr double kMostExtraSeconds = 5;

/// `answer.pairs` must hold every pair of the `confirmed` hypotheses.
void add_differentials(const DiagnosticProblem& problem, std::span<const std::size_t> confirmed,
                       Draft& draft) {
  Answer& answer = draft.answer;
  std::map<std::pair<std::size_t, std::size_t>, double> joints;
  for (const Pair& pair : answer.pairs) {
    // Only the part of a dependence that is beyond doubt makes rivals.
    const double degree = std::abs(pair.degree.value_or(0));
    const double sure = degree > pair.degree_error ? 1 - pair.degree_error / degree : 0;
    joints[{pair.a, pair.b}] =
        std::lerp(answer.hypotheses[pair.a].posterior * answer.hypotheses[pair.b].posterior,
                  pair.after[0], sure);
  }
  std::vector<double> posteriors;
  for (const std::size_t i : confirmed) posteriors.push_back(answer.hypotheses[i].posterior);
  const auto joint = [&](std::size_t a, std::size_t b) {
    const auto found = joints.find({confirmed[a], confirmed[b]});
    return found == joints.end() ? 0 : found->second;  // states of one variable make no pair
  };
  for (const std::vector<std::size_t>& group : group_rivals(posteriors, joint)) {
    Differential made;
    double prior_sum = 0;
    for (const std::size_t i : group) {
      const Hypothesis& member = answer.hypotheses[made.members.emplace_back(confirmed[i])];
      made.prior = std::max(made.prior, member.prior);
      made.posterior = std::max(made.posterior, member.posterior);
      prior_sum += member.prior;
      made.error = member.error;
      made.prior_error = member.prior_error;
    }
    std::ranges::stable_sort(made.members, std::greater{},
                             [&](std::size_t i) { return answer.hypotheses[i].posterior; });
    if (group.size() > 1) {
      // A tiny prior loses its digits as a complement, but lies within the members' own bounds.
      const std::vector<Literal> members = draft.literals(made.members);
      const auto [prior, prior_error] = at_least_one(problem, {}, problem.before, members);
      made.prior = std::clamp(prior, made.prior, prior_sum);
      made.prior_error = prior_error + std::abs(prior - made.prior) * (prior_error > 0 ? 1 : 0);
      std::tie(made.posterior, made.error) =
          at_least_one(problem, problem.evidence, problem.after, members);
    }
    answer.differentials.push_back(std::move(made));
  }
  std::ranges::stable_sort(answer.differentials, std::greater{}, &Differential::posterior);
}

/// The positions, in rising order, of the most probable hypotheses that the findings confirm.
std::vector<std::size_t> confirmed_in(const Draft& draft) {
  const std::vector<Hypothesis>& all = draft.answer.hypotheses;
  std::vector<std::size_t> found = draft.leaders(all.size());
  std::erase_if(found, [&](std::size_t i) {
    return !all[i].raised() || !is_confirmed(all[i].prior, all[i].posterior);
  });
  std::ranges::stable_sort(found, std::greater{}, [&](std::size_t i) { return all[i].posterior; });
  found.resize(std::min(found.size(), kMostConfirmed));
  std::ranges::sort(found);
  return found;
}

std::vector<std::size_t> to_be_paired(const Draft& draft) {
  std::vector<std::size_t> positions = confirmed_in(draft);
  for (const std::size_t i : draft.leaders(kLeadersPaired)) positions.push_back(i);
  sort_distinct(positions);
  return positions;
}

void add_competition(const DiagnosticProblem& problem, Draft& draft) {
  Answer& answer = draft.answer;
  answer.pairs = draft.pairs(problem, to_be_paired(draft));
  add_differentials(problem, confirmed_in(draft), draft);
  const std::vector<std::size_t> leaders = draft.leaders(kLeadersPaired);
  std::erase_if(answer.pairs, [&](const Pair& pair) { return pair.b > leaders.back(); });
  if (!problem.estimated()) answer.simplifications = simplifications(answer);
  const auto weaker = [&](const Pair& pair) {
    return std::min(answer.hypotheses[pair.a].posterior, answer.hypotheses[pair.b].posterior);
  };
  std::vector<Pair> pairs = std::exchange(answer.pairs, {});
  // Rivals come before allies, and a rivalry counts for as much as the weaker side is in play.
  std::ranges::stable_sort(pairs, std::greater{}, [&](const Pair& pair) {
    const double degree = pair.degree.value_or(0);
    return std::pair{degree > 0, std::abs(degree) * std::sqrt(weaker(pair))};
  });
  for (const Pair& pair : pairs) {
    const bool matters = std::abs(pair.degree.value_or(0)) - pair.degree_error >= kLeastDegree &&
                         weaker(pair) >= kLeastPosterior;
    const bool few = pairs.size() <= kFewPairs && !problem.chosen && pair.degree_error < 1;
    (matters || few ? answer.pairs : answer.other_pairs).push_back(pair);
  }
}

void add_support(const DiagnosticProblem& problem, Draft& draft) {
  const std::vector<std::size_t> leaders = draft.leaders(kLeadersSupported);
  Support found = support(problem, draft.literals(leaders));
  for (std::size_t i = 0; i < leaders.size(); ++i) {
    draft.answer.hypotheses[leaders[i]].findings = std::move(found.weights[i]);
  }
  draft.answer.conflict = std::move(found.conflict);
}

/// For what the best explanation names or, if that is nothing, for the leading hypothesis.
void add_pathways(const DiagnosticProblem& problem, Draft& draft) {
  const Network& network = problem.network();
  Answer& answer = draft.answer;
  std::vector<std::size_t> positions = confirmed_in(draft);
  const auto is_named = [&](std::size_t i) {
    const Literal literal = draft.literals({&i, 1})[0];
    const std::vector<Explanation>& best = answer.ranking.explanations;
    return !best.empty() &&
           std::ranges::count(best[0].ids, std::pair(literal.variable, literal.state)) > 0;
  };
  const auto named = std::ranges::stable_partition(positions, is_named).begin() - positions.begin();
  positions.resize(
      std::min(positions.size(), std::clamp<std::size_t>(named, 1, kLeadersSupported)));
  for (const Way& way : find_ways(problem, draft.literals(positions))) {
    Pathway made{short_name(network, way.cause), {}, problem.findings[way.finding]};
    for (const auto& [step, posterior] : way.steps) {
      made.steps.push_back({short_name(network, step), posterior});
    }
    answer.pathways.push_back(std::move(made));
  }
}

void add_best_tests(const DiagnosticProblem& problem, std::size_t most, Draft& draft) {
  std::vector<Test>& tests = draft.answer.tests;
  tests = rank_tests(problem, draft.answer.ranking, possible_tests(problem).variables, most, false);
  tests.resize(std::min(tests.size(), most));
  std::erase_if(tests, [](const Test& test) { return !(test.bits > 0); });
}

/// Adds a part that takes about `passes` propagations to `variables`, or says why it is missing.
void add_if_cheap(const DiagnosticProblem& problem, Draft& draft,
                  const std::function<void(const DiagnosticProblem&, Draft&)>& add,
                  std::span<const VariableId> variables, std::size_t passes,
                  const std::string& note) {
  DiagnosticProblem hurried = problem;
  hurried.budget = problem.budget.or_default(kMostExtraSeconds);
  try {
    const double work =
        problem.engine->cost(problem.evidence, inference::singletons(variables), hurried.budget)
            .work;
    if (work * static_cast<double>(passes) <= kMostExtraWork ||
        problem.budget.time_limit().has_value()) {
      return add(hurried, draft);
    }
  } catch (const LimitError&) {  // NOLINT(bugprone-empty-catch): the note says so
  }
  if (!note.empty()) draft.answer.notes.emplace_back(note);
}

/// All pairs if they can be summed, and otherwise estimates for those of the leading hypotheses.
std::vector<Pair> pairs_to_compete(const DiagnosticProblem& problem, Draft& draft) {
  constexpr std::size_t kMostEstimated = 30;
  const std::vector<std::size_t> all = draft.leaders(problem.hypotheses.size());
  if (problem.budget.limits().exact) return draft.pairs(problem, all);
  try {
    DiagnosticProblem hurried = problem;
    hurried.budget = problem.budget.portion(0.7);
    if (!problem.estimated()) return draft.pairs(hurried, all);
  } catch (const LimitError&) {  // NOLINT(bugprone-empty-catch): they are estimated
  }
  const std::vector<std::size_t> leaders = draft.leaders(kMostEstimated);
  std::vector<Pair> pairs = estimated_pairs(problem, draft.literals(leaders), 0.9);
  for (Pair& pair : pairs) {
    pair.a = leaders[pair.a];
    pair.b = leaders[pair.b];
  }
  if (leaders.size() < all.size()) {
    draft.answer.exact = false;
    draft.answer.notes.push_back(fmt::format(
        "The pairs of all {} hypotheses would take too long, so these are of the leading {}; name "
        "others with {}.",
        all.size(), leaders.size(), spelled("-H")));
  }
  return pairs;
}

/// Of what `explain` adds, only the competition can be estimated in reasonable time.
void add_estimated_extras(const DiagnosticProblem& problem, Draft& draft) {
  try {
    add_competition(problem, draft);
  } catch (const LimitError&) {
    draft.answer.pairs.clear();
    draft.answer.differentials.clear();
    draft.answer.notes.push_back(fmt::format(
        "Competition is left out for want of time; {} works it out.", spelled_command("compete")));
  }
  draft.answer.notes.push_back(fmt::format(
      "The findings for and against are left out, as is what to observe, which {} works out.",
      spelled_command("next")));
}

/// Gives a problem without hypotheses its totals, unless the model is too wide for them.
void weigh_evidence(DiagnosticProblem& problem) {
  const auto weigh = [&](const Evidence& evidence) {
    return problem.engine->tables_if_cheap(evidence, {}, 10 * kMostExtraWork,
                                           problem.budget.portion(0.3));
  };
  const auto before = weigh({});
  const auto after = before ? weigh(problem.evidence) : std::nullopt;
  if (!after) return;
  problem.before.total = before->total;
  problem.after.total = after->total;
  if (problem.after.total.is_zero()) {
    refuse_impossible(problem, problem.evidence);
  }
}

}  // namespace

Answer query(const DiagnosticProblem& problem, Rank rank) {
  return Draft(problem, Answer::Kind::query, rank).finish();
}

Answer compete(const DiagnosticProblem& problem, Rank rank) {
  Draft draft(problem, Answer::Kind::compete, rank);
  std::vector<Pair>& pairs = draft.answer.pairs = pairs_to_compete(problem, draft);
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(pairs.size());
  for (const Pair& pair : pairs)
    order.emplace_back(pair.degree_error - pair.degree.value_or(-2), order.size());
  std::ranges::sort(order);
  // In place, a cycle at a time, since the pairs are large and many.
  for (std::size_t start = 0; start < pairs.size(); ++start) {
    if (order[start].second == start) continue;
    const Pair first = pairs[start];
    for (std::size_t at = start; order[at].second != at;) {
      const std::size_t from = std::exchange(order[at].second, at);
      pairs[std::exchange(at, from)] = from == start ? first : pairs[from];
    }
  }
  return draft.finish();
}

Answer next(const DiagnosticProblem& problem, Rank rank, std::size_t k) {
  Draft draft(problem, Answer::Kind::next, rank);
  Answer& answer = draft.answer;
  DiagnosticProblem searching = problem;
  searching.budget = problem.budget.portion(0.5);
  answer.ranking = most_probable(searching, Method::map, k);
  answer.exact = answer.ranking.exact;
  const Observables tests = possible_tests(problem);
  answer.tests = rank_tests(problem, answer.ranking, tests.variables, kTestsSearched, true);
  const auto note_unmarked = [&](const char* what) {
    answer.notes.push_back(
        fmt::format("The model marks no tests, so {}. Give it roles to mark them.", what));
  };
  if (!tests.marked && (answer.tests.empty() || answer.tests[0].bits == 0)) {
    answer.tests = rank_tests(problem, answer.ranking, last_resorts(problem), kTestsSearched, true);
    if (!answer.tests.empty()) note_unmarked("some of these may not be observable");
  } else if (!tests.marked && !problem.network().from_program && !problem.network().markov) {
    note_unmarked("only effects that cause nothing further are offered");
  }
  return draft.finish();
}

Answer explain_with(const DiagnosticProblem& problem, Rank rank, Ranking ranking,
                    const ExplainOptions& options) {
  Draft draft(problem, Answer::Kind::explain, rank);
  Answer& answer = draft.answer;
  answer.exact = ranking.exact;
  answer.ranking = std::move(ranking);
  if (options.brief || answer.hypotheses.empty()) return draft.finish();
  if (problem.estimated()) {
    add_estimated_extras(problem, draft);
    return draft.finish();
  }

  std::vector<VariableId> leading;
  for (const Literal each : draft.literals(to_be_paired(draft))) {
    leading.push_back(each.variable);
  }
  add_if_cheap(problem, draft, add_competition, leading, 2 * leading.size(),
               fmt::format("Competition is left out, as it would take long; {} works it out.",
                           spelled_command("compete")));
  if (!problem.evidence.empty()) {
    add_if_cheap(problem, draft, add_support, leading, problem.evidence.size(),
                 fmt::format("The findings for and against are left out, as they would take long; "
                             "{} 0 waits for them.",
                             spelled("--time-limit")));
  }
  if (!problem.network().from_program && !problem.network().markov) {
    add_if_cheap(problem, draft, add_pathways, leading, 3 * kLeadersSupported, "");
  }
  const std::size_t explanations = answer.ranking.explanations.size();
  const std::vector<VariableId> tests = possible_tests(problem).variables;
  if (answer.ranking.method == Method::map && explanations <= kMostExplanationsToTellApart &&
      !tests.empty()) {
    const auto add_tests = [&](const DiagnosticProblem& hurried, Draft& to) {
      add_best_tests(hurried, options.tests, to);
    };
    add_if_cheap(
        problem, draft, add_tests, tests, explanations + 1,
        fmt::format("What to observe next is left out, as it would take long; {} works it out.",
                    spelled_command("next")));
  }
  return draft.finish();
}

Answer explain(DiagnosticProblem problem, Rank rank, const ExplainOptions& options) {
  if (problem.hypotheses.empty() && problem.after.total.is_zero() && !options.brief)
    weigh_evidence(problem);
  // Estimates get better with any time that the search leaves them.
  DiagnosticProblem searching = problem;
  if (problem.estimated() && !options.brief) searching.budget = problem.budget.portion(0.6);
  Answer answer = explain_with(problem, rank, rank_explanations(searching, options), options);
  if (problem.after.total.is_zero() && !options.brief) {
    answer.notes.emplace_back(
        "Summing over this model would take too long, so the explanations have log joints but no "
        "posteriors.");
  }
  if (options.method == Method::all) {
    answer.comparison = compare_methods(problem, options);
    answer.exact = answer.exact && std::ranges::all_of(answer.comparison, &Ranking::exact);
  }
  return answer;
}

}  // namespace abduce::explain
