#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "abduce/error.hpp"
#include "base/text.hpp"
#include "learn/bias_notes.hpp"
#include "learn/task.hpp"
#include "logic/loader.hpp"
#include "logic/writer.hpp"

namespace abduce::learning {
namespace {

using logic::Functor;
using logic::Known;

constexpr std::size_t kDeepestMode = 32;
/// Directives that only start Aleph.
constexpr auto kPreamble = std::to_array<std::string_view>({"aleph", "begin_bg", "end_bg"});
/// Predicates by which the user steers Aleph's own search.
constexpr auto kHooks =
    std::to_array<std::string_view>({"false/0", "aleph_false/0", "prune/1", "refine/2", "cost/3"});
constexpr auto kDeclarations = std::to_array<std::string_view>(
    {"commutative", "symmetric", "lazy_evaluate", "positive_only", "model", "abducible", "noset"});

class AlephReader {
 public:
  explicit AlephReader(Task& task) : bias_(task.bias), terms_(task.background.terms()) {
    // Aleph's defaults.
    bias_.max_variables = kMaxVariables;
    bias_.max_body = 3;
    bias_.max_depth = 2;
    bias_.unbound_head_variables = true;
  }

  bool intercept(const logic::Sentence& sentence, const Source& source) {
    const Term term = sentence.term;
    const auto ignore = [&](std::string_view why) {
      bias_.warnings.push_back(not_honoured(source, sentence.begin, sentence.end, why));
    };
    if (term.is(Known::rule) && term.arg(0).is_callable() &&
        std::ranges::count(kHooks, logic::to_text(term.arg(0).functor())) > 0) {
      ignore("constraints and hooks are not run");
      return true;
    }
    if (!term.is(Known::directive) && !term.is("?-", 1)) return false;
    const std::vector<Term> goals = logic::operands(term.arg(0));
    if (std::ranges::none_of(goals, is_alephs)) return false;
    for (const Term goal : goals) {
      if (!obey(goal, source.place(sentence.begin))) {
        ignore(goal.arity() == 2 ? "rules and errors are weighed by their length"
                                 : "no such directive");
      }
    }
    return true;
  }

  /// Keeps the modes that the examples and the determinations call for.
  void finish(const theory::Examples& examples) {
    std::unordered_set<Functor> targets;
    for (const Term atom : examples.positive) targets.insert(atom.functor());
    std::erase_if(bias_.heads,
                  [&](const Mode& head) { return !targets.contains(head.pattern.functor()); });
    std::unordered_set<Functor> allowed;
    for (const auto& [head, body] : determinations_) {
      if (targets.contains(head)) allowed.insert(body);
    }
    std::erase_if(bias_.bodies, [&](const Mode& body) {
      const Functor functor = body.pattern.functor();
      return allowed.empty() ? targets.contains(functor) : !allowed.contains(functor);
    });
    bias_.recursion = std::ranges::any_of(
        bias_.bodies, [&](const Mode& body) { return targets.contains(body.pattern.functor()); });
  }

 private:
  static bool is_mode(Term goal) {
    return goal.is("mode", 2) || goal.is("modeh", 2) || goal.is("modeb", 2);
  }
  static bool is_setting(Term goal) { return goal.is("set", 2) || goal.is("aleph_set", 2); }
  static bool is_alephs(Term goal) {
    return is_mode(goal) || is_setting(goal) || goal.is("determination", 2) ||
           (goal.is_callable() && (std::ranges::count(kPreamble, goal.name()) > 0 ||
                                   std::ranges::count(kDeclarations, goal.name()) > 0));
  }

  bool obey(Term goal, const Place& place) {
    if (is_mode(goal)) {
      Mode mode;
      mode.pattern = pattern_of(goal.arg(1), mode, place, 0);
      if (!mode.pattern.is_callable()) throw InputError("a mode must be an atom", place);
      if (goal.name() != "modeb") bias_.heads.push_back(mode);
      if (goal.name() != "modeh") bias_.bodies.push_back(mode);
    } else if (goal.is("determination", 2)) {
      determinations_.emplace_back(logic::read_indicator(goal.arg(0), terms_),
                                   logic::read_indicator(goal.arg(1), terms_));
      if (!determinations_.back().first || !determinations_.back().second) {
        throw InputError("a determination takes two predicates, each as name/arity", place);
      }
    } else if (is_setting(goal) && goal.arg(0).is("clauselength", 0)) {
      bias_.max_body = bounded_setting("clauselength", goal.arg(1), 1, kMaxBody + 1, place) - 1;
    } else if (is_setting(goal) && goal.arg(0).is("i", 0)) {
      bias_.max_depth = bounded_setting("i", goal.arg(1), 1, 1'000'000, place);
    } else {
      return goal.is_callable() && std::ranges::count(kPreamble, goal.name()) > 0;
    }
    return true;
  }

  /// `term` with a variable for each place marker, which is added to the mode's arguments.
  Term pattern_of(Term term, Mode& mode, const Place& place, std::size_t depth) {
    if (term.is_variable()) throw InputError("a mode cannot hold a variable; write +type", place);
    if (!term.is_compound()) return term;
    if (depth == kDeepestMode || mode.arguments.size() == kMaxArity) {
      throw InputError(
          fmt::format("a mode may have {} arguments, nested {} deep", kMaxArity, kDeepestMode),
          place);
    }
    if (term.is("+", 1) || term.is("-", 1) || term.is("#", 1)) {
      const Role role = term.is("+", 1) ? Role::in : term.is("-", 1) ? Role::out : Role::constant;
      mode.arguments.push_back({bias_.type(logic::to_text(term.arg(0))), role});
      return Term::variable(static_cast<std::uint32_t>(mode.arguments.size() - 1));
    }
    std::vector<Term> arguments;
    for (const Term argument : term.args()) {
      arguments.push_back(pattern_of(argument, mode, place, depth + 1));
    }
    return terms_.make(term.functor(), arguments);
  }

  Bias& bias_;
  logic::Terms& terms_;
  std::vector<std::pair<Functor, Functor>> determinations_;
};

std::vector<Term> read_atoms(const Source& source, const logic::Program& program) {
  std::vector<Term> atoms;
  logic::Diagnostics faults;
  logic::Reader reader(source.text, program.terms(), program.operators());
  while (const logic::Sentence* sentence = reader.next()) {
    logic::Sentence wrapped = *sentence;
    if (wrapped.term && !wrapped.term.is(Known::directive)) {
      wrapped.term = program.terms().make("pos", {wrapped.term});
    }
    if (const auto example = theory::read_example(wrapped, source, faults)) {
      atoms.push_back(example->atom);
    }
  }
  faults.throw_if_any();
  return atoms;
}

}  // namespace

Task read_aleph_task(Source background, const Source& positives,
                     const std::optional<Source>& negatives, const Budget& budget) {
  Task task;
  task.background.add_operator(500, "fy", "#");
  task.background.add_operator(500, "fy", "*");
  task.background.add_operator(900, "fy", "not");
  AlephReader reader(task);
  const auto intercept = [&](const logic::Sentence& sentence, const Source& source) {
    return reader.intercept(sentence, source);
  };
  task.background.load(std::move(background), {intercept, budget});
  task.examples.positive = read_atoms(positives, task.background);
  if (negatives) task.examples.negative = read_atoms(*negatives, task.background);
  if (task.examples.positive.empty()) {
    throw InputError("there is no positive example", positives.place(0));
  }
  if (task.bias.heads.empty() && task.bias.bodies.empty()) {
    task.bias = infer_bias(task.background, task.examples);
    return task;
  }
  reader.finish(task.examples);
  warn_of_undefined(task.bias, task.background);
  return task;
}

}  // namespace abduce::learning
