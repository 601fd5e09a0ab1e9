#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>

#include "abduce/error.hpp"
#include "abduce/model.hpp"

/// Asks a program, given as text, for its posteriors.
namespace abduce::program_posteriors {

using Posteriors = std::map<std::string, double>;

inline Posteriors posteriors(const std::string& text, const Question& question = {},
                             const char* format = "pl") {
  Posteriors found;
  for (const Hypothesis& h : Model::parse(text, format, "test.pl").query(question).hypotheses) {
    found[h.name] = h.posterior;
  }
  return found;
}

/// An atom that is not listed counts as 0.
inline void expect_near(Posteriors found, Posteriors wanted, const std::string& context) {
  for (const auto& [name, value] : found) wanted.try_emplace(name, 0);
  for (const auto& [name, value] : wanted) {
    EXPECT_NEAR(found[name], value, 1e-10) << name << " in\n" << context;
  }
}

inline void expect_posteriors(const std::string& text, const Posteriors& wanted,
                              const Question& q = {}) {
  expect_near(posteriors(text, q), wanted, text);
}

inline std::string error_of(const std::string& text) {
  try {
    posteriors(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline void expect_error(const std::string& text, const std::string& part) {
  EXPECT_NE(error_of(text).find(part), std::string::npos) << error_of(text);
}

}  // namespace abduce::program_posteriors
