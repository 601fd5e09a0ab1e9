#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "logic/analysis.hpp"
#include "logic/library.hpp"
#include "logic/loader.hpp"
#include "logic/prover.hpp"
#include "logic/writer.hpp"

namespace abduce::logic {
namespace {

constexpr std::size_t kDeepestInclusion = 200;

/// Directives of SWI-Prolog, ProbLog and cplint that change nothing here.
constexpr auto kIdle = std::to_array<std::string_view>({"module",
                                                        "style_check",
                                                        "set_prolog_flag",
                                                        "initialization",
                                                        "meta_predicate",
                                                        "encoding",
                                                        "use_rendering",
                                                        "if",
                                                        "elif",
                                                        "else",
                                                        "endif",
                                                        "pita",
                                                        "pitaind",
                                                        "mc",
                                                        "viterbi",
                                                        "kbest",
                                                        "begin_lpad",
                                                        "end_lpad",
                                                        "begin_plp",
                                                        "end_plp",
                                                        "set_pita",
                                                        "set_mc",
                                                        "action",
                                                        "nocache",
                                                        "set_problog_flag",
                                                        "set_stream",
                                                        "public",
                                                        "thread_local",
                                                        "license",
                                                        "discontiguous"});

std::vector<Term> items(Term term) { return list_items(term).value_or(operands(term)); }

/// `dir/file` as a path.
std::string path_text(Term term) {
  std::string text;
  for (const Term part : operands(term, Known::slash)) {
    if (!part.is_atom() && !part.is_string()) {
      throw InputError(fmt::format("{} is not the name of a file", brief(term)));
    }
    text += (text.empty() ? "" : "/") + std::string(part.name());
  }
  return text;
}

}  // namespace

void Loader::directive(Term body) {
  Pending pending{origin_, operands(body)};
  pending.clause.head = terms_.make(Known::constraint);
  pending.clause.body = body;
  pending.clause.kind = Clause::Kind::constraint;
  std::vector<Term> left;
  for (const Term goal : pending.goals) {
    if (!goal.is_callable()) throw InputError(fmt::format("{} cannot be a goal", brief(goal)));
    if (!obey(goal)) left.push_back(goal);
  }
  pending.goals = std::move(left);
  if (!pending.goals.empty()) pending_.push_back(std::move(pending));
}

bool Loader::obey(Term goal) {
  if (const Predicate* own = program_.find(goal.functor()); own != nullptr && !own->library) {
    return false;
  }
  const std::string_view name = goal.name();
  if (goal.is(Known::cons)) {
    for (const Term file : items(goal)) consult(file);
  } else if (goal.is("use_module", 2) || goal.is("use_module", 1) || goal.is("consult", 1) ||
             goal.is("ensure_loaded", 1) || goal.is("include", 1) || goal.is("load_external", 1)) {
    for (const Term file : items(goal.arg(0))) consult(file);
    if (goal.arity() == 2) rename_imports(goal.arg(1));
  } else if (goal.is_compound() && (name == "dynamic" || name == "multifile" || name == "table")) {
    for (const Term specification : goal.args()) declare(specification, name == "table");
  } else if (goal.is("op", 3)) {
    add_operators(goal);
  } else if (goal.is("abducible", 1)) {
    add_abducible(goal.arg(0), terms_.make(Known::truth));
  } else if (goal.is("module", 2)) {
    for (const Term exported : items(goal.arg(1))) {
      if (exported.is("op", 3)) add_operators(exported);
    }
  } else if (goal.is("unknown", 1) ||
             (goal.is("set_prolog_flag", 2) && goal.arg(0).is("unknown", 0))) {
    program_.unknown_fails_ = goal.args().back().is("fail", 0);
  } else {
    return false;
  }
  return true;
}

/// `:- G` is a directive if G calls only built-ins, and otherwise an integrity constraint.
void Loader::settle(const Pending& pending) {
  const Term body = terms_.conjunction(pending.goals);
  bool constraint = false;
  bool asserts = false;
  for_each_call(program_, body, [&](Functor functor, bool /*negated*/) {
    const Predicate* predicate = program_.find(functor);
    const bool idle = std::ranges::find(kIdle, functor.name()) != kIdle.end();
    constraint |= predicate != nullptr ? !predicate->library : !idle;
    asserts |= predicate != nullptr && predicate->library && functor.name().starts_with("assert");
  });
  if (!asserts) {
    if (constraint) program_.add(pending.clause);
    return;
  }
  origin_ = pending.clause;
  origin_.end = origin_.begin;  // the sentence's variable names are not those of what it asserts
  try {
    Prover prover(program_, {.table_all = program_.dialect() == Dialect::problog}, options_.budget);
    prover.prove(body);
    for (const Term sentence : prover.asserted()) add(sentence);
  } catch (const InputError& error) {
    if (!error.place().file.empty()) throw;
    throw InputError(error.what(), origin_.source->place(origin_.begin));
  }
}

void Loader::consult(Term file) {
  if (file.is("library", 1)) return use_library(file.arg(0));
  std::filesystem::path path =
      std::filesystem::path(origin_.source->name).parent_path() / path_text(file);
  std::error_code ignored;
  Consulted* kept = options_.consulted;
  const auto is_kept = [&] { return kept != nullptr && kept->contains(path.string()); };
  const auto exists = [&] { return is_kept() || std::filesystem::is_regular_file(path, ignored); };
  if (!exists() && path.extension() != ".py") path += ".pl";
  if (path.extension() == ".py") {
    throw InputError(fmt::format("a program cannot load Python ({})", path.filename().string()));
  }
  if (!exists()) {
    throw InputError(fmt::format("there is no file {}", path.string()));
  }
  // Its text would show in the syntax errors, so a file that is no program is not even opened.
  constexpr auto kExtensions = std::to_array<std::string_view>(
      {".pl", ".pro", ".prolog", ".problog", ".pbl", ".plp", ".cpl", ".lpad", ".b", ".bk", ".lp"});
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, ignored);
  if (std::ranges::find(kExtensions, fold_case(real.extension().string())) == kExtensions.end()) {
    throw InputError(
        fmt::format("only programs can be consulted; give {} the extension .pl", path.string()));
  }
  if (!files_.insert(real).second) return;
  if (depth_ == kDeepestInclusion) {
    throw InputError(fmt::format("files consult each other more than {} deep", kDeepestInclusion));
  }
  ++depth_;
  Source source =
      is_kept() ? Source::from_text(kept->at(path.string()), path.string()) : Source::read(path);
  if (kept != nullptr) kept->emplace(path.string(), source.text);
  include(std::move(source));
  --depth_;
}

/// `use_module(File, [member/2 as in])` defines the new name.
void Loader::rename_imports(Term imports) {
  for (const Term item : items(imports)) {
    const Functor old = item.is("as", 2) ? read_indicator(item.arg(0), terms_) : Functor();
    if (!old || !item.arg(1).is_atom() || item.arg(1).name() == old.name()) continue;
    const Term body = most_general(old, terms_);
    add(terms_.make(item.arg(1).name(), body.args()), body, Clause::Kind::ordinary);
  }
}

void Loader::use_library(Term name) {
  if (!name.is_atom() || program_.dialect() != Dialect::problog) return;
  const std::string_view text = optional_library(name.name());
  const Functor mark = terms_.functor(fmt::format("$library {}", name.name()), 0);
  if (text.empty() || program_.find(mark) != nullptr) return;
  program_.own(mark, true);
  scoped_ |= name.name() == "scope";
  load_library(text);
}

void Loader::declare(Term specification, bool tabled) {
  if (specification.is("as", 2)) specification = specification.arg(0);
  for (Term item : items(specification)) {
    if (item.is("as", 2)) item = item.arg(0);
    if (item.is(Known::colon)) item = item.arg(1);
    const Functor functor = read_indicator(item, terms_);
    if (!functor) throw InputError(fmt::format("expected name/arity, not {}", brief(item)));
    program_.own(functor, origin_.library).tabled |= tabled;
  }
}

void Loader::add_operators(Term goal) {
  const Term priority = goal.arg(0);
  for (const Term name : items(goal.arg(2))) {
    if (!priority.is_integer() || !goal.arg(1).is_atom() || !name.is_atom() ||
        !program_.add_operator(
            static_cast<int>(std::clamp<std::int64_t>(priority.integer(), -1, 1201)),
            goal.arg(1).name(), name.name())) {
      throw InputError("op/3 takes a priority up to 1200, a type such as xfx, and names");
    }
  }
}

}  // namespace abduce::logic
