#include "logic/encoding/cycles.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

// Gaussian elimination over the Boolean semiring (Bekic's lemma). The least x with x = f(x, rest)
// is f(false, rest); putting that for x in the other equations leaves a smaller system. In a
// linear system this adds an edge from each predecessor of x to each successor, so unknowns go in
// a minimum-fill order, and the width stays within the square of the cycle's own tree width.
// Unrolling the fixpoint instead multiplies the width by the number of rounds.
namespace abduce::logic {
namespace {

constexpr std::size_t kMostProducts = 20'000;
constexpr std::size_t kProductsPerUnknown = 100;
constexpr std::size_t kMostPairsToCount = 400;

class Elimination {
 public:
  Elimination(std::vector<Equation> equations, Gates& gates)
      : equations_(std::move(equations)),
        gates_(gates),
        users_(equations_.size()),
        scores_(equations_.size()),
        most_products_(kMostProducts + kProductsPerUnknown * equations_.size()) {
    for (std::uint32_t x = 0; x < equations_.size(); ++x) {
      std::erase_if(equations_[x], [&](const auto& term) { return mentions(term.first, x); });
      for (const auto& [monomial, coefficient] : equations_[x]) {
        for (const std::uint32_t used : monomial) users_[used].insert(x);
      }
    }
    for (std::uint32_t x = 0; x < equations_.size(); ++x) queue_.insert(scores_[x] = score(x));
  }

  /// The unknowns in the order of elimination, or none if the equations grow too large.
  std::vector<std::uint32_t> run(const Budget& budget) {
    std::vector<std::uint32_t> order;
    while (!queue_.empty()) {
      budget.check("breaking the program's cycles");
      order.push_back(std::get<2>(*queue_.begin()));
      queue_.erase(queue_.begin());
      if (!eliminate(order.back())) return {};
    }
    return order;
  }

  /// It mentions only unknowns that were eliminated later.
  Equation& equation(std::uint32_t x) { return equations_[x]; }

 private:
  using Score = std::tuple<std::size_t, std::size_t, std::uint32_t>;

  static bool mentions(const Monomial& monomial, std::uint32_t x) {
    return std::ranges::binary_search(monomial, x);
  }

  [[nodiscard]] Score score(std::uint32_t x) const {
    std::size_t fill = users_[x].size() * equations_[x].size();
    if (fill <= kMostPairsToCount) {
      fill = 0;
      for (const std::uint32_t user : users_[x]) {
        for (const auto& [monomial, coefficient] : equations_[x]) {
          const bool known = monomial.empty() || mentions(monomial, user) ||
                             (monomial.size() == 1 && users_[monomial[0]].contains(user));
          fill += known ? 0 : 1;
        }
      }
    }
    return {fill, users_[x].size() + equations_[x].size(), x};
  }

  bool eliminate(std::uint32_t x) {
    std::set<std::uint32_t> touched = users_[x];
    for (auto& [monomial, coefficient] : equations_[x]) {
      if (!users_[x].empty()) coefficient = {{gates_.signal(std::move(coefficient))}};
      for (const std::uint32_t used : monomial) {
        users_[used].erase(x);
        touched.insert(used);
      }
    }
    for (const std::uint32_t user : users_[x]) {
      substitute(x, user);
      if (products_ > most_products_) return false;
    }
    for (const std::uint32_t other : touched) {
      if (queue_.erase(scores_[other]) != 0) queue_.insert(scores_[other] = score(other));
    }
    return true;
  }

  void substitute(std::uint32_t x, std::uint32_t user) {
    Equation& equation = equations_[user];
    std::vector<std::pair<Monomial, Signal>> uses;
    for (auto term = equation.begin(); term != equation.end();) {
      if (!mentions(term->first, x)) {
        ++term;
        continue;
      }
      uses.emplace_back(term->first, gates_.signal(std::move(term->second)));
      std::erase(uses.back().first, x);
      term = equation.erase(term);
    }
    for (const auto& [rest, factor] : uses) {
      for (const auto& [monomial, coefficient] : equations_[x]) {
        Product product{factor, coefficient[0][0]};
        if (mentions(monomial, user) || !gates_.simplify(product)) continue;
        if (++products_ > most_products_) return;
        Monomial joined;
        std::ranges::set_union(rest, monomial, std::back_inserter(joined));
        for (const std::uint32_t used : joined) users_[used].insert(user);
        equation[joined].push_back(std::move(product));
      }
    }
  }

  std::vector<Equation> equations_;
  Gates& gates_;
  /// For each unknown, those not yet eliminated whose equations may mention it.
  std::vector<std::set<std::uint32_t>> users_;
  std::vector<Score> scores_;
  std::set<Score> queue_;
  std::size_t most_products_;
  std::size_t products_ = 0;
};

}  // namespace

bool solve_least(std::vector<Equation> equations, Gates& gates,
                 const std::function<Signal(std::uint32_t unknown, Sum formula)>& define,
                 const Budget& budget) {
  Elimination elimination(std::move(equations), gates);
  const std::vector<std::uint32_t> order = elimination.run(budget);
  std::vector<Signal> values(order.size());
  for (std::size_t i = order.size(); i-- > 0;) {
    Sum formula;
    for (auto& [monomial, coefficient] : elimination.equation(order[i])) {
      for (Product& product : coefficient) {
        for (const std::uint32_t used : monomial) product.push_back(values[used]);
        formula.push_back(std::move(product));
      }
    }
    values[order[i]] = define(order[i], std::move(formula));
  }
  return !order.empty();
}

}  // namespace abduce::logic
