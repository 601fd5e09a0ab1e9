#include "report/names.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace abduce::report {

const std::vector<std::pair<std::string, Method>>& method_names() {
  static const std::vector<std::pair<std::string, Method>> names = {
      {"auto", Method::automatic},
      {"map", Method::map},
      {"mpe", Method::mpe},
      {"mre", Method::mre},
      {"minimal", Method::minimal},
      {"tree", Method::tree},
      {"causal-tree", Method::causal_tree},
      {"frugal", Method::frugal},
      {"independent", Method::independent},
      {"all", Method::all}};
  return names;
}

const std::vector<std::pair<std::string, Rank>>& rank_names() {
  static const std::vector<std::pair<std::string, Rank>> names = {
      {"posterior", Rank::posterior},
      {"bayes-factor", Rank::bayes_factor},
      {"likelihood", Rank::likelihood},
      {"overlap", Rank::overlap},
      {"product", Rank::product}};
  return names;
}

const std::string& name_of(Method method) {
  return std::ranges::find(method_names(), method, &std::pair<std::string, Method>::second)->first;
}

const std::string& name_of(Rank rank) {
  return std::ranges::find(rank_names(), rank, &std::pair<std::string, Rank>::second)->first;
}

std::optional<std::size_t> find_choice(std::string_view text,
                                       std::span<const std::string> choices) {
  const auto spelling = [](std::string_view name) {
    std::string folded = fold_case(name);
    std::ranges::replace(folded, '_', '-');
    return folded;
  };
  const auto found = std::ranges::find(choices, spelling(text), spelling);
  return found == choices.end() ? std::nullopt
                                : std::optional<std::size_t>(found - choices.begin());
}

std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace abduce::report
