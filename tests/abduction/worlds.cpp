#include "abduction/worlds.hpp"

#include <algorithm>
#include <bit>
#include <random>
#include <utility>

namespace abduce::testing {
namespace {

constexpr int kDerived = 9;
constexpr int kStratum = 3;

std::string name(int atom) { return {'p', static_cast<char>('a' + atom)}; }

Claims names(std::uint32_t atoms, const std::string& prefix = "") {
  Claims claims;
  for (; atoms != 0; atoms &= atoms - 1) claims.insert(prefix + name(std::countr_zero(atoms)));
  return claims;
}

bool within(std::uint32_t part, std::uint32_t whole) { return (part & ~whole) == 0; }

}  // namespace

RandomProgram::RandomProgram(std::uint32_t seed, const Shape& shape)
    : abducibles_(shape.abducibles), first_derived_(shape.abducibles) {
  std::mt19937 random(seed);
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  for (int choice = 0; choice < shape.choices; ++choice) {
    const int heads = shape.disjunctions && below(3) == 0 ? 2 : 1;
    std::vector<Value>& values = choices_.emplace_back();
    Value none;
    int left = 16;
    for (int head = 0; head < heads; ++head) {
      const int share = head == 1 && below(3) == 0 ? left : 1 + below(left * 3 / 4);
      left -= share;
      values.push_back({1U << first_derived_, share / 16.0, {name(first_derived_)}});
      none.claims.insert("\\+" + name(first_derived_++));
    }
    none.probability = left / 16.0;
    if (left > 0) values.push_back(none);
  }
  const auto body = [&](Rule rule, int positives, int negatives) {
    for (int goals = 1 + below(2) + below(4) / 3; goals > 0; --goals) {
      if (shape.negation && negatives > 0 && below(4) == 0) {
        rule.negative |= 1U << below(negatives);
      } else {
        rule.positive |=
            1U << below(first_derived_ > 0 && below(2) == 0 ? first_derived_ : positives);
      }
    }
    return rule;
  };
  const int atoms = first_derived_ + kDerived;
  for (int head = first_derived_; head < atoms; ++head) {
    const int stratum = head - (head - first_derived_) % kStratum;
    for (int rules = 1 + below(3); rules > 0; --rules) {
      rules_.push_back(below(25) == 0 ? Rule{head} : body({head}, stratum + kStratum, stratum));
    }
  }
  for (int count = shape.constraints ? below(3) : 0; count > 0; --count) {
    constraints_.push_back(body({0, 1U << below(atoms)}, atoms, atoms));
  }
  for (int count = 1 + below(3); count > 0; --count) {
    const bool denied = first_derived_ > 0 && below(5) == 0;
    (denied ? evidence_.negative : evidence_.positive) |= 1U << (atoms - 1 - below(kDerived - 2));
  }
}

std::string RandomProgram::text() const {
  std::string text;
  const auto add_body = [&](const Rule& rule) {
    const char* separator = ":- ";
    for (const Claims& goals : {names(rule.positive), names(rule.negative, "\\+ ")}) {
      for (const std::string& goal : goals) text += std::exchange(separator, ", ") + goal;
    }
    text += ".\n";
  };
  for (int atom = 0; atom < abducibles_; ++atom) text += "abducible(" + name(atom) + ").\n";
  for (const std::vector<Value>& values : choices_) {
    const char* separator = "";
    for (const Value& value : values) {
      if (value.atoms == 0) continue;
      text += std::exchange(separator, "; ") + std::to_string(value.probability);
      text += "::" + *value.claims.begin();
    }
    text += ".\n";
  }
  for (const Rule& rule : rules_) {
    text += name(rule.head);
    add_body(rule);
  }
  for (const Rule& constraint : constraints_) add_body(constraint);
  for (const std::string& atom : names(evidence_.positive)) text += "evidence(" + atom + ").\n";
  for (const std::string& atom : names(evidence_.negative))
    text += "evidence(" + atom + ",false).\n";
  return text;
}

RandomProgram::Atoms RandomProgram::model(Atoms facts) const {
  for (int end = first_derived_ + kStratum; end <= first_derived_ + kDerived; end += kStratum) {
    for (int round = 0; round < kStratum; ++round) {
      for (const Rule& rule : rules_) {
        if (rule.head < end && within(rule.positive, facts) && (rule.negative & facts) == 0) {
          facts |= 1U << rule.head;
        }
      }
    }
  }
  return facts;
}

bool RandomProgram::keeps_constraints(Atoms atoms) const {
  return std::ranges::none_of(constraints_, [&](const Rule& rule) {
    return within(rule.positive, atoms) && (rule.negative & atoms) == 0;
  });
}

bool RandomProgram::agrees(Atoms atoms) const {
  return within(evidence_.positive, atoms) && (evidence_.negative & atoms) == 0;
}

std::vector<RandomProgram::World> RandomProgram::worlds(bool partial) const {
  std::vector<World> all(1);
  for (std::vector<Value> values : choices_) {
    if (partial) values.emplace_back();
    for (const World& world : std::exchange(all, {})) {
      for (std::size_t value = 0; value < values.size(); ++value) {
        all.push_back({world.values, world.atoms | values[value].atoms,
                       world.probability * values[value].probability});
        all.back().values.push_back(value);
      }
    }
  }
  return all;
}

std::map<Claims, double> RandomProgram::undominated() const {
  const std::vector<World> all = worlds(false);
  std::vector<double> scores(1U << abducibles_);
  std::map<Claims, double> result;
  for (Atoms set = 0; set < scores.size(); ++set) {
    for (const World& world : all) {
      const Atoms atoms = model(set | world.atoms);
      if (agrees(atoms) && keeps_constraints(atoms)) scores[set] += world.probability;
    }
    bool best = scores[set] > 0;
    for (Atoms part = 0; part < set; ++part)
      best &= !within(part, set) || scores[part] < scores[set];
    if (best) result[names(set)] = scores[set];
  }
  return result;
}

std::map<Claims, double> RandomProgram::entailing() const {
  std::vector<World> possible;
  double total = 0;
  for (World world : worlds(false)) {
    world.atoms = model(world.atoms);
    if (!keeps_constraints(world.atoms)) continue;
    total += world.probability;
    possible.push_back(world);
  }
  std::map<Claims, double> result;
  std::vector<World> entailers;
  const auto extends = [&](const World& whole, const World& part) {
    for (std::size_t choice = 0; choice < choices_.size(); ++choice) {
      const std::size_t value = part.values[choice];
      if (value < choices_[choice].size() && value != whole.values[choice]) return false;
    }
    return true;
  };
  // Backwards, each set comes after its subsets.
  std::vector<World> sets = worlds(true);
  std::ranges::reverse(sets);
  for (const World& set : sets) {
    double mass = 0;
    bool entails = std::ranges::none_of(entailers, [&](const World& w) { return extends(set, w); });
    for (const World& world : possible) {
      if (!entails || !extends(world, set)) continue;
      mass += world.probability;
      entails = agrees(world.atoms);
    }
    if (!entails || mass == 0) continue;
    entailers.push_back(set);
    Claims claims;
    for (std::size_t choice = 0; choice < choices_.size(); ++choice) {
      if (set.values[choice] == choices_[choice].size()) continue;
      claims.merge(Claims(choices_[choice][set.values[choice]].claims));
    }
    result[claims] = mass / total;
  }
  return result;
}

/// From the observations, through rules whose bodies are `usable`, but never into `stops`.
RandomProgram::Atoms RandomProgram::reached(Atoms usable, Atoms stops) const {
  Atoms atoms = evidence_.positive & ~stops;
  for (int round = 0; round < kDerived; ++round) {
    for (const Rule& rule : rules_) {
      if ((atoms >> rule.head & 1) != 0 && within(rule.positive, usable)) {
        atoms |= rule.positive & ~stops;
      }
    }
  }
  return atoms;
}

RandomProgram::Judged RandomProgram::judged(Atoms assumed) const {
  const Atoms gained = reached(model(assumed), model(0));
  Judged result{.accounts_for = std::popcount(gained)};
  for (Atoms part = assumed; part != 0; part = (part - 1) & assumed) {
    const int lost = std::popcount(gained & ~model(assumed & ~part));
    if (lost > 0 && std::popcount(part) >= lost) result.matter_of_course = false;
  }
  return result;
}

std::map<Claims, RandomProgram::Judged> RandomProgram::undeclared() const {
  const Atoms assumable = reached(~0U, 0);
  std::vector<Atoms> minimal;
  std::map<Claims, Judged> result;
  for (Atoms set = 0; set <= assumable; ++set) {
    if (!within(set, assumable) || !agrees(model(set))) continue;
    if (std::ranges::any_of(minimal, [&](Atoms part) { return within(part, set); })) continue;
    minimal.push_back(set);
    result[names(set)] = judged(set);
  }
  return result;
}

}  // namespace abduce::testing
