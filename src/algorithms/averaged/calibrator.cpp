#include "algorithms/averaged/calibrator.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "data/classes.hpp"
#include "data/state_access.hpp"

namespace rosenblatt {
namespace {

/// Evenly spaced rows of each class, with rare classes whole, and weights that restore the totals.
std::vector<std::pair<RowId, double>> draw_stratified_sample(const Calibrator::TrainingRows& rows,
                                                             std::size_t& row_count) {
  auto rows_of_class = group_rows_by_class(rows.labels);
  row_count = 0;
  for (auto& class_rows : rows_of_class) {
    std::erase_if(class_rows, [&](RowId row) { return rows.get_weight(row) == 0; });
    row_count += class_rows.size();
  }
  std::ranges::stable_sort(rows_of_class, {}, std::ranges::size);
  const bool is_balanced = 4 * rows_of_class.back().size() <= 5 * rows_of_class.front().size();
  std::size_t budget = std::clamp<std::size_t>(
      (is_balanced ? 16'000 : 48'000) / rows_of_class.size(), 64, is_balanced ? 2000 : 8000);

  std::vector<std::pair<RowId, double>> sample;
  for (std::size_t k = 0; k < rows_of_class.size(); ++k) {
    const std::size_t size = rows_of_class[k].size();
    const std::size_t quota = std::min(size, budget / (rows_of_class.size() - k));
    budget -= quota;
    for (std::size_t i = 0; i < quota; ++i) {
      const RowId row = rows_of_class[k][i * size / quota];
      sample.emplace_back(
          row, rows.get_weight(row) * static_cast<double>(size) / static_cast<double>(quota));
    }
  }
  std::ranges::sort(sample);
  return sample;
}

/// Rows in runs of one class are easy to predict from the rows before, and misstate the class
/// sizes.
bool is_representative(const LabelledScores& window) {
  return window.labels.size() >= 10 && !is_sorted_by_class(window.labels);
}

Calibration read_calibration(const StateDict& arrays, std::size_t class_count) {
  const auto offsets = get_state_array(arrays, "calibration.offsets");
  const auto matrix = get_state_array(arrays, "calibration.matrix");
  const bool has_valid_matrix = matrix.size() == offsets.size() * offsets.size() &&
                                class_count > 2 && class_count <= Calibration::max_matrix_classes;
  if (!offsets.empty() && (offsets.size() != class_count || class_count < 2)) {
    throw_bad_state("calibration.offsets");
  }
  if (!matrix.empty() && !has_valid_matrix) throw_bad_state("calibration.matrix");
  return {get_state_number(arrays, "calibration.scale"),
          {offsets.begin(), offsets.end()},
          {matrix.begin(), matrix.end()}};
}

}  // namespace

Calibrator::Calibrator(const Options& options, std::size_t seen_class_count,
                       const StateDict& arrays)
    : Calibrator(options, seen_class_count) {
  calibration_ = read_calibration(arrays, seen_class_count);
  const auto counters = get_state_array(arrays, "calibration.counters", 3);
  std::tie(logit_norm_, next_fit_step_, window_step_count_) =
      std::tuple(counters[0], counters[1], counters[2]);
  const auto labels = get_state_array(arrays, "calibration.window.labels");
  window_.scores.assign_range(
      get_state_array(arrays, "calibration.window.scores", labels.size() * seen_class_count));
  window_.weights.assign_range(
      get_state_array(arrays, "calibration.window.weights", labels.size()));
  for (const double label : labels) {
    window_.labels.push_back(static_cast<std::int32_t>(
        to_state_index(label, seen_class_count, "calibration.window.labels")));
  }
}

void Calibrator::export_arrays(StateDict& arrays) const {
  arrays["calibration.scale"] = {calibration_.scale};
  arrays["calibration.offsets"] = calibration_.offsets;
  arrays["calibration.matrix"] = calibration_.matrix;
  arrays["calibration.counters"] = {logit_norm_, next_fit_step_, window_step_count_};
  arrays["calibration.window.scores"] = window_.scores;
  arrays["calibration.window.weights"] = window_.weights;
  arrays["calibration.window.labels"].assign_range(window_.labels);
}

std::size_t Calibrator::get_window_size(std::size_t row_count) const {
  return std::min(row_count,
                  std::clamp<std::size_t>(20'000 / std::max(class_count_, 2UZ), 64, 3000));
}

void Calibrator::finish_first_epoch(double weight_norm) {
  if (is_representative(window_)) {
    logit_norm_ = fit_calibration(window_, std::min(max_terms_, CalibrationTerms::offsets)).scale *
                  weight_norm;
  }
  window_ = {};
}

void Calibrator::fit(const TrainingRows& rows) {
  class_count_ = rows.labels.classes.size();
  std::size_t row_count = 0;
  const auto sample = draw_stratified_sample(rows, row_count);
  LabelledScores scores;
  rows.score(sample | std::views::keys | std::ranges::to<std::vector>(),
             [&](std::span<const double> row_scores) {
               const auto [row, weight] = sample[scores.labels.size()];
               scores.add(row_scores, rows.labels.codes[row], weight);
             });
  const double rows_per_feature =
      static_cast<double>(row_count) / static_cast<double>(rows.feature_count);
  calibration_ = fit_calibration(scores, rows_per_feature >= 10
                                             ? max_terms_
                                             : std::min(max_terms_, CalibrationTerms::offsets));
  window_ = {};
  next_fit_step_ = 0;
  if (logit_norm_ == 0) return;

  // Scores of new rows grow with the weights' norm, so the first epoch's scale is divided by that
  // growth. It ignores what later epochs learn, so the result is a harmonic mean of both scales,
  // in which it counts for less with more rows and more epochs.
  const double ratio = std::min(1.0, logit_norm_ / rows.compute_weight_norm() / calibration_.scale);
  const double first_epoch_share =
      0.75 * std::min(1.0, 8 / rows_per_feature) *
      std::min(1.0, std::sqrt(8 * static_cast<double>(row_count) / rows.step_count));
  calibration_.scale *= ratio / std::lerp(ratio, 1.0, first_epoch_share);
}

void Calibrator::schedule_fit(double step, double interval) {
  const auto row_count = static_cast<std::size_t>(std::clamp(interval, 16.0, 1e6));
  next_fit_step_ = step + static_cast<double>(row_count);
  window_step_count_ = static_cast<double>(get_window_size(row_count));
  window_ = {};
}

void Calibrator::restart_stream(double step, std::size_t seen_class_count) {
  class_count_ = seen_class_count;
  calibration_ = {calibration_.scale};
  schedule_fit(step, std::min(step / 2, 3000.0));
}

void Calibrator::fit_stream_if_due(double step) {
  if (step < next_fit_step_) return;
  if (next_fit_step_ == 0) return schedule_fit(step, std::min(step / 2, 3000.0));  // after a fit
  if (is_representative(window_)) calibration_ = fit_calibration(window_, max_terms_);
  schedule_fit(step, step / 2);
}

void Calibrator::apply_to_model(Model& model, std::span<const std::int32_t> seen_classes) const {
  model.logit_scale = calibration_.get_logit_scale(model.classes.size());
  if (model.intercept.size() == 1) return calibration_.transform(model.intercept);

  std::vector<double> values(seen_classes.size());
  const auto transform_strided = [&](double* first, std::size_t stride, bool adds_offsets) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = first[seen_classes[i] * stride];
    calibration_.transform(values, adds_offsets);
    for (std::size_t i = 0; i < values.size(); ++i) first[seen_classes[i] * stride] = values[i];
  };
  transform_strided(model.intercept.data(), 1, true);
  for (std::size_t j = 0; !calibration_.matrix.empty() && j < model.features; ++j) {
    if (auto* dense = std::get_if<std::vector<double>>(&model.coef)) {
      transform_strided(&(*dense)[j], model.features, false);
    } else if (double* weights = std::get<SparseWeights>(model.coef).densify_feature(j)) {
      transform_strided(weights, 1, false);
    }
  }
}

}  // namespace rosenblatt
