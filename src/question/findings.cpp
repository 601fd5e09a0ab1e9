#include "question/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "abduce/error.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "model/intervals.hpp"

namespace abduce::question {
namespace {

constexpr std::size_t kFewNames = 15;  // a message lists up to this many

std::string one_at_a_time() {
  return SpellingScope::current() == Spelling::flags
             ? "; to name several, give each its own -e or -H"
             : "; to name several, give a list of them";
}

/// The position of the one index below `count` that matches.
template <class Matches>
std::optional<std::uint32_t> only(std::size_t count, Matches matches) {
  std::optional<std::uint32_t> found;
  for (std::uint32_t i = 0; i < count; ++i) {
    if (!matches(i)) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

State state_named(const Variable& variable, const std::string& name) {
  if (const auto state = find_state(variable, name)) return *state;
  const bool several =
      name.find_first_of(",; ") < name.rfind('=') && name.find('=') != std::string::npos;
  throw InputError(no_such_state(variable, name) + (several ? one_at_a_time() : ""), {},
                   {variable.name, name});
}

/// A name or a state may itself hold `=` or `|`, so each reading is tried against the model.
Finding read_finding(const Network& network, std::string_view text) {
  std::optional<Finding> misspelt;
  for (std::size_t at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 1)) {
    for (const bool negated : {false, true}) {
      if (negated && (at == 0 || text[at - 1] != '!')) continue;
      const auto id = find_variable(network, text.substr(0, at - (negated ? 1 : 0)));
      if (!id) continue;
      const Variable& variable = network.variable(*id);
      const auto known = [&](const std::string& state) {
        return find_state(variable, state).has_value();
      };
      Finding finding(variable.name, std::string(text.substr(at + 1)));
      finding.negated = negated;
      if (!known(finding.states[0])) finding.states = split(text.substr(at + 1), '|');
      if (std::ranges::all_of(finding.states, known)) return finding;
      if (!misspelt) misspelt = finding;
    }
  }
  if (misspelt) return *misspelt;
  if (auto soft = read_likelihoods(text)) return *soft;
  // A bare name says "yes", and `\+name` says "no".
  const bool negated = text.starts_with("\\+") && !network.find(text);
  std::string_view name = text.substr(negated ? 2 : 0);
  if (!find_variable(network, name))
    name = name.substr(0, std::min(name.find('='), name.find("!=")));
  const Variable& variable = network.variable(variable_named(network, name));
  const std::optional<State> yes = affirmative_state(variable);
  if (!yes) {
    throw InputError(fmt::format("give {0} a state, as in {0}={1}; its states are {2}",
                                 variable.name, variable.states[0], listed(variable.states)),
                     {}, {variable.name});
  }
  Finding finding(variable.name, variable.states[*yes]);
  finding.negated = negated;
  return finding;
}

void check_likelihoods(const Variable& variable, const Finding& finding) {
  const std::vector<std::string>& states =
      finding.states.empty() ? variable.states : finding.states;
  if (finding.likelihoods.size() != states.size() || states.size() != variable.states.size()) {
    throw InputError(fmt::format("{} needs a likelihood for each of {}, but has {}", variable.name,
                                 listed(variable.states), finding.likelihoods.size()),
                     {}, {variable.name});
  }
  for (const double likelihood : finding.likelihoods) {
    if (std::isfinite(likelihood) && likelihood >= 0) continue;
    throw InputError(fmt::format("a likelihood of {} is {}, but must be a number from 0 up",
                                 variable.name, likelihood),
                     {}, {variable.name});
  }
}

}  // namespace

std::optional<VariableId> find_variable(const Network& network, std::string_view name) {
  if (const auto exact = network.find(name)) return exact;
  if (const auto trimmed = network.find(trim(name))) return trimmed;
  const std::string folded = fold_case(trim(name));
  const auto by = [&](std::string Variable::* text) {
    return only(network.size(), [&](VariableId id) {
      const Variable& variable = network.variable(id);
      return variable.kind != Variable::Kind::auxiliary && !(variable.*text).empty() &&
             fold_case(trim(variable.*text)) == folded;
    });
  };
  // Letter case matters in an atom.
  const auto named = network.from_program ? std::nullopt : by(&Variable::name);
  return named ? named : by(&Variable::title);
}

std::optional<State> find_state(const Variable& variable, std::string_view name) {
  const std::vector<std::string>& states = variable.states;
  for (const std::string_view exact : {name, trim(name)}) {
    const auto found = std::ranges::find(states, exact);
    if (found != states.end()) return static_cast<State>(found - states.begin());
  }
  const std::string folded = fold_case(trim(name));
  if (const std::optional<State> yes = affirmative_state(variable)) {
    if (folded == "yes" || folded == "true") return yes;
    if (folded == "no" || folded == "false") return 1 - *yes;
  }
  const std::optional<double> number = parse_number(folded);
  const std::optional<State> named = only(states.size(), [&](State state) {
    return fold_case(trim(states[state])) == folded ||
           (number && parse_number(states[state]) == number);
  });
  if (named) return named;
  const std::optional<State> titled = only(variable.state_titles.size(), [&](State state) {
    return !folded.empty() && fold_case(trim(variable.state_titles[state])) == folded;
  });
  return titled || !number ? titled : Scale(variable).state_of(*number);
}

std::string no_such_state(const Variable& variable, std::string_view name) {
  const Scale scale(variable);
  if (!scale.empty() && parse_number(trim(name))) {
    return fmt::format("{} is outside the range of {}, which takes numbers {}", trim(name),
                       variable.name, scale.range());
  }
  return fmt::format("{} has no state '{}'; its states are {}{}", variable.name, name,
                     listed(variable.states), scale.empty() ? "" : ", or give a number");
}

VariableId variable_named(const Network& network, std::string_view name) {
  if (const auto id = find_variable(network, name)) return *id;
  std::vector<std::string> names;
  for (const Variable& variable : network.variables()) {
    if (variable.kind != Variable::Kind::auxiliary) names.push_back(variable.name);
  }
  std::vector<std::string> spellings = names;
  for (const Variable& variable : network.variables()) {
    if (!variable.title.empty() && fold_case(variable.title) != fold_case(variable.name)) {
      spellings.push_back(variable.title);
    }
  }
  const bool several =
      find_variable(network, name.substr(0, name.find_first_of(",; "))).has_value();
  std::string help = several ? one_at_a_time() : did_you_mean(trim(name), spellings);
  if (help.empty()) {
    help = names.size() <= kFewNames
               ? "; its variables are " + listed(names)
               : fmt::format("; {} lists all {}", spelled_command("info"), names.size());
  }
  throw InputError(fmt::format("the model has no variable '{}'{}", name, help), {},
                   {std::string(name)});
}

std::optional<State> affirmative_state(const Variable& variable) {
  if (variable.states.size() != 2 || !state_among(variable, {"no", "false", "absent"})) {
    return std::nullopt;
  }
  return state_among(variable, {"yes", "true", "present"});
}

std::optional<State> state_among(const Variable& variable,
                                 std::initializer_list<std::string_view> names) {
  return only(variable.states.size(), [&](State state) {
    const std::string& text = variable.states[state];
    return std::ranges::any_of(names, [&](std::string_view name) {
      return name.size() == text.size() && (text[0] | 0x20) == name[0] && name == fold_case(text);
    });
  });
}

std::optional<Finding> read_likelihoods(std::string_view text) {
  const std::size_t tilde = text.rfind('~');
  if (tilde == std::string_view::npos) return std::nullopt;
  Finding finding{std::string(text.substr(0, tilde))};
  for (const std::string& part : split(text.substr(tilde + 1), ',')) {
    const std::optional<double> number = parse_number(trim(part));
    if (!number) return std::nullopt;
    finding.likelihoods.push_back(*number);
  }
  return finding;
}

Observation resolve(const Network& network, const Finding& finding) {
  if (finding.states.empty() && finding.likelihoods.empty()) {
    Finding read = read_finding(network, finding.variable);
    read.negated = read.negated != finding.negated;
    return resolve(network, read);
  }
  return observe(network, variable_named(network, finding.variable), finding);
}

Observation observe(const Network& network, VariableId id, const Finding& finding) {
  const Variable& variable = network.variable(id);
  const bool soft = !finding.likelihoods.empty();
  if (soft) check_likelihoods(variable, finding);
  if (finding.states.empty()) return {id, finding.likelihoods};
  Observation observation{id, std::vector<double>(variable.states.size(), finding.negated ? 1 : 0)};
  for (std::size_t i = 0; i < finding.states.size(); ++i) {
    const double allowed = finding.negated ? 0 : 1;
    observation.likelihoods[state_named(variable, finding.states[i])] =
        soft ? finding.likelihoods[i] : allowed;
  }
  return observation;
}

Literal resolve_state(const Network& network, const Finding& finding) {
  return one_state(network, resolve(network, finding));
}

Literal one_state(const Network& network, const Observation& observation) {
  if (const auto state = observed_state(observation)) return {observation.variable, *state};
  throw InputError(fmt::format("{} must name exactly one state", wording(network, observation)), {},
                   {network.variable(observation.variable).name});
}

NamedHypothesis resolve_hypothesis(const Network& network, std::string_view text) {
  // To look for the whole text in any letter case takes a pass over all the names.
  const bool has_state = !network.find(text) && network.find(text.substr(0, text.find('=')));
  if (const auto id = has_state ? std::nullopt : find_variable(network, text)) {
    if (network.variable(*id).kind == Variable::Kind::atom) return {*id, 1};
    return {*id, std::nullopt};
  }
  const Literal literal = resolve_state(network, Finding(std::string(text)));
  return {literal.variable, literal.state};
}

std::optional<State> observed_state(const Observation& observation) {
  return only(observation.likelihoods.size(),
              [&](State s) { return observation.likelihoods[s] > 0; });
}

std::string wording(const Network& network, const Observation& observation, Naming naming) {
  const Variable& variable = network.variable(observation.variable);
  const std::vector<double>& likelihoods = observation.likelihoods;
  const auto allowed = static_cast<std::size_t>(std::ranges::count(likelihoods, 1.0));
  const auto excluded = static_cast<std::size_t>(std::ranges::count(likelihoods, 0.0));
  const bool soft = allowed + excluded != likelihoods.size() || allowed == 0;
  const bool titled = naming == Naming::titles;
  const std::string& name = titled && !variable.title.empty() ? variable.title : variable.name;
  if (!soft && allowed == 1 && variable.kind != Variable::Kind::ordinary) {
    const State state = *observed_state(observation);
    if (variable.kind == Variable::Kind::atom) return state == 1 ? name : "\\+" + name;
    return network.label({observation.variable, state});
  }
  const bool negated = !soft && excluded == 1 && allowed > 1;
  std::string text = name + (soft ? "~" : negated ? "!=" : "=");
  for (State state = 0; state < likelihoods.size(); ++state) {
    if (soft) {
      text += fmt::format("{},", likelihoods[state]);
    } else if ((likelihoods[state] == 0) == negated) {
      const bool has_title =
          titled && !variable.state_titles.empty() && !variable.state_titles[state].empty();
      text += (has_title ? variable.state_titles : variable.states)[state] + '|';
    }
  }
  text.pop_back();
  return text;
}

}  // namespace abduce::question
