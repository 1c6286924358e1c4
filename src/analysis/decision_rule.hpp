#pragma once

#include "rosenblatt/predict.hpp"

namespace rosenblatt {

/// Whether the model has one score a row, which is positive for the second of two classes.
inline bool is_binary(const Model& model) {
  return !model.is_multilabel() && model.classes.size() == 2;
}

/// The names of a row's labels, with `separator` between them, or a comma if that is empty.
std::string join_labels(const Classes& classes, std::span<const std::int32_t> codes,
                        std::string_view separator);

/// How a model's scores become labels, as `decide_labels` describes.
class DecisionRule {
 public:
  /// Throws OptionError if `threshold` is out of range, or the model has no probabilities.
  DecisionRule(const Model& model, std::optional<double> threshold);

  /// Unset if the best class is taken, which needs no probabilities.
  [[nodiscard]] std::optional<double> get_threshold() const { return threshold_; }
  [[nodiscard]] bool gives_one_label() const { return !threshold_ || is_binary(model_); }
  /// Labels with the model's classes and no rows.
  [[nodiscard]] Labels make_empty_labels() const;

  /// Appends the labels of one row to `codes`.
  void decide_row(std::span<const double> scores, std::span<const double> probabilities,
                  std::vector<std::int32_t>& codes) const;
  /// Appends a row to `labels` for each row of `scores`.
  void decide_rows(const Scores& scores, Labels& labels) const;

 private:
  const Model& model_;
  std::optional<double> threshold_;
  bool keeps_top_label_;
};

}  // namespace rosenblatt
