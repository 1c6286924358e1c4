#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "rosenblatt/execution.hpp"
#include "rosenblatt/matrix.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// Row-major scores: a column for each class, or just one, positive for the second of two classes.
struct Scores {
  std::vector<double> values;
  std::size_t columns = 1;

  [[nodiscard]] std::size_t rows() const { return values.size() / columns; }
  [[nodiscard]] std::span<const double> row(std::size_t i) const {
    return std::span(values).subspan(i * columns, columns);
  }
};

Scores decision_function(const Model& model, const Matrix& x, const Execution& execution = {});

/// Each row's class, as an index into `model.classes`.
std::vector<std::int32_t> predict(const Model& model, const Matrix& x,
                                  const Execution& execution = {});

/// Linear weights that the caller owns, laid out as in Model.
struct LinearView {
  std::variant<std::span<const double>, std::span<const float>, const SparseWeights*> coef;
  std::span<const double> intercept;
  std::size_t features = 0;
};

/// `decision_function` for weights that are not held in a Model, without a copy.
Scores decision_function(const LinearView& weights, const Options& options, std::size_t classes,
                         const Matrix& x, const Execution& execution = {});

/// The class that one row of scores stands for. Ties go to the first class.
inline std::int32_t best_class(std::span<const double> scores) {
  if (scores.size() == 1) return static_cast<std::int32_t>(scores[0] > 0);
  return static_cast<std::int32_t>(std::ranges::max_element(scores) - scores.begin());
}

/// The likeliest classes of each row, best first, in row-major order.
struct TopLabels {
  std::size_t count = 0;  ///< for each row
  std::vector<std::int32_t> classes;
  std::vector<double> scores;         ///< a two-class score s is -s for the first class
  std::vector<double> probabilities;  ///< empty unless requested
};

/// Needs memory for `count` classes in each row, however many the model has.
TopLabels predict_top_k(const Model& model, const Matrix& x, std::size_t count,
                        bool with_probabilities = false, const Execution& execution = {});

/// The `count` likeliest classes for one row of scores, starting with `best_class`.
std::vector<std::int32_t> top_classes(std::span<const double> scores, std::size_t count);

}  // namespace rosenblatt
