#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

// Random propositional programs, and their explanations by enumeration of their worlds. It shares
// no code with the product.
namespace abduce::testing {

using Claims = std::set<std::string>;

struct Shape {
  int abducibles = 0;
  int choices = 0;
  bool negation = true;
  bool disjunctions = true;
  bool constraints = true;
};

class RandomProgram {
 public:
  RandomProgram(std::uint32_t seed, const Shape& shape);

  [[nodiscard]] std::string text() const;

  /// The sets of abducibles that make the evidence and constraints more probable than any subset
  /// does, with that probability.
  [[nodiscard]] std::map<Claims, double> undominated() const;
  /// The minimal sets of choices that entail the evidence, with their probabilities.
  [[nodiscard]] std::map<Claims, double> entailing() const;

  struct Judged {
    bool matter_of_course = true;
    int accounts_for = 0;
  };
  /// For a program without negation, constraints, abducibles or choices.
  [[nodiscard]] std::map<Claims, Judged> undeclared() const;

 private:
  /// One bit for each atom.
  using Atoms = std::uint32_t;
  struct Rule {
    int head = 0;
    Atoms positive = 0;
    Atoms negative = 0;
  };
  struct Value {
    Atoms atoms = 0;
    double probability = 1;
    Claims claims;
  };
  struct World {
    std::vector<std::size_t> values;
    Atoms atoms = 0;
    double probability = 1;
  };

  [[nodiscard]] Atoms model(Atoms facts) const;
  [[nodiscard]] bool keeps_constraints(Atoms atoms) const;
  [[nodiscard]] bool agrees(Atoms atoms) const;
  /// With `partial`, a choice may also take one past its last value, which leaves it open.
  [[nodiscard]] std::vector<World> worlds(bool partial) const;
  [[nodiscard]] Atoms reached(Atoms usable, Atoms stops) const;
  [[nodiscard]] Judged judged(Atoms assumed) const;

  int abducibles_ = 0;
  /// The atoms from here on are derived, and lie in strata of three.
  int first_derived_ = 0;
  std::vector<std::vector<Value>> choices_;
  std::vector<Rule> rules_;
  std::vector<Rule> constraints_;
  Rule evidence_;
};

}  // namespace abduce::testing
