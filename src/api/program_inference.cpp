#include "api/program_inference.hpp"

#include <algorithm>
#include <memory>

#include "inference/engine.hpp"

namespace abduce::api {
namespace {

inference::Engine borrow(const Network& network) {
  return inference::Engine(std::shared_ptr<const Network>(std::shared_ptr<void>(), &network));
}

std::vector<double> posteriors(const Network& network, const Budget& budget) {
  const inference::Tables tables =
      borrow(network).tables(network.evidence, inference::singletons(network.queries), budget);
  std::vector<double> found;
  for (std::size_t i = 0; i < network.queries.size() && !tables.total.is_zero(); ++i) {
    found.push_back((tables[i][1] / tables.total).value());
  }
  return found;
}

double work(const Network& network, const Evidence& evidence,
            const std::vector<VariableId>& variables, const Budget& budget) {
  // Other encodings mostly go through the same subsets more slowly, so they get only a short try.
  constexpr double kShortTry = 1e8;
  const inference::Cost cost =
      borrow(network).cost(evidence, inference::singletons(variables), budget);
  return cost.over_subsets ? std::min(cost.work, kShortTry) : cost.work;
}

}  // namespace

logic::Inference program_inference() { return {posteriors, work}; }

}  // namespace abduce::api
