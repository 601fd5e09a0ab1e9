#include "report/dot.hpp"

#include "abduce/model.hpp"
#include "abduce/report.hpp"

namespace abduce {

std::string render_dot(const Model& model, const Question& question, const Answer& answer) {
  if (answer.ranking.method == Method::minimal) return report::draw_proofs(answer.ranking);
  const Info info = model.info(question);
  Question wider = question;
  wider.hypotheses = report::variables_to_draw(info, answer);
  if (wider.hypotheses.empty()) return report::draw(info, answer, {});
  return report::draw(info, answer, model.query(wider).hypotheses);
}

}  // namespace abduce
