#include "cases/hypotheses.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "explain/normal.hpp"

namespace abduce::cases {

Hypotheses::Hypotheses(const explain::Inquiry& inquiry, std::span<const VariableId> observed) {
  const std::unordered_set<VariableId> columns(observed.begin(), observed.end());
  std::unordered_map<VariableId, std::size_t> slots;
  std::vector<std::span<const Weight>> priors;
  for (std::size_t i = 0; i < inquiry.variables.size(); ++i) {
    if (inquiry.every_variable && columns.contains(inquiry.variables[i])) continue;
    slots.emplace(inquiry.variables[i], variables.size());
    variables.push_back(inquiry.variables[i]);
    normal.push_back(inquiry.normal[i]);
    priors.push_back(inquiry.before[i]);
  }
  std::unordered_set<VariableId> asserted;
  for (std::size_t i = 0; i < inquiry.hypotheses.size(); ++i) {
    const Literal literal = inquiry.hypotheses[i];
    const auto slot = slots.find(literal.variable);
    if (slot == slots.end()) continue;
    // A column of truths asks for both states of its atom, of which only one is a suspect.
    const bool denial = inquiry.network().variable(literal.variable).kind == Variable::Kind::atom &&
                        literal.state == 0 && asserted.contains(literal.variable);
    if (literal.state == 1) asserted.insert(literal.variable);
    // The commonest of several diseases leads in some cases, and must not be hidden there.
    const bool hidden =
        inquiry.listed_only[i] && explain::is_the_rule(inquiry, literal, priors[slot->second]);
    if (inquiry.listed_only[i] && !hidden) {
      normal[slot->second] = inquiry.network().states(literal.variable);
    }
    if (!hidden && !denial) suspects.push_back(entries.size());
    entries.push_back({literal, slot->second, inquiry.network().label(literal),
                       explain::short_name(inquiry.network(), literal)});
  }
}

std::vector<std::string> usual_causes(const explain::Inquiry& inquiry, const Question& question,
                                      const Block& block) {
  constexpr std::size_t kVoters = 12;
  constexpr std::size_t kMostCauses = 12;
  const std::vector<std::size_t> rows = block.sound_rows();
  std::map<VariableId, std::size_t> votes;
  const std::size_t voters = std::min(kVoters, rows.size());
  for (std::size_t i = 0; i < voters; ++i) {
    const std::size_t row = rows[i * rows.size() / voters];
    Question own{.evidence = block.findings(inquiry.network(), row), .normal = question.normal};
    own.evidence.insert(own.evidence.end(), question.evidence.begin(), question.evidence.end());
    try {
      for (const VariableId cause :
           explain::inquire(inquiry.engine, own, explain::Fallback::likeliest_causes,
                            inquiry.budget)
               .variables) {
        ++votes[cause];
      }
    } catch (const InputError&) {
      continue;  // the case gets its error when its turn comes
    }
  }
  if (votes.empty()) {
    for (const VariableId cause : inquiry.variables) ++votes[cause];
  }
  for (const VariableId column : block.variables) votes.erase(column);
  std::vector<VariableId> causes;
  causes.reserve(votes.size());
  for (const auto& [cause, count] : votes) causes.push_back(cause);
  std::ranges::stable_sort(causes, std::greater{}, [&](VariableId cause) { return votes[cause]; });
  causes.resize(std::min(causes.size(), kMostCauses));
  std::ranges::sort(causes);
  std::vector<std::string> names;
  names.reserve(causes.size());
  for (const VariableId cause : causes) names.push_back(inquiry.network().variable(cause).name);
  return names;
}

}  // namespace abduce::cases
