#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "api/program_posteriors.hpp"
#include "support/random_network.hpp"

namespace abduce::program_posteriors {
namespace {

using testing::seeds;

/// Atoms p(0) to p(8) in three strata. Positive literals may make cycles within a stratum.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : random_(seed) {
    for (int count = 6 + below(12); count > 0; --count) add_rule();
    for (int count = below(3) * below(2); count > 0; --count)
      constraints_.push_back(body(kAtoms, 2));
    evidence_ = body(kAtoms, below(3));
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const Rule& rule : rules_) {
      for (std::size_t i = 0; i < rule.heads.size(); ++i) {
        text += i == 0 ? "" : "; ";
        if (!rule.chances.empty()) text += fmt::format("{}::", rule.chances[i]);
        text += atom(rule.heads[i]);
      }
      text += " :- " + join(rule.body);
      text += rule.other.empty() ? ".\n" : " ; " + join(rule.other) + ".\n";
    }
    for (const Body& constraint : constraints_) text += ":- " + join(constraint) + ".\n";
    for (const Literal literal : evidence_) text += "evidence(" + join({literal}) + ").\n";
    return text + "query(p(_)).\n";
  }

  /// By listing every world. Empty if the evidence and the constraints are impossible.
  [[nodiscard]] Posteriors enumerate() const {
    long double sums[kAtoms] = {};
    long double total = 0;
    std::vector<std::size_t> picks(rules_.size());
    do {
      const unsigned model = model_of(picks);
      bool allowed = holds(evidence_, model);
      for (const Body& constraint : constraints_) allowed &= !holds(constraint, model);
      const long double weight = allowed ? weight_of(picks) : 0;
      total += weight;
      for (int a = 0; a < kAtoms; ++a) sums[a] += (model >> a & 1) * weight;
    } while (advance(picks));
    if (total == 0) return {};
    Posteriors found;
    for (int a = 0; a < kAtoms; ++a) found[atom(a)] = static_cast<double>(sums[a] / total);
    return found;
  }

 private:
  static constexpr int kAtoms = 9;
  static constexpr int kStratum = 3;
  struct Literal {
    int atom;
    bool positive;
  };
  using Body = std::vector<Literal>;
  struct Rule {
    std::vector<int> heads;
    std::vector<double> chances;
    Body body;
    Body other;  ///< a second disjunct, under the same choice
  };

  int below(int count) { return static_cast<int>(random_() % count); }
  static std::string atom(int number) { return "p(" + std::to_string(number) + ")"; }

  static std::string join(const Body& body) {
    std::string text = body.empty() ? "true" : "";
    for (const Literal literal : body) {
      text += text.empty() ? "" : ", ";
      text += (literal.positive ? "" : "\\+") + atom(literal.atom);
    }
    return text;
  }

  /// Only atoms below `settled` are negated.
  Body body(int settled, int size) {
    Body made;
    for (int i = 0; i < size; ++i) {
      const int used = below(std::min(settled + kStratum, kAtoms));
      made.push_back({used, used >= settled || below(2) == 0});
    }
    return made;
  }

  void add_rule() {
    const int first = below(3) * kStratum;
    Rule rule{{first + below(kStratum)}, {}, body(first, below(3)), body(first, below(8) / 7)};
    // Eighths add up exactly, so that a disjunction may leave nothing for "none".
    int left = worlds_ < 100 && below(4) != 0 ? 8 : 0;
    for (int heads = 1 + below(3); left > 0 && heads > 0; --heads) {
      const int share = below(left + 1);
      left -= share;
      if (!rule.chances.empty()) rule.heads.push_back(first + below(kStratum));
      rule.chances.push_back(share / 8.0);
    }
    if (rule.chances.size() == 1 && below(6) == 0) rule.chances[0] = 1e-300;
    worlds_ *= rule.chances.size() + 1;
    rules_.push_back(rule);
  }

  static bool holds(const Body& body, unsigned model) {
    for (const Literal literal : body) {
      if ((model >> literal.atom & 1) != static_cast<unsigned>(literal.positive)) return false;
    }
    return true;
  }

  [[nodiscard]] unsigned model_of(const std::vector<std::size_t>& picks) const {
    unsigned model = 0;
    for (int round = 0; round < kAtoms; ++round) {
      for (std::size_t i = 0; i < rules_.size(); ++i) {
        const Rule& rule = rules_[i];
        if (picks[i] < rule.heads.size() && rule.heads[0] / kStratum == round / kStratum &&
            (holds(rule.body, model) || (!rule.other.empty() && holds(rule.other, model)))) {
          model |= 1U << rule.heads[picks[i]];
        }
      }
    }
    return model;
  }

  [[nodiscard]] long double weight_of(const std::vector<std::size_t>& picks) const {
    long double weight = 1;
    for (std::size_t i = 0; i < rules_.size(); ++i) {
      double none = 1;
      for (const double chance : rules_[i].chances) none -= chance;
      weight *= picks[i] < rules_[i].chances.size() ? rules_[i].chances[picks[i]] : none;
    }
    return weight;
  }

  bool advance(std::vector<std::size_t>& picks) const {
    for (std::size_t i = 0; i < picks.size(); ++i) {
      if (++picks[i] <= rules_[i].chances.size()) return true;
      picks[i] = 0;
    }
    return false;
  }

  std::mt19937 random_;
  std::vector<Rule> rules_;
  std::vector<Body> constraints_;
  Body evidence_;
  std::size_t worlds_ = 1;
};

TEST(Programs, AgreeWithTheEnumerationOfTheirWorlds) {
  unsigned answered = 0;
  for (unsigned seed = 0; seed < seeds(300) && !HasFailure(); ++seed) {
    const RandomProgram program(seed);
    const Posteriors wanted = program.enumerate();
    if (wanted.empty()) {
      EXPECT_THROW(posteriors(program.text()), InputError) << program.text();
      continue;
    }
    Question question;
    for (const auto& [name, value] : wanted) question.hypotheses.push_back(name);
    const bool any =
        std::ranges::any_of(wanted, [](const auto& entry) { return entry.second > 0; });
    if (any) expect_posteriors(program.text(), wanted);
    expect_posteriors(program.text(), wanted, question);
    ++answered;
  }
  EXPECT_GT(answered, seeds(300) / 3);
}

/// One random Bayesian network, as BIF and as a program.
struct Twins {
  explicit Twins(unsigned seed) : random(seed) {
    for (int node = 0; node < 6; ++node) {
      sizes.push_back(2 + random() % 3);
      bif += "variable " + name(node) + " { type discrete [" + std::to_string(sizes[node]) + "] {";
      for (unsigned s = 0; s < sizes[node]; ++s) bif += (s == 0 ? "s" : ", s") + std::to_string(s);
      bif += "}; }\n";
      std::vector<int> parents;
      for (int other = 0; other < node && parents.size() < 2; ++other) {
        if (random() % 2 == 0) parents.push_back(other);
      }
      add_table(node, parents);
    }
  }

  static std::string name(int node) { return "v" + std::to_string(node); }

  void add_table(int node, const std::vector<int>& parents) {
    bif += "probability (" + name(node);
    unsigned rows = 1;
    for (const int parent : parents) {
      bif += (rows == 1 ? " | " : ", ") + name(parent);
      rows *= sizes[parent];
    }
    bif += ") {\n";
    for (unsigned row = 0; row < rows; ++row) {
      std::string key;
      std::string body = "true";
      for (unsigned rest = row; const int parent : parents) {
        const std::string state = "s" + std::to_string(rest % sizes[parent]);
        key += (key.empty() ? "(" : ", ") + state;
        body += ", " + name(parent) + "(" + state + ")";
        rest /= sizes[parent];
      }
      bif += key.empty() ? "table" : key + ")";
      for (unsigned s = 0, left = 64; s < sizes[node]; ++s) {
        const unsigned share = s + 1 == sizes[node] ? left : 1 + random() % 20;
        left -= share;
        bif += (s == 0 ? " " : ", ") + std::to_string(share / 64.0);
        program += (s == 0 ? "" : "; ") + std::to_string(share) + "/64::" + name(node) + "(s" +
                   std::to_string(s) + ")";
      }
      bif += ";\n";
      program += " :- " + body + ".\n";
    }
    bif += "}\n";
  }

  std::mt19937 random;
  std::vector<unsigned> sizes;
  std::string bif = "network twins {}\n";
  std::string program;
};

TEST(Programs, AgreeWithTheSameModelAsANetwork) {
  for (unsigned seed = 0; seed < 25; ++seed) {
    const Twins twins(seed);
    Posteriors wanted;
    for (const auto& [name, value] :
         posteriors(twins.bif, {{"v5=s1", "v3!=s0"}, {"v0", "v2", "v4"}}, "bif")) {
      wanted[name.substr(0, 2) + "(" + name.substr(3) + ")"] = value;
    }
    expect_posteriors(twins.program, wanted,
                      {{"v5(s1)", "\\+v3(s0)"}, {"v0(_)", "v2(_)", "v4(_)"}});
  }
}

TEST(Programs, KeepManyExclusiveStatesInOneVariable) {
  // A walk around 20 places, which as separate atoms would need tables of over 2^40 entries.
  std::string heads = "0.5::at(T,X); 0.5::at(T,Y)";
  expect_posteriors("0.5::at(0,0); 0.5::at(0,10).\n" + heads +
                        " :- T > 0, S is T-1, at(S,X), Y is (X+1) mod 20.\n query(at(30,0)).",
                    {{"at(30,0)", (1 + 1 + 2 * 30045015.0) / std::pow(2, 31)}});
}

TEST(Programs, FindWhoReachesWhomInDenseAndSparseGraphs) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const unsigned nodes = 5 + seed % 2 * 4;
    std::string text = "r(0). r(Y) :- e(X,Y), r(X). query(r(_)).\n";
    std::vector chance(nodes + 1, std::vector<double>(nodes + 1));
    for (unsigned from = 0; from <= nodes; ++from) {
      for (unsigned to = 1; to <= nodes; ++to) {
        if (from == to || (from != 0 && random() % nodes > 3 - seed % 2 * 2)) continue;
        chance[from][to] = static_cast<double>(1 + random() % 7) / 8;
        text += fmt::format("{}::e({},{}).\n", chance[from][to], from, to);
      }
    }
    // A set is what node 0 reaches if all of it is reached from within, and no edge leaves it.
    const auto no_edge = [&](unsigned sources, unsigned targets) {
      double none = 1;
      for (unsigned from = 0; from <= nodes; ++from) {
        for (unsigned to = 0; to <= nodes; ++to) {
          if ((sources >> from & targets >> to & 1) != 0) none *= 1 - chance[from][to];
        }
      }
      return none;
    };
    std::vector<double> spanned(2U << nodes, 1);
    Posteriors wanted;
    for (unsigned set = 1; set < spanned.size(); set += 2) {
      for (unsigned part = 1; part < set; part += 2) {
        if ((part & set) == part) spanned[set] -= spanned[part] * no_edge(part, set ^ part);
      }
      for (unsigned node = 0; node <= nodes; ++node) {
        wanted[fmt::format("r({})", node)] += (set >> node & 1) * spanned[set] * no_edge(set, ~set);
      }
    }
    expect_posteriors(text, wanted);
  }
}

}  // namespace
}  // namespace abduce::program_posteriors
