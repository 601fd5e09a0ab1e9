#include "cli/cases.hpp"

namespace abduce::cli {

CasesRun add_case_options(Command& /*command*/, Answer::Kind /*kind*/) {
  return [](Session&, const Model&, const Question&, const ExplainOptions&) {
    return std::optional<int>();
  };
}

}  // namespace abduce::cli
