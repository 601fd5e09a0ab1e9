#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "abduce/appraise.hpp"
#include "report/document.hpp"
#include "report/json.hpp"

namespace abduce::report {

/// The fields of one theory, into an object that is open.
void write_appraisal(JsonWriter& json, const TheoryAppraisal& theory);
/// Only the figures and verdicts, without the lists behind them.
void write_figures(JsonWriter& json, const TheoryAppraisal& theory);

/// The verdict on a theory, its clauses, and what stands out among them. `details` says where its
/// errors, examples, parts, exceptions and priors appear.
void add_review(Document& document, const TheoryAppraisal& theory, const RenderOptions& options,
                const AppraisalSettings& settings = {}, Show details = Show::always);
/// What the measures mean.
void define_appraisal_terms(Document& document);

/// Theories side by side, in the order of `ranking`.
Table comparison(std::span<const TheoryAppraisal> theories, std::span<const std::size_t> ranking);

/// "0.786", or "0.75 to 0.80" where a limit left bounds; nothing where it is undefined.
std::string mean_course_text(const TheoryAppraisal& theory);
/// Δc likewise.
std::string exceptions_text(const TheoryAppraisal& theory);
std::string_view criterion_name(Criterion criterion);

}  // namespace abduce::report
