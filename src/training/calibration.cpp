// Temperature, bias and matrix scaling (Guo, Pleiss, Sun and Weinberger, 2017).
#include "training/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "simd/kernels.hpp"
#include "training/minimize_lbfgs.hpp"

namespace rosenblatt {
namespace {

/// The weighted log loss as a function of a point, which is the slope, then an offset for each
/// class, then the matrix less the identity. All apply to standardised scores.
class LogLoss {
 public:
  explicit LogLoss(const LabelledScores& rows)
      : rows_(rows),
        class_count_(rows.get_class_count()),
        row_count_(static_cast<double>(rows.labels.size())),
        scores_(rows.scores),
        priors_(class_count_),
        means_(class_count_) {
    compute_row_weights();
    for (std::size_t i = 0; i < weights_.size(); ++i) priors_[rows.labels[i]] += weights_[i];
    // As in Platt scaling, the targets are smoothed, which keeps the slope finite if no row is
    // wrong.
    smoothing_ = 2 / (row_count_ + 2);
    for (double& prior : priors_) {
      prior = std::lerp(prior, 1 / static_cast<double>(class_count_), smoothing_ / 2);
      units_.push_back(1 / std::sqrt(prior));
      log_priors_.push_back(std::log(prior));
    }
    standardize_scores();
    make_class_major();
  }

  [[nodiscard]] bool has_unequal_classes() const {
    const auto [smallest, largest] = std::ranges::minmax(priors_);
    return largest > 1.25 * smallest;
  }

  struct Fit {
    std::vector<double> point;
    /// Akaike's criterion, over twice the number of rows.
    double penalized_loss = HUGE_VAL;
  };

  /// Starts from the terms in `start`.
  [[nodiscard]] Fit fit(CalibrationTerms terms, std::vector<double> start) const {
    const std::size_t size =
        terms == CalibrationTerms::scale
            ? 1
            : 1 + class_count_ * (terms == CalibrationTerms::offsets ? 1 : 1 + class_count_);
    start.resize(size);
    Fit best{start};
    std::size_t evaluation_count = 0;
    minimize_lbfgs(
        [&](std::span<const double> point, std::span<double> gradient) -> std::optional<double> {
          const double loss = evaluate(point, gradient);
          if (loss < best.penalized_loss) best = {{point.begin(), point.end()}, loss};
          const bool has_converged =
              std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0) *
                  std::max(1.0, point[0] * point[0]) <
              1e-5 * loss * loss;
          return has_converged || ++evaluation_count == 60 ? std::nullopt : std::optional(loss);
        },
        start);
    const auto free_count = static_cast<double>(class_count_ - 1);
    const std::array parameter_counts{0.0, free_count + 1, free_count * (1 + free_count / 2) + 1};
    best.penalized_loss += parameter_counts.at(static_cast<std::size_t>(terms)) / row_count_;
    return best;
  }

  [[nodiscard]] Calibration to_calibration(std::span<const double> point) const {
    const double slope = std::max(point[0], 1e-3);
    Calibration calibration{slope / deviation_};
    if (point.size() == 1) return calibration;
    for (std::size_t index = 1 + class_count_; index < point.size(); ++index) {
      const std::size_t k = calibration.matrix.size() / class_count_;
      const std::size_t j = calibration.matrix.size() % class_count_;
      calibration.matrix.push_back((j == k ? 1 : 0) + units_[k] * point[index] / slope);
    }
    std::vector<double> means = means_;
    calibration.transform(means, false);
    for (std::size_t k = 0; k < class_count_; ++k) {
      calibration.offsets.push_back(
          ((log_priors_[k] + units_[k] * point[1 + k]) / slope - means[k]) * deviation_);
    }
    const double mean_offset = std::reduce(calibration.offsets.begin(), calibration.offsets.end()) /
                               static_cast<double>(class_count_);
    for (double& offset : calibration.offsets) offset -= mean_offset;
    return calibration;
  }

 private:
  [[nodiscard]] std::span<double> get_row(std::size_t i) {
    return std::span(scores_).subspan(i * class_count_, class_count_);
  }

  /// Centres each row, and leaves out those with extreme scores, which an outlier gives. A wrong
  /// one would decide the slope alone.
  void compute_row_weights() {
    std::vector<double> magnitudes;
    for (std::size_t i = 0; i < rows_.labels.size(); ++i) {
      const auto row = get_row(i);
      const double mean = std::reduce(row.begin(), row.end()) / static_cast<double>(class_count_);
      for (double& score : row) score -= mean;
      magnitudes.push_back(std::max(std::ranges::max(row), -std::ranges::min(row)));
    }
    std::vector<double> sorted = magnitudes;
    const auto quantile = sorted.begin() + std::ssize(sorted) * 9 / 10;
    std::ranges::nth_element(sorted, quantile);
    weights_ = rows_.weights;
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      if (*quantile > 0 && magnitudes[i] > 20 * *quantile) weights_[i] = 0;
    }
    const double total_weight = std::reduce(weights_.begin(), weights_.end());
    for (double& weight : weights_) weight /= total_weight;
  }

  void standardize_scores() {
    double mean_square = 0;
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      for (std::size_t k = 0; k < class_count_; ++k) {
        const double score = get_row(i)[k];
        means_[k] += weights_[i] * score;
        mean_square += weights_[i] * score * score;
      }
    }
    const double variance =
        mean_square - std::inner_product(means_.begin(), means_.end(), means_.begin(), 0.0);
    if (variance > 1e-12 * mean_square && std::isnormal(variance)) {
      deviation_ = std::sqrt(variance / static_cast<double>(class_count_));
    }
    for (double& mean : means_) mean /= deviation_;
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      for (std::size_t k = 0; k < class_count_; ++k) {
        get_row(i)[k] = get_row(i)[k] / deviation_ - means_[k];
      }
    }
  }

  /// Transposes the scores, and sets the weighted targets, so that `evaluate` runs along the rows.
  void make_class_major() {
    const std::vector<double> row_major = scores_;
    for (std::size_t k = 0; k < class_count_; ++k) {
      for (std::size_t i = 0; i < weights_.size(); ++i) {
        scores_[k * weights_.size() + i] = row_major[i * class_count_ + k];
        const double indicator = std::cmp_equal(rows_.labels[i], k) ? 1 - smoothing_ : 0;
        targets_.push_back(weights_[i] * (smoothing_ * priors_[k] + indicator));
      }
    }
  }

  double evaluate(std::span<const double> point, std::span<double> gradient) const {
    const std::size_t count = class_count_;
    const std::size_t size = weights_.size();
    const bool has_offsets = point.size() > 1;
    const auto matrix = point.subspan(std::min(point.size(), 1 + count));
    const auto matrix_gradient = gradient.last(matrix.size());
    const auto get_scores = [&](std::size_t k) {
      return DenseRow<double>{&scores_[k * size], size};
    };

    values_.resize(count * size);  // the logits, then their exponentials, then the residuals
    std::vector<double> maxima(size, -HUGE_VAL);
    for (std::size_t k = 0; k < count; ++k) {
      double* logits = &values_[k * size];
      std::fill_n(logits, size,
                  has_offsets ? log_priors_[k] + units_[k] * point[1 + k] : point[0] * means_[k]);
      kernels_.add(logits, get_scores(k), point[0]);
      for (std::size_t j = 0; j < count && !matrix.empty(); ++j) {
        kernels_.add(logits, get_scores(j), units_[k] * matrix[k * count + j]);
      }
      for (std::size_t i = 0; i < size; ++i) maxima[i] = std::max(maxima[i], logits[i]);
    }
    double loss = 0;
    kernels_.dots(targets_.data(), 1, {values_.data(), values_.size()}, &loss);
    loss = -loss;
    std::vector<double> totals(size);
    for (std::size_t k = 0; k < count; ++k) {
      double* logits = &values_[k * size];
      for (std::size_t i = 0; i < size; ++i) {
        logits[i] = std::exp(logits[i] - maxima[i]);
        totals[i] += logits[i];
      }
    }
    for (std::size_t i = 0; i < size; ++i) {
      loss += weights_[i] * (maxima[i] + std::log(totals[i]));
      totals[i] = weights_[i] / totals[i];
    }

    gradient[0] = 0;
    for (std::size_t k = 0; k < count; ++k) {
      double* residuals = &values_[k * size];
      for (std::size_t i = 0; i < size; ++i) {
        residuals[i] = residuals[i] * totals[i] - targets_[k * size + i];
      }
      const double residual_sum = std::reduce(residuals, residuals + size);
      double product = 0;
      kernels_.dots(residuals, 1, get_scores(k), &product);
      gradient[0] += product + (has_offsets ? 0 : residual_sum * means_[k]);
      if (has_offsets) gradient[1 + k] = residual_sum * units_[k];
      if (!matrix.empty()) {
        kernels_.dots(scores_.data(), count, {residuals, size}, &matrix_gradient[k * count]);
      }
    }
    const double ridge = 4 / row_count_;
    for (std::size_t index = 0; index < matrix.size(); ++index) {
      const double unit = units_[index / count];
      loss += ridge / 2 * std::pow(unit * matrix[index], 2);
      matrix_gradient[index] = unit * (matrix_gradient[index] + ridge * unit * matrix[index]);
    }
    return loss;
  }

  const LabelledScores& rows_;
  std::size_t class_count_;
  double row_count_;
  const Kernels& kernels_ = get_best_kernels();
  std::vector<double> scores_;
  std::vector<double> targets_;
  mutable std::vector<double> values_;
  std::vector<double> priors_;
  std::vector<double> means_;  ///< of the scores, in units of `deviation_`
  std::vector<double> log_priors_;
  std::vector<double> units_;    ///< of each class's coordinates, which even out the curvature
  std::vector<double> weights_;  ///< which sum to 1
  double smoothing_ = 0;
  double deviation_ = 1;
};

}  // namespace

void LabelledScores::add(std::span<const double> row_scores, std::int32_t label, double weight) {
  if (row_scores.size() == 1) {
    scores.insert(scores.end(), {-row_scores[0] / 2, row_scores[0] / 2});
  } else {
    scores.append_range(row_scores);
  }
  labels.push_back(label);
  weights.push_back(weight);
}

void Calibration::transform(std::span<double> values, bool adds_offsets) const {
  if (!matrix.empty()) {
    std::array<double, max_matrix_classes> inputs{};
    std::ranges::copy(values, inputs.begin());
    for (std::size_t k = 0; k < values.size(); ++k) {
      values[k] = std::inner_product(inputs.data(), inputs.data() + values.size(),
                                     &matrix[k * values.size()], 0.0);
    }
  }
  if (offsets.empty() || !adds_offsets) return;
  if (values.size() == 1) {
    values[0] += offsets[1] - offsets[0];
  } else {
    std::ranges::transform(values, offsets, values.begin(), std::plus{});
  }
}

Calibration fit_calibration(const LabelledScores& rows, CalibrationTerms max_terms) {
  if (rows.labels.empty() ||
      !std::ranges::all_of(rows.scores, [](double score) { return std::abs(score) < 1e150; })) {
    return {};
  }
  const std::size_t class_count = rows.get_class_count();
  if (class_count == 2 || class_count > Calibration::max_matrix_classes) {
    max_terms = std::min(max_terms, CalibrationTerms::offsets);
  }
  const LogLoss loss(rows);
  LogLoss::Fit best = loss.fit(CalibrationTerms::scale, {1});
  std::vector<double> start = best.point;
  for (const auto terms : {CalibrationTerms::offsets, CalibrationTerms::matrix}) {
    if (terms > max_terms || !loss.has_unequal_classes()) break;
    LogLoss::Fit fit = loss.fit(terms, start);
    start = fit.point;
    if (fit.penalized_loss < best.penalized_loss) best = std::move(fit);
  }
  return loss.to_calibration(best.point);
}

}  // namespace rosenblatt
