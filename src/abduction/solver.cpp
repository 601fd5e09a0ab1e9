#include "abduction/solver.hpp"

#include <algorithm>
#include <array>
#include <cadical.hpp>

namespace abduce::abduction {
namespace {

constexpr int kSatisfiable = 10;
constexpr int kUnsatisfiable = 20;
/// The solver asks whether to stop after every few decisions, which take about as long as this
/// many steps on a diagram.
constexpr std::uint64_t kStepsBetweenQuestions = 200;

int literal(Wire wire) { return (static_cast<int>(wire.gate()) + 1) * (wire.negated() ? -1 : 1); }

/// Stops the solver, while it is in scope, when the effort runs out.
class Stopper : public CaDiCaL::Terminator {
 public:
  Stopper(CaDiCaL::Solver& solver, Effort& effort) : solver_(solver), effort_(effort) {
    solver.connect_terminator(this);
  }
  Stopper(const Stopper&) = delete;
  Stopper& operator=(const Stopper&) = delete;
  ~Stopper() override { solver_.disconnect_terminator(); }

  bool terminate() override { return !effort_.take(kStepsBetweenQuestions); }

 private:
  CaDiCaL::Solver& solver_;
  Effort& effort_;
};

}  // namespace

Solver::Solver(const Circuit& circuit, std::size_t inputs)
    : circuit_(circuit),
      evaluation_(circuit),
      cyclic_(std::ranges::any_of(evaluation_.strata(), &Circuit::Stratum::cyclic)),
      solver_(std::make_unique<CaDiCaL::Solver>()),
      input_literals_(inputs),
      variables_(static_cast<int>(circuit.size())) {
  // Many short calls on a growing formula gain nothing from preprocessing, and want few inputs
  // true.
  for (const char* option : {"elim", "lucky", "phase", "rephase"}) solver_->set(option, 0);
  solver_->set("quiet", 1);
  solver_->reserve(variables_);
  for (GateId gate = 0; gate < circuit.size(); ++gate) {
    if (circuit.is_input(gate)) {
      input_literals_[circuit.input(gate)] = literal(Wire(gate));
    } else {
      define(gate);
    }
  }
  for (const Wire wire : circuit.required) add_clause(std::array{literal(wire)});
}

Solver::~Solver() = default;

void Solver::add_clause(std::span<const int> literals) {
  for (const int member : literals) solver_->add(member);
  solver_->add(0);
}

void Solver::define(GateId gate) {
  // A conjunction is the negated disjunction of its negated operands.
  const bool all = circuit_.kind(gate) == Circuit::Kind::all;
  const int output = literal(Wire(gate, all));
  std::vector<int> some{-output};
  for (const Wire operand : circuit_.operands(gate)) {
    some.push_back(literal(operand ^ all));
    add_clause(std::array{output, -some.back()});
  }
  add_clause(some);
}

std::optional<std::vector<InputId>> Solver::solve(std::span<const int> assumptions,
                                                  Effort& effort) {
  const Stopper stopper(*solver_, effort);
  while (true) {
    effort.spend(circuit_.size() + assumptions.size());
    for (const int assumption : assumptions) solver_->assume(assumption);
    const int verdict = solver_->solve();
    if (verdict == kUnsatisfiable) return {};
    if (verdict != kSatisfiable) throw GaveUp();
    std::vector<InputId> model;
    for (InputId input = 0; input < input_literals_.size(); ++input) {
      if (literal_of(input) != 0 && solver_->val(literal_of(input)) > 0) model.push_back(input);
    }
    if (!cyclic_ || !forbid_unfounded(model)) return model;
  }
}

std::vector<int> Solver::core(std::span<const int> assumptions) const {
  std::vector<int> failed;
  std::ranges::copy_if(assumptions, std::back_inserter(failed),
                       [&](int assumption) { return solver_->failed(assumption); });
  return failed;
}

/// Finds gates of a cycle that the model holds true only by each other, and demands that they be
/// fed from outside (Lin and Zhao 2004). False if the inputs meet the requirements even so.
bool Solver::forbid_unfounded(std::span<const InputId> model) {
  std::vector<Lanes> inputs(input_literals_.size());
  for (const InputId input : model) inputs[input] = 1;
  evaluation_.run(inputs);
  if ((evaluation_.satisfied() & 1) != 0) return false;

  std::vector<bool> unfounded(circuit_.size());
  for (GateId gate = 1; gate < circuit_.size(); ++gate) {
    unfounded[gate] = solver_->val(literal(Wire(gate))) > 0 && (evaluation_[Wire(gate)] & 1) == 0;
  }
  for (const auto [first, end, cyclic] : evaluation_.strata()) {
    if (!cyclic) continue;
    std::vector<int> feeds;
    for (GateId gate = first; gate < end; ++gate) {
      if (!unfounded[gate]) continue;
      if (feeds.empty()) feeds.push_back(-new_variable());
      add_clause(std::array{-literal(Wire(gate)), -feeds.front()});
      const auto inside = [&](Wire wire) { return wire.gate() >= first && unfounded[wire.gate()]; };
      const auto operands = circuit_.operands(gate);
      if (circuit_.kind(gate) == Circuit::Kind::all && std::ranges::any_of(operands, inside)) {
        continue;
      }
      for (const Wire operand : operands) {
        if (!inside(operand)) feeds.push_back(literal(operand));
      }
    }
    if (!feeds.empty()) add_clause(feeds);
  }
  return true;
}

}  // namespace abduce::abduction
