// The commands that put a question to one model.

#include <memory>

#include "abduce/error.hpp"
#include "abduce/evidence.hpp"
#include "abduce/model.hpp"
#include "cli/cases.hpp"
#include "cli/command.hpp"
#include "report/names.hpp"

namespace abduce::cli {
namespace {

struct Arguments {
  std::string model;
  std::string format;
  std::vector<std::string> evidence_files;
  std::string dot_file;
  Question question;
  ExplainOptions explain;
};

std::string input_file(const std::string& name) { return name == "-" ? "/dev/stdin" : name; }

void add_model(Command& command, Arguments& arguments) {
  command.has_csv = true;
  command.argument("MODEL", arguments.model,
                   "A network (.bif, .xdsl, .net, .dsc, .dne, .xml, .uai) or a program (.pl), "
                   "gzipped or not");
  command.option("--format", "NAME", arguments.format,
                 "The model's format, where its extension does not tell");
  command.options.push_back({"--dot", "FILE", "Also write a drawing for Graphviz; - prints it",
                             [&arguments](const std::string& file) {
                               check_report_file(file, {".dot", ".gv"}, "digraph abduce");
                               arguments.dot_file = file;
                             }});
}

Model load(Session& session, const Arguments& arguments) {
  if (!arguments.dot_file.empty() && arguments.dot_file == session.html_file()) {
    throw UsageError("--html and --dot cannot both write to " + arguments.dot_file);
  }
  return Model::load(input_file(arguments.model), arguments.format, session.limits());
}

void add_question(Command& command, Arguments& arguments) {
  Question& question = arguments.question;
  command.section("The question");
  command.option("-e,--evidence", "FINDING", question.evidence,
                 "What was observed: V=s, V!=s, V=s|t, or a likelihood for each state as "
                 "V~0.8,0.2; for a program, atom or \\+atom. Repeat it for more");
  command.option("-E,--evidence-file", "FILE", arguments.evidence_files,
                 "Findings, one on each line, or a UAI .evid file");
  command.option("-H,--hypothesis", "HYPOTHESIS", question.hypotheses,
                 "V=s, V for all of its states, or an atom. Repeat it for more");
  command.option("--do", "VAR=STATE", question.interventions,
                 "Set a state by hand, cutting it off from its causes");
  command.option("--normal", "VAR=STATE", question.normal, "The state that counts as normal");
  command.choice("--rank", question.rank, report::rank_names(), "What to order hypotheses by");
  command.option("--prior", "P", question.prior, "The prior of each abducible of a program");
}

void add_methods(Command& command, ExplainOptions& options) {
  command.flag("--brief", options.brief,
               "Skip the competition, for and against, and what to observe");
  command.section("Methods");
  command.choice("-m,--method", options.method, report::method_names(), "How to explain");
  command.option("--examples", "FILE", options.examples,
                 "minimal: pos and neg examples to judge the assumptions by");
  command.option("--background", "FILE", options.background, "minimal: clauses that are trusted");
  command.option(
      "--min-information", "BITS", options.min_information,
      "tree, causal-tree: end a branch when no variable tells this much; 0.01 by default");
  command.option("--min-probability", "P", options.min_probability,
                 "tree, causal-tree: end a branch less probable than this; 0.05 by default");
  command.option("--relevant", "VAR", options.relevant,
                 "frugal: a variable to sum out. Repeat it for more");
  command.option("--samples", "N", options.samples, "frugal: samples to draw; 1000 by default");
  command.option("--seed", "N", options.seed, "frugal: the seed of the samples");
}

Answer ask(const Model& model, Answer::Kind kind, const Arguments& arguments) {
  if (kind == Answer::Kind::query) return model.query(arguments.question);
  if (kind == Answer::Kind::compete) return model.compete(arguments.question);
  if (kind == Answer::Kind::next) return model.next(arguments.question, arguments.explain.k);
  return model.explain(arguments.question, arguments.explain);
}

/// Shows the result, unless its drawing takes its place on standard output.
template <class Result>
void show(Session& session, const Result& result, const std::string& dot_file) {
  if (dot_file != "-") return session.show(result);
  session.write_page([&](const RenderOptions& options) { return render(result, options); });
}

int run(Session& session, Answer::Kind kind, Arguments& arguments, const CasesRun& cases) {
  Question& question = arguments.question;
  question.limits = session.limits();
  for (const std::string& file : arguments.evidence_files) {
    const std::vector<Finding> findings = read_evidence(input_file(file));
    question.evidence.insert(question.evidence.end(), findings.begin(), findings.end());
  }
  const Model model = load(session, arguments);
  if (const auto status =
          cases ? cases(session, model, question, arguments.explain, !arguments.dot_file.empty())
                : std::nullopt) {
    return *status;
  }
  const Answer answer = ask(model, kind, arguments);
  if (!arguments.dot_file.empty()) {
    try {
      session.write(arguments.dot_file, render_dot(model, question, answer));
    } catch (const LimitError&) {  // The drawing needs more posteriors; the answer still stands.
      show(session, answer, arguments.dot_file);
      throw;
    }
  }
  show(session, answer, arguments.dot_file);
  if (session.render_options().format == OutputFormat::csv) {  // A table has no place for them.
    for (const std::string& note : answer.notes) session.note(note);
  }
  return 0;
}

Command question_command(Command command, Answer::Kind kind) {
  const auto arguments = std::make_shared<Arguments>();
  add_model(command, *arguments);
  add_question(command, *arguments);
  if (kind == Answer::Kind::explain || kind == Answer::Kind::next) {
    command.option("-k,--top", "N", arguments->explain.k,
                   "How many of the best explanations; 5 by default, and 0 is all");
  }
  if (kind == Answer::Kind::explain) add_methods(command, arguments->explain);
  CasesRun cases;
  if (kind != Answer::Kind::next) {
    command.section("Tables of cases");
    cases = add_case_options(command, kind);
  }
  command.run = [=](Session& session) { return run(session, kind, *arguments, cases); };
  return command;
}

}  // namespace

Command explain_command() {
  return question_command(
      {"explain",
       "Find what most probably caused the findings",
       {"abduce explain examples/asia.bif -e xray=yes -e dysp=yes -H bronc -H lung -H tub",
        "abduce explain examples/asia.bif -e dysp=yes --method all",
        "abduce explain examples/pump.xdsl -E examples/pump-findings.txt --html report.html"}},
      Answer::Kind::explain);
}

Command query_command() {
  return question_command({"query",
                           "Give each hypothesis's probability, before and after the findings",
                           {"abduce query examples/asia.bif -e dysp=yes",
                            "abduce query examples/asia.bif --do smoke=no -H lung --json"}},
                          Answer::Kind::query);
}

Command compete_command() {
  return question_command(
      {"compete",
       "Measure how strongly each two hypotheses compete",
       {"abduce compete examples/asia.bif -e xray=yes -H bronc -H lung -H tub"}},
      Answer::Kind::compete);
}

Command next_command() {
  return question_command({"next",
                           "Say what to observe to tell the best explanations apart",
                           {"abduce next examples/asia.bif -e dysp=yes -H bronc -H lung -H tub"}},
                          Answer::Kind::next);
}

Command info_command() {
  const auto arguments = std::make_shared<Arguments>();
  Command command{"info",
                  "List a model's variables and states, or its predicates",
                  {"abduce info examples/asia.bif"}};
  add_model(command, *arguments);
  command.run = [arguments](Session& session) {
    const Info info = load(session, *arguments).info({.limits = session.limits()});
    if (!arguments->dot_file.empty()) session.write(arguments->dot_file, render_dot(info));
    show(session, info, arguments->dot_file);
    return 0;
  };
  return command;
}

}  // namespace abduce::cli
