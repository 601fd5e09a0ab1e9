#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "abduce/answer.hpp"

namespace abduce::report {

/// The unobserved variables that `draw` will show for `answer`.
std::vector<std::string> variables_to_draw(const Info& model, const Answer& answer);

/// By variable, in the order of its states.
using Posteriors = std::unordered_map<std::string, std::vector<double>>;

/// The findings, the hypotheses and what links them, as DOT.
std::string draw(const Info& model, const Answer& answer, const Posteriors& posteriors);

/// The proofs of minimal explanations as one graph, in DOT.
std::string draw_proofs(const Ranking& ranking);

}  // namespace abduce::report
