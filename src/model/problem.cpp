#include "model/problem.hpp"

#include <cmath>

#include "data/limits.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {

std::size_t count_vectors(Multiclass strategy, std::size_t classes) {
  if (classes <= 2 && strategy != Multiclass::multilabel) return 1;
  return strategy == Multiclass::ovo ? classes * (classes - 1) / 2 : classes;
}

std::vector<Problem> plan_problems(Multiclass strategy, std::size_t classes) {
  if (strategy == Multiclass::multilabel) return {{.vectors = classes}};
  if (classes <= 2) return {{.positive = 1}};
  if (strategy == Multiclass::joint) return {{.vectors = classes}};
  if (strategy == Multiclass::ovo && classes > limits::pairwise_classes) {
    throw DataError(format_text("one-vs-one takes at most {} classes, not {}",
                                limits::pairwise_classes, classes));
  }
  std::vector<Problem> problems;
  const auto count = static_cast<std::int32_t>(classes);
  for (std::int32_t first = 0; first < count; ++first) {
    if (strategy == Multiclass::ovr) {
      problems.push_back({.positive = first});
      continue;
    }
    for (std::int32_t second = first + 1; second < count; ++second) {
      problems.push_back({.positive = second, .negative = first});
    }
  }
  return problems;
}

std::string format_problem_name(const Problem& problem, const Classes& classes) {
  if (problem.is_joint() || classes.size() < 2) return "all classes";
  const std::int32_t negative = classes.size() == 2 ? 0 : problem.negative;
  return classes.names[problem.positive] + " against " +
         (negative == Problem::every ? "the rest" : classes.names[negative]);
}

Scores count_votes(const Scores& pairwise, std::size_t classes) {
  const auto pairs = plan_problems(Multiclass::ovo, classes);
  Scores votes{std::vector<double>(pairwise.rows() * classes), classes};
  std::vector<double> score_sums(classes);
  for (std::size_t i = 0; i < pairwise.rows(); ++i) {
    double* wins = &votes.values[i * classes];
    score_sums.assign(classes, 0);
    for (std::size_t p = 0; p < pairs.size(); ++p) {
      const double score = pairwise.row(i)[p];
      ++wins[score > 0 ? pairs[p].positive : pairs[p].negative];
      score_sums[pairs[p].positive] += score;
      score_sums[pairs[p].negative] -= score;
    }
    for (std::size_t k = 0; k < classes; ++k) wins[k] += std::atan(score_sums[k]) / 4;
  }
  return votes;
}

}  // namespace rosenblatt
