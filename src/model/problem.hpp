// Multiclass strategies: how classes become problems, and how their scores become one decision.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "rosenblatt/options.hpp"
#include "rosenblatt/predict.hpp"

namespace rosenblatt {

/// +1 or -1. It is looked up, because a branch on shuffled labels cannot be predicted.
inline double to_sign(bool positive) {
  static constexpr std::array signs{-1.0, 1.0};
  return signs[positive ? 1 : 0];
}

struct Problem {
  static constexpr std::int32_t every = -1;
  std::int32_t positive = every;  ///< `every` in the joint problem
  std::int32_t negative = every;  ///< one class only in a one-vs-one problem
  std::size_t vectors = 1;        ///< weight vectors: one, or one a class if joint

  [[nodiscard]] bool is_joint() const { return positive == every; }
  [[nodiscard]] double sign(std::int32_t label) const { return to_sign(label == positive); }
};

/// Two classes always make one problem with one weight vector.
std::vector<Problem> plan_problems(Multiclass strategy, std::size_t classes);
std::size_t count_vectors(Multiclass strategy, std::size_t classes);
/// The weight vectors in each problem of the model.
inline std::size_t count_problem_vectors(const Model& model) {
  return count_vectors(model.options.multiclass, model.classes.size()) / model.runs.size();
}

/// Such as "a against the rest".
std::string format_problem_name(const Problem& problem, const Classes& classes);

/// Turns a score for each pair of classes into a score for each class: its wins, plus under
/// a half for their magnitude, which breaks ties.
Scores count_votes(const Scores& pairwise, std::size_t classes);

}  // namespace rosenblatt
