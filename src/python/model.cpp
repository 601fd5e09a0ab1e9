#include "abduce/model.hpp"

#include <memory>
#include <utility>

#include "abduce/study.hpp"
#include "api/loaded_model.hpp"
#include "python/options.hpp"
#include "python/pickle.hpp"
#include "python/released.hpp"
#include "python/result.hpp"
#include "report/answer/sections.hpp"

namespace abduce::python {
namespace {

template <class Ask>
Result answer(const Model& model, const Options& given, Ask ask) {
  struct Asked {
    Model model;
    Question question;
    Answer answer;
  };
  const auto asked = std::make_shared<Asked>(Asked{model, given.question()});
  run_released(asked->question.limits, [&] { asked->answer = ask(asked->question); });
  return {[asked](const RenderOptions& options) { return render(asked->answer, options); },
          [asked](report::JsonWriter& json) { report::write_answer(json, asked->answer); },
          [asked] {
            Question question = asked->question;
            return released(question.limits,
                            [&] { return render_dot(asked->model, question, asked->answer); });
          }};
}

Result query(const Model& model, const nb::dict& arguments) {
  return answer(model, Options(arguments), [&](const Question& q) { return model.query(q); });
}

Result compete(const Model& model, const nb::dict& arguments) {
  return answer(model, Options(arguments), [&](const Question& q) { return model.compete(q); });
}

Result explain_findings(const Model& model, const nb::dict& arguments) {
  const Options given(arguments);
  ExplainOptions options = given.method();
  given.read("k", options.k);
  given.read("brief", options.brief);
  return answer(model, given, [&](const Question& q) { return model.explain(q, options); });
}

Result next(const Model& model, const nb::dict& arguments) {
  const Options given(arguments);
  std::size_t k = ExplainOptions{}.k;
  given.read("k", k);
  return answer(model, given, [&](const Question& q) { return model.next(q, k); });
}

Result info(const Model& model, const nb::dict& arguments) {
  const Options given(arguments);
  Question question{.limits = given.limits()};
  given.read("evidence", question.evidence);
  given.read("hypotheses", question.hypotheses);
  const auto found =
      std::make_shared<Info>(released(question.limits, [&] { return model.info(question); }));
  return {.render = [found](const RenderOptions& options) { return render(*found, options); },
          .draw = [found] { return render_dot(*found); }};
}

Result run_study(const nb::dict& arguments) {
  const Options given(arguments);
  StudyOptions options{.limits = given.limits()};
  given.read("models", options.models);
  given.read("seed", options.seed);
  given.read_rank(options.rank);
  given.read("hypotheses", options.hypotheses);
  given.read("normal", options.normal);
  given.read("prior", options.prior);
  given.read("observed", options.observed);
  given.read_path("cases", options.cases);
  given.read("cases_text", options.cases_text);
  given.read("keep", options.keep);
  const auto* model = nb::cast<const Model*>(given["loaded"]);
  return result_of(released(
      options.limits, [&] { return model != nullptr ? study(*model, options) : study(options); }));
}

Model load(nb::handle file, nb::handle format) {
  const std::string path = path_of(file, "path");
  const std::string kind = format.is_none() ? "" : text_of(format, "format");
  Limits limits;
  return released(limits, [&] { return Model::load(path, kind, limits); });
}

Model parse(nb::handle source, nb::handle format, nb::handle title) {
  std::string text = text_of(source, "text");
  const std::string kind = text_of(format, "format");
  const std::string name = text_of(title, "name");
  Limits limits;
  return released(limits, [&] { return Model::parse(std::move(text), kind, name, limits); });
}

nb::dict variables(const Model& model) {
  nb::dict states;
  if (const auto& engine = model.loaded().engine()) {
    for (const Variable& each : engine->network().variables()) {
      if (each.kind != Variable::Kind::auxiliary) states[to_str(each.name)] = to_list(each.states);
    }
  }
  return states;
}

/// A program's tables have locks, and a fork may have caught one held and its table half written.
/// So the old program is neither used nor destroyed. A network's caches never wait for a lock.
void recover_from_fork(Model& model) {
  if (model.loaded().program() == nullptr) return;
  const nb::bytes state = pickle(model);
  Model fresh = unpickle({state.c_str(), state.size()});
  new (&model) Model(std::move(fresh));
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def("name", [](const Model& model) { return to_str(model.loaded().name()); })
      .def("variables", variables)
      .def("query", query)
      .def("compete", compete)
      .def("explain", explain_findings)
      .def("next", next)
      .def("info", info)
      .def("recover_from_fork", recover_from_fork)
      .def("__getstate__", pickle)
      .def("__setstate__", [](Model& model, const nb::bytes& state) {
        new (&model) Model(unpickle({state.c_str(), state.size()}));
      });
  module.def("load", load, nb::arg().none(), nb::arg().none());
  module.def("parse", parse, nb::arg().none(), nb::arg().none(), nb::arg().none());
  module.def("forget_running_calls", forget_running_calls);
  module.def("study", run_study);
}

}  // namespace abduce::python
