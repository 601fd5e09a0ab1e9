#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "diagnose/parameters.hpp"

namespace abduce::diagnose {

/// A clause's probability that several ground choices share enters as a polynomial and not
/// linearly, so its effects are found by asking again with other values.
class SharedParameters {
 public:
  explicit SharedParameters(const explain::DiagnosticProblem& problem);

  /// Sets all that `parameter` says beyond its derivative. Crossings are looked for in steps of
  /// 1/32, so two within one step go unseen. With `slight` it looks only at slight changes.
  void examine(std::span<const VariableId> choices, std::size_t entry, Literal leader, bool slight,
               Sensitivity::Parameter& parameter);

 private:
  const explain::DiagnosticProblem& problem_;
  std::shared_ptr<Network> network_;
  std::vector<inference::Scope> scopes_;
};

}  // namespace abduce::diagnose
