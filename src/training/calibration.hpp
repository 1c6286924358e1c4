// Probabilities from scores: softmax(scale x (matrix x scores + offsets)). The offsets and the
// matrix are linear, so a linear model can hold them in its weights, and predict the likeliest
// class.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace rosenblatt {

/// A score for each class in each of some rows, with the rows' classes and weights.
struct LabelledScores {
  /// A single score s, of two classes, is stored as -s/2 and s/2.
  void add(std::span<const double> row_scores, std::int32_t label, double weight);
  [[nodiscard]] std::size_t get_class_count() const { return scores.size() / labels.size(); }

  std::vector<double> scores;
  std::vector<std::int32_t> labels;
  std::vector<double> weights;
};

struct Calibration {
  /// Applies the matrix and the offsets to one row's scores, or to one feature's weights.
  void transform(std::span<double> values, bool adds_offsets = true) const;
  [[nodiscard]] bool changes_predictions() const { return !offsets.empty(); }
  /// For `Model::logit_scale`, which takes a single score s as -s and s.
  [[nodiscard]] double get_logit_scale(std::size_t class_count) const {
    return class_count == 2 ? scale / 2 : scale;
  }

  static constexpr std::size_t max_matrix_classes = 16;

  double scale = 2;
  std::vector<double> offsets{};  ///< empty for zeros
  std::vector<double> matrix{};   ///< row-major; empty for the identity
};

/// Each includes those before it.
enum class CalibrationTerms { scale, offsets, matrix };

/// Minimises the log loss. Terms past the scale are used only for unequal classes, and only if they
/// gain more than their number of parameters accounts for.
Calibration fit_calibration(const LabelledScores& rows, CalibrationTerms max_terms);

}  // namespace rosenblatt
