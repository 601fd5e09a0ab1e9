#include <fmt/core.h>

#include <array>
#include <ranges>

#include "report/answer/sections.hpp"

namespace abduce::report {
namespace {

constexpr std::size_t kClaimsInLabel = 4;

/// At most `most` steps. Of a longer proof, those on the way to an assumption come first.
std::vector<const ProofStep*> steps_to_show(const std::vector<ProofStep>& proof, std::size_t most) {
  std::vector<const ProofStep*> steps;
  std::size_t wanted_above = 0;  // Going backwards, a shallower step is an ancestor.
  const bool prune = proof.size() > most &&
                     std::ranges::count(proof, ProofStep::Kind::assumption, &ProofStep::kind) > 0;
  for (const ProofStep& step : std::views::reverse(proof)) {
    if (prune && step.kind != ProofStep::Kind::assumption && step.depth >= wanted_above) continue;
    wanted_above = step.depth;
    steps.push_back(&step);
  }
  std::ranges::reverse(steps);
  steps.resize(std::min(steps.size(), most));
  return steps;
}

Text label(const ProofStep& step) {
  // In the order of `ProofStep::Kind`.
  constexpr std::array kRoles = {"rule", "fact", "assumed", "", "as above"};
  std::string role = kRoles.at(static_cast<std::size_t>(step.kind));
  if (step.line > 0) role += fmt::format("{}line {}", role.empty() ? "" : ", ", step.line);
  const Tone tone = step.kind == ProofStep::Kind::assumption ? Tone::warning : Tone::muted;
  return (step.kind == ProofStep::Kind::negation ? "not " : "") + code(step.atom) +
         Text("  " + role, tone);
}

void add_proof(Layout& layout, const std::vector<ProofStep>& proof) {
  Tree tree;
  for (const ProofStep* step : steps_to_show(proof, layout.fit(proof.size(), 14, 2000))) {
    tree.nodes.push_back({step->depth, label(*step)});
  }
  // Many observations' proofs, all unfolded, would fill the page.
  if (tree.nodes.size() > 100) tree.folded_from = 0;
  const std::size_t shown = tree.nodes.size();
  layout.document.add(std::move(tree));
  layout.mention_rest(proof.size(), shown, "step");
}

}  // namespace

void add_proofs(Layout& layout, const Ranking& ranking) {
  const std::vector<Explanation>& all = ranking.explanations;
  const auto unproven = [](const Explanation& explanation) { return explanation.proof.empty(); };
  const std::size_t proven = std::ranges::find_if(all, unproven) - all.begin();
  const std::size_t shown = layout.fit(proven, 1, 20);
  if (shown == 0) return;
  layout.document.heading(shown > 1 ? "Proofs" : "Proof",
                          all.size() > 1 && shown == 1 ? "how the evidence follows from the first"
                                                       : "how the evidence follows");
  for (std::size_t i = 0; i < shown; ++i) {
    const Text title =
        fmt::format("{}. {}", i + 1, describe(all[i], ranking.method, kClaimsInLabel));
    if (i == 0) {
      if (shown > 1) layout.document.paragraph(title);
      add_proof(layout, all[i].proof);
    } else {
      Layout part{layout.answer, layout.options, Document()};
      add_proof(part, all[i].proof);
      layout.document.fold(title, std::move(part.document), Show::always);
    }
  }
  if (layout.on_page()) layout.mention_rest(proven, shown, "proof");
}

}  // namespace abduce::report
