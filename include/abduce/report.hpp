#pragma once

#include <cstddef>
#include <string>

namespace abduce {

class Model;
struct Answer;
struct Info;
struct Question;

enum class OutputFormat { text, json, html, csv };

/// How `render` writes a result. Every kind of result has a `render` beside its own type.
struct RenderOptions {
  OutputFormat format = OutputFormat::text;
  /// Text: the columns to wrap at.
  std::size_t width = 80;
  /// Text: whether to use a terminal's colours.
  bool colour = false;
  /// Text and HTML: list everything, where the default is what matters most.
  bool show_all = false;
  /// HTML: one element to put in another page, such as a notebook, whose styles it leaves alone.
  bool embedded = false;
  /// Text: the rows of the screen. `explain` shortens its lists to leave one for the prompt.
  std::size_t height = 24;
};

/// As CSV, the answer's main table: its hypotheses, pairs, explanations or tests.
std::string render(const Answer& answer, const RenderOptions& options = {});
std::string render(const Info& info, const RenderOptions& options = {});

/// For Graphviz: the part of `model` that bears on the answer to `question`, with its posteriors.
std::string render_dot(const Model& model, const Question& question, const Answer& answer);
/// For Graphviz: the whole model.
std::string render_dot(const Info& model);

}  // namespace abduce
