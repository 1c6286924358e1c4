// Calibrates the averaged perceptron from scores that its training already provides.
#pragma once

#include <functional>

#include "data/rows.hpp"
#include "rosenblatt/model.hpp"
#include "training/calibration.hpp"

namespace rosenblatt {

/// Whether training calibrates the model, with no further fits.
inline bool uses_calibrator(const Options& options, std::size_t class_count) {
  return options.calibrate && (options.multiclass == Multiclass::joint || class_count <= 2);
}

class Calibrator {
 public:
  Calibrator(const Options& options, std::size_t class_count)
      : max_terms_(options.fit_intercept ? CalibrationTerms::matrix : CalibrationTerms::scale),
        class_count_(class_count) {}

  Calibrator(const Options& options, std::size_t seen_class_count, const StateDict& arrays);
  void export_arrays(StateDict& arrays) const;

  [[nodiscard]] const Calibration& get_calibration() const { return calibration_; }
  /// Folds the calibration into the weights and the logit scale of `model`.
  void apply_to_model(Model& model, std::span<const std::int32_t> seen_classes) const;
  void set_scale(double scale) { calibration_.scale = scale; }

  // A fit is calibrated on its training rows. Where those are few for the features, their scores
  // are too confident, so the last rows of the first epoch, scored before they are learned, correct
  // that.

  static bool may_overfit(std::size_t row_count, std::size_t feature_count) {
    return row_count < 40 * feature_count;
  }
  [[nodiscard]] std::size_t get_window_size(std::size_t row_count) const;
  void record(std::span<const double> scores, std::int32_t label, double weight) {
    window_.add(scores, label, weight);
  }
  /// `weight_norm` is that of the weights that scored the recorded rows.
  void finish_first_epoch(double weight_norm);

  struct TrainingRows {
    const Labels& labels;
    std::function<double(RowId)> get_weight;
    /// Calls the second argument with the scores of each of these rows, in order.
    std::function<void(std::span<const RowId>, const std::function<void(std::span<const double>)>&)>
        score;
    std::size_t feature_count;
    double step_count = 0;
    std::function<double()> compute_weight_norm{};
  };
  void fit(const TrainingRows& rows);

  // A stream is calibrated at growing intervals, on the latest rows, scored before they are
  // learned. Its scores and labels cover only the classes seen so far.

  /// Call it when a class is first seen.
  void restart_stream(double step, std::size_t seen_class_count);
  [[nodiscard]] bool is_recording(double step) const {
    return step >= next_fit_step_ - window_step_count_;
  }
  void fit_stream_if_due(double step);

 private:
  void schedule_fit(double step, double interval);

  CalibrationTerms max_terms_;
  std::size_t class_count_;
  Calibration calibration_;
  LabelledScores window_;
  double logit_norm_ = 0;  ///< scale times weight norm, in the first epoch; 0 if not measured
  double next_fit_step_ = 0;
  double window_step_count_ = 0;
};

}  // namespace rosenblatt
