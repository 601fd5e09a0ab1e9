#include "api/loaded_model.hpp"

#include <algorithm>
#include <utility>

#include "abduce/error.hpp"
#include "base/cache.hpp"
#include "explain/findings.hpp"
#include "logic/ground.hpp"
#include "logic/writer.hpp"

namespace abduce::api {
namespace {

void sort_distinct(std::vector<std::string>& texts) {
  std::ranges::sort(texts);
  texts.erase(std::ranges::unique(texts).begin(), texts.end());
}

}  // namespace

struct LoadedModel::Grounder {
  struct Ground {
    std::shared_ptr<const inference::Engine> engine;
    std::vector<Literal> evidence, interventions;
    std::vector<std::string> hypotheses;
  };

  explicit Grounder(Source source)
      : text(source.text), program(logic::load_program(std::move(source))) {}

  /// The finding about a bare atom, so that its opposite shares the grounding.
  [[nodiscard]] Finding normalised(Finding finding) const {
    if (finding.states.empty() && finding.likelihoods.empty()) {
      finding = explain::read_likelihoods(finding.variable).value_or(finding);
    }
    const logic::Signed literal = logic::read_literal(program, finding.variable);
    finding.variable = logic::to_text(literal.atom);
    if (finding.states.empty() && finding.likelihoods.empty()) finding.states = {"true"};
    if (!literal.positive && finding.states.empty()) std::ranges::reverse(finding.likelihoods);
    finding.negated = finding.negated != (!literal.positive && !finding.states.empty());
    return finding;
  }

  Ground ground(const logic::GroundRequest& request, const std::string& name,
                const Budget& budget) const {
    logic::Grounding grounding = logic::ground(program, request, budget);
    Network& network = grounding.network;
    network.name = name;
    if (program.has_abducibles() && !grounding.abducibles.empty() && network.queries.empty()) {
      network.queries = grounding.abducibles;
    }
    Ground made{nullptr, grounding.evidence, grounding.interventions};
    for (std::size_t i = 0; i < request.hypotheses.size(); ++i) {
      if (grounding.hypotheses[i].empty()) {
        throw InputError("no ground atom of the program matches " + request.hypotheses[i], {},
                         {request.hypotheses[i]});
      }
      for (const Literal each : grounding.hypotheses[i]) {
        made.hypotheses.push_back(network.label(each));
      }
    }
    made.engine =
        std::make_shared<inference::Engine>(std::make_shared<Network>(std::move(network)));
    return made;
  }

  std::string text;
  logic::Program program;
  Cache<logic::GroundRequest, Ground> groundings{8};
};

LoadedModel::LoadedModel(Network network)
    : name_(network.name),
      engine_(std::make_shared<inference::Engine>(std::make_shared<Network>(std::move(network)))) {}

LoadedModel::LoadedModel(Source source)
    : name_(source.name), grounder_(std::make_unique<Grounder>(std::move(source))) {}

LoadedModel::~LoadedModel() = default;

const logic::Program* LoadedModel::program() const {
  return grounder_ ? &grounder_->program : nullptr;
}

const std::string& LoadedModel::program_text() const { return grounder_->text; }

LoadedModel::Prepared LoadedModel::prepare(const Question& question, const Budget& budget,
                                           std::span<const std::string> more) const {
  if (question.prior && (!grounder_ || !grounder_->program.has_abducibles())) {
    throw UsageError("--prior is for a program that declares abducibles");
  }
  Prepared prepared{engine_, question};
  if (!grounder_) return prepared;

  Question& asked = prepared.question;
  logic::GroundRequest request{.evidence = {more.begin(), more.end()},
                               .hypotheses = question.hypotheses,
                               .prior = question.prior};
  for (Finding& each : asked.evidence) {
    request.evidence.push_back((each = grounder_->normalised(each)).variable);
  }
  for (Finding& each : asked.interventions) {
    request.interventions.push_back((each = grounder_->normalised(each)).variable);
  }
  for (Finding& each : asked.normal) each = grounder_->normalised(each);
  sort_distinct(request.evidence);
  sort_distinct(request.interventions);
  const auto ground =
      grounder_->groundings.get(request, [&] { return grounder_->ground(request, name_, budget); });

  const auto respell = [&](std::vector<Finding>& findings, const std::vector<std::string>& texts,
                           const std::vector<Literal>& atoms) {
    for (Finding& each : findings) {
      const Literal atom = atoms[std::ranges::lower_bound(texts, each.variable) - texts.begin()];
      each.variable = ground->engine->network().variable(atom.variable).name;
    }
  };
  respell(asked.evidence, request.evidence, ground->evidence);
  respell(asked.interventions, request.interventions, ground->interventions);
  asked.hypotheses = ground->hypotheses;
  prepared.engine = ground->engine;
  return prepared;
}

explain::Inquiry LoadedModel::inquire(const Question& question, explain::Fallback fallback,
                                      const Budget& budget,
                                      std::span<const std::string> more) const {
  if (!grounder_ && !question.prior) return explain::inquire(engine_, question, fallback, budget);
  const Prepared prepared = prepare(question, budget, more);
  return explain::inquire(prepared.engine, prepared.question, fallback, budget);
}

std::optional<std::string> LoadedModel::atom_named(std::string_view text) const {
  if (!grounder_) return std::nullopt;
  try {
    const auto [atom, positive] = logic::read_literal(grounder_->program, text);
    const logic::Predicate* predicate = grounder_->program.find(atom.functor());
    if (!positive || !atom.is_ground() || predicate == nullptr || predicate->library) {
      return std::nullopt;
    }
    return logic::to_text(atom);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace abduce::api
