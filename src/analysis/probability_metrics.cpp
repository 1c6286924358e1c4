#include "analysis/probability_metrics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace rosenblatt {

void ProbabilityMetrics::add_to_bin(std::span<Bin> bins, double probability, bool is_true) {
  const auto bin_count = static_cast<double>(bins.size());
  auto index = static_cast<std::size_t>(std::lround(probability * bin_count));
  // The comparison that a threshold makes; truncating the product can round differently.
  if (probability < static_cast<double>(index) / bin_count) --index;
  Bin& bin = bins[std::min(index, bins.size() - 1)];
  bin.probability_sum += probability;
  bin.true_count += is_true ? 1 : 0;
  ++bin.count;
}

void ProbabilityMetrics::add_loss(double probability) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();  // as in scikit-learn
  loss_sum_ -= std::log(std::clamp(probability, epsilon, 1 - epsilon));
  ++loss_count_;
}

void ProbabilityMetrics::add_single_label_row(std::span<const double> probabilities,
                                              std::size_t truth) {
  add_loss(truth < probabilities.size() ? probabilities[truth] : 0);
  const std::size_t best = best_class(probabilities);
  add_to_bin(confidence_, probabilities[best], best == truth);
  const std::size_t calibrated = probabilities.size() == 2 ? 1 : best;
  add_to_bin(calibration_, probabilities[calibrated], calibrated == truth);
}

void ProbabilityMetrics::add_multilabel_row(std::span<const double> probabilities,
                                            std::span<const std::int32_t> truth) {
  auto next_true = truth.begin();
  for (std::int32_t k = 0; k < std::ssize(probabilities); ++k) {
    const bool is_true = next_true != truth.end() && *next_true == k;
    if (is_true) ++next_true;
    add_loss(is_true ? probabilities[k] : 1 - probabilities[k]);
    add_to_bin(calibration_, probabilities[k], is_true);
  }
}

void ProbabilityMetrics::compute_metrics(Metrics& metrics) const {
  if (loss_count_ == 0) return;
  metrics.log_loss = loss_sum_ / loss_count_;
  for (const auto& [probability_sum, true_count, count] : calibration_) {
    if (count == 0) continue;
    metrics.calibration.emplace_back(probability_sum / count, true_count / count,
                                     static_cast<std::uint64_t>(count));
  }
  Bin covered;
  for (std::size_t i = confidence_.size(); i-- > 0;) {
    covered.true_count += confidence_[i].true_count;
    covered.count += confidence_[i].count;
    if (covered.count == 0) continue;
    metrics.coverage_curve.emplace_back(
        static_cast<double>(i) / static_cast<double>(confidence_.size()),
        covered.count / static_cast<double>(metrics.rows), covered.true_count / covered.count);
  }
  std::ranges::reverse(metrics.coverage_curve);
}

}  // namespace rosenblatt
