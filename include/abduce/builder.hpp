#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "abduce/model.hpp"

namespace abduce {

/// Makes a Bayesian or Markov network in code, with the checks that a file gets. A call that throws
/// InputError changes nothing.
///
///     Builder builder;
///     builder.variable("flu", {"yes", "no"}).table("flu", {}, {0.1, 0.9});
///     builder.variable("fever", {"yes", "no"}).noisy_or("fever", {{"flu", 0.8}}, 0.01);
///     const Model model = builder.build();
class Builder {
 public:
  /// What a diagnostic model says of a variable.
  struct Marks {
    /// The states that are hypotheses by default.
    std::vector<std::string> faults;
    /// Of observing it. A variable with a cost is observable.
    std::optional<double> cost;
    bool observable = false;
  };

  explicit Builder(const std::string& name = "network");
  Builder(Builder&&) noexcept;
  Builder& operator=(Builder&&) noexcept;
  ~Builder();

  Builder& variable(const std::string& name, std::vector<std::string> states,
                    const Marks& marks = {{}, {}, false});

  /// One row of probabilities for each joint state of the parents, the last parent changing
  /// fastest.
  Builder& table(const std::string& child, const std::vector<std::string>& parents,
                 std::vector<double> probabilities);
  /// The child's state for each joint state of the parents, in the same order.
  Builder& function(const std::string& child, const std::vector<std::string>& parents,
                    const std::vector<std::string>& states);
  /// Each cause that holds brings the effect about with its own probability, and `leak` does with
  /// no cause. The effect has two states. It and the causes are written `VAR=STATE`, or `VAR` for a
  /// variable whose states say yes and no. Any number of causes is fine.
  Builder& noisy_or(const std::string& effect,
                    const std::vector<std::pair<std::string, double>>& causes, double leak = 0);
  /// The child's states run from the most severe to absent. `parameters` has one row over them for
  /// each state of each parent in turn, and then the leak's row.
  Builder& noisy_max(const std::string& child, const std::vector<std::string>& parents,
                     std::vector<double> parameters);
  /// A potential of a Markov network, which has these in place of the tables above: a weight of 0
  /// or more for each joint state of `variables`, the last changing fastest.
  Builder& factor(const std::vector<std::string>& variables, std::vector<double> weights);

  /// Throws InputError if a variable has no table, or there is a cycle. The builder can go on.
  [[nodiscard]] Model build() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace abduce
