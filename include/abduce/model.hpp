#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "abduce/answer.hpp"
#include "abduce/question.hpp"

namespace abduce {

namespace api {
class LoadedModel;
}

/// A network or a program. It keeps its plans, so a second question is cheaper than the first.
/// Copies are cheap and share those plans; any number of threads may ask at once.
class Model {
 public:
  /// Reads a file, gzipped or not. An empty `format` goes by the extension. `limits` bound what
  /// a program's directives may spend.
  static Model load(const std::filesystem::path& path, std::string_view format = {},
                    const Limits& limits = {});
  /// Reads text in the given format (`bif`, `xdsl`, `pl`, ...). Messages call it `name`.
  static Model parse(std::string text, std::string_view format, std::string name = "<text>",
                     const Limits& limits = {});

  /// Priors, posteriors and Bayes factors.
  [[nodiscard]] Answer query(const Question& question = {}) const;
  /// As `query`, with the competition between every two hypotheses.
  [[nodiscard]] Answer compete(const Question& question = {}) const;
  /// The best explanations, the pairs that matter, and the findings for and against.
  [[nodiscard]] Answer explain(const Question& question = {},
                               const ExplainOptions& options = {}) const;
  /// What to observe to tell the best `k` explanations apart.
  [[nodiscard]] Answer next(const Question& question = {}, std::size_t k = 5) const;
  /// Of a program, it describes the atoms that the question reaches.
  [[nodiscard]] Info info(const Question& question = {}) const;

  // For the library's own use.
  explicit Model(std::shared_ptr<const api::LoadedModel> loaded) : loaded_(std::move(loaded)) {}
  [[nodiscard]] const api::LoadedModel& loaded() const { return *loaded_; }

 private:
  std::shared_ptr<const api::LoadedModel> loaded_;
};

}  // namespace abduce
