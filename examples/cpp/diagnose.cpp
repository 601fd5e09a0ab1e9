// Builds a small network, explains two findings, and prints the report.

#include <abduce/abduce.hpp>
#include <iostream>

int main() {
  try {
    abduce::Builder builder("clinic");
    builder.variable("flu", {"yes", "no"}).table("flu", {}, {0.1, 0.9});
    builder.variable("cold", {"yes", "no"}).table("cold", {}, {0.2, 0.8});
    builder.variable("fever", {"yes", "no"}).noisy_or("fever", {{"flu", 0.9}, {"cold", 0.2}}, 0.01);
    builder.variable("cough", {"yes", "no"}).noisy_or("cough", {{"flu", 0.6}, {"cold", 0.7}}, 0.05);
    const abduce::Model model = builder.build();  // or abduce::Model::load("asia.bif")

    abduce::Question question;
    question.evidence = {{"fever", "yes"}, {"cough", "yes"}};
    question.hypotheses = {"flu=yes", "cold=yes"};
    const abduce::Answer answer = model.explain(question);

    for (const abduce::Hypothesis& hypothesis : answer.hypotheses) {
      std::cout << hypothesis.name << ' ' << hypothesis.posterior << '\n';
    }
    std::cout << '\n' << abduce::render(answer);
  } catch (const abduce::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
