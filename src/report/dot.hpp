#pragma once

#include <span>
#include <string>
#include <vector>

#include "abduce/answer.hpp"

namespace abduce::report {

/// The unobserved variables that `draw` will show for `answer`.
std::vector<std::string> variables_to_draw(const Info& model, const Answer& answer);

/// The findings, the hypotheses and what links them, as DOT. `states` has the posteriors.
std::string draw(const Info& model, const Answer& answer, std::span<const Hypothesis> states);

/// The proofs of minimal explanations as one graph, in DOT.
std::string draw_proofs(const Ranking& ranking);

}  // namespace abduce::report
