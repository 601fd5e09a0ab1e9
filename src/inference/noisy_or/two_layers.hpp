#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "inference/noisy_or/conditioned.hpp"
#include "inference/noisy_or/subset_pass.hpp"

namespace abduce::inference {

/// Whether the network may be independent causes above wide noisy-ORs. It is quick, and looks at
/// the arcs alone.
bool may_have_two_layers(const Network& network);

/// Exact tables for independent causes above noisy-OR or noisy-MAX findings, as in QMR-DT (Shwe et
/// al. 1991). The cost is exponential only in the positive findings that share causes.
class TwoLayers {
 public:
  /// Empty if the model or the scopes have another shape. The arguments must outlive the result.
  static std::optional<TwoLayers> plan(const Network& network, const Conditioned& model,
                                       std::span<const Scope> scopes, double most_work);

  [[nodiscard]] Cost cost() const;
  /// The products of one pass.
  [[nodiscard]] double work_of_total() const;
  [[nodiscard]] double bytes(unsigned threads) const;
  /// Empty if doubles left their range.
  [[nodiscard]] std::optional<Tables> solve(const Budget& budget) const;

 private:
  class Solution;
  struct Cause {
    /// The findings, and the position of this cause among the links of each.
    std::vector<std::uint32_t> findings, links;
    /// Its number among those with several findings.
    std::uint32_t shared = 0;
  };

  TwoLayers(const Network& network, const Conditioned& model, std::span<const Scope> scopes)
      : network_(&network), model_(&model), scopes_(scopes) {}
  /// The further passes that a scope takes; empty if they cannot give it.
  [[nodiscard]] std::optional<double> passes_for(const Scope& scope) const;

  const Network* network_;
  const Conditioned* model_;
  std::span<const Scope> scopes_;
  /// By node of the core.
  std::vector<Cause> causes_;
  Lists<std::uint32_t> findings_of_;
  CauseOrder order_;
  double passes_ = 0;
  SubsetPass::Use use_ = SubsetPass::Use::total;
};

}  // namespace abduce::inference
