#include "training/one_vs_rest/held_out_scores.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "model/top_scores.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t top_score_count = 12;
constexpr std::size_t sampled_score_count = 12;
constexpr int max_newton_steps = 30;

// A Gaussian prior keeps the scale finite if no held-out row is wrong, and usable if they are few.
constexpr double prior_scale = 3;
constexpr double prior_precision = 1;
constexpr double min_scale = 0.25;
constexpr double offset_precision = 20;

double compute_sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

}  // namespace

void HeldOutScores::add_row(std::span<const double> scores, std::span<const std::int32_t> labels,
                            double weight) {
  if (scores.size() < label_count_) {
    return add_row(std::array{-scores[0], scores[0]}, labels, weight);
  }
  std::vector<std::int32_t> exact(std::min(top_score_count, scores.size()));
  select_top_scores(scores, exact);
  for (const std::int32_t label : labels) {
    if (!std::ranges::contains(exact, label)) exact.push_back(label);
  }
  std::vector<Entry> entries;
  entries.reserve(exact.size());
  for (const std::int32_t k : exact) {
    entries.push_back({static_cast<float>(scores[k]), 1, k, std::ranges::contains(labels, k)});
  }
  const std::size_t stride = (scores.size() - exact.size()) / sampled_score_count + 1;
  for (std::size_t k = rows_.size() * 7919 % stride; k < scores.size(); k += stride) {
    const auto label = static_cast<std::int32_t>(k);
    if (std::ranges::contains(exact, label)) continue;
    entries.push_back({static_cast<float>(scores[k]), static_cast<float>(stride), label, false});
  }
  rows_.push_back({std::move(entries), weight});
}

double HeldOutScores::compute_mean_weight() const {
  double total = 0;
  for (const Row& row : rows_) total += row.weight;
  return total / static_cast<double>(rows_.size());
}

Assessment HeldOutScores::assess(bool fits_offsets) const {
  Assessment assessment{.scale = prior_scale};
  if (is_multilabel_) assessment.offsets.resize(label_count_);
  if (rows_.empty()) return assessment;
  is_multilabel_ ? fit_sigmoids(assessment, fits_offsets) : fit_softmax(assessment);
  const double total_weight = compute_mean_weight() * static_cast<double>(rows_.size());
  for (const Row& row : rows_) assessment.accuracy += row.entries[0].is_true ? row.weight : 0;
  assessment.accuracy = std::min(assessment.accuracy / total_weight, 1.0);
  assessment.log_loss /= static_cast<double>(rows_.size());
  return assessment;
}

void HeldOutScores::fit_softmax(Assessment& assessment) const {
  const double mean_weight = compute_mean_weight();
  double& scale = assessment.scale;
  for (int iteration = 0; iteration < max_newton_steps; ++iteration) {
    double gradient = prior_precision * (scale - prior_scale);
    double curvature = prior_precision;
    assessment.log_loss = 0;
    for (const Row& row : rows_) {
      std::array<double, 3> moments{};
      double true_gap = 0;
      for (const Entry& entry : row.entries) {
        const double gap = entry.score - row.entries[0].score;
        const double mass = entry.count * std::exp(scale * gap);
        moments = {moments[0] + mass, moments[1] + mass * gap, moments[2] + mass * gap * gap};
        if (entry.is_true) true_gap = gap;
      }
      const double weight = row.weight / mean_weight;
      const double mean = moments[1] / moments[0];
      gradient += weight * (mean - true_gap);
      curvature += weight * std::max(moments[2] / moments[0] - mean * mean, 0.0);
      assessment.log_loss += weight * (std::log(moments[0]) - scale * true_gap);
    }
    const double step = std::clamp(-gradient / curvature, -scale / 3, scale / 2);
    scale += step;
    if (std::abs(step) < 1e-3 * scale || scale < min_scale) return;
  }
}

void HeldOutScores::fit_sigmoids(Assessment& assessment, bool fits_offsets) const {
  const double mean_weight = compute_mean_weight();
  double& scale = assessment.scale;
  double bias = 0;
  // Calls visit(entry, gradient, curvature) with the derivatives of the loss by the logit.
  const auto for_each_derivative = [&](auto visit) {
    for (const Row& row : rows_) {
      for (const Entry& entry : row.entries) {
        const double probability = compute_sigmoid(scale * entry.score + bias);
        const double weight = entry.count * row.weight / mean_weight;
        visit(entry, weight * (probability - (entry.is_true ? 1 : 0)),
              weight * probability * (1 - probability));
      }
    }
  };
  for (int iteration = 0; iteration < max_newton_steps; ++iteration) {
    double scale_gradient = prior_precision * (scale - prior_scale);
    double bias_gradient = prior_precision * bias;
    std::array hessian{prior_precision, 0.0, prior_precision};  // scale, mixed, bias
    for_each_derivative([&](const Entry& entry, double gradient, double curvature) {
      scale_gradient += gradient * entry.score;
      bias_gradient += gradient;
      hessian[0] += curvature * entry.score * entry.score;
      hessian[1] += curvature * entry.score;
      hessian[2] += curvature;
    });
    if (!fits_offsets) hessian[1] = bias_gradient = 0;
    const double determinant = hessian[0] * hessian[2] - hessian[1] * hessian[1];
    const double scale_step =
        (hessian[1] * bias_gradient - hessian[2] * scale_gradient) / determinant;
    const double bias_step =
        (hessian[1] * scale_gradient - hessian[0] * bias_gradient) / determinant;
    const double length = std::max(2 * std::abs(scale_step) / scale, std::abs(bias_step) / 2);
    scale += scale_step / std::max(length, 1.0);
    bias += bias_step / std::max(length, 1.0);
    if (length < 2e-3 || scale < min_scale) break;
  }
  for (const Row& row : rows_) {
    for (const Entry& entry : row.entries) {
      const double margin = (entry.is_true ? 1 : -1) * (scale * entry.score + bias);
      assessment.log_loss += entry.count * row.weight / mean_weight *
                             (std::log1p(std::exp(-std::abs(margin))) - std::min(margin, 0.0));
    }
  }
  if (!fits_offsets) return;

  // Each label takes one regularized Newton step from the shared bias.
  std::vector<double> gradients(label_count_);
  std::vector<double> curvatures(label_count_, offset_precision);
  for_each_derivative([&](const Entry& entry, double gradient, double curvature) {
    gradients[entry.label] += gradient;
    curvatures[entry.label] += curvature;
  });
  for (std::size_t k = 0; k < label_count_; ++k) {
    assessment.offsets[k] = (bias - std::clamp(gradients[k] / curvatures[k], -1.0, 1.0)) / scale;
  }
}

LabelThreshold HeldOutScores::choose_threshold(const Assessment& assessment) const {
  constexpr int bin_count = 100;
  struct Bin {
    double true_weight = 0;
    double weight = 0;
  };
  // By probability: every label, and with the top label of each row moved to the last bin.
  std::array<std::array<Bin, bin_count>, 2> histograms{};
  double true_weight = 0;
  for (const Row& row : rows_) {
    const auto get_score = [&](const Entry& entry) {
      return entry.score + assessment.offsets[entry.label];
    };
    const Entry* top = &*std::ranges::max_element(row.entries, {}, get_score);
    for (const Entry& entry : row.entries) {
      const double probability = compute_sigmoid(assessment.scale * get_score(entry));
      const int index = std::min(static_cast<int>(probability * bin_count), bin_count - 1);
      for (Bin* bin :
           {&histograms[0][index], &histograms[1][&entry == top ? bin_count - 1 : index]}) {
        bin->weight += row.weight * entry.count;
        bin->true_weight += entry.is_true ? row.weight : 0;
      }
      true_weight += entry.is_true ? row.weight : 0;
    }
  }
  if (true_weight == 0) return {};

  LabelThreshold best;
  double best_f1 = 0;
  for (const bool keeps_top_label : {true, false}) {
    std::array<double, bin_count> f1{};
    Bin above;
    for (int index = bin_count - 1; index >= 0; --index) {
      above.weight += histograms[keeps_top_label ? 1 : 0][index].weight;
      above.true_weight += histograms[keeps_top_label ? 1 : 0][index].true_weight;
      f1[index] = 2 * above.true_weight / (above.weight + true_weight);
    }
    // A mean over neighbouring thresholds has less variance. Ties go to the one nearest to 0.5.
    for (int index = 1; index < bin_count; ++index) {
      const int radius = std::min({8, index / 2, bin_count - 1 - index});
      const double mean =
          std::ranges::fold_left(std::span(f1).subspan(index - radius, 2 * radius + 1), 0.0,
                                 std::plus{}) /
              (2 * radius + 1) -
          1e-9 * std::abs(index - bin_count / 2);
      if (mean <= best_f1) continue;
      best_f1 = mean;
      best = {static_cast<double>(index) / bin_count, keeps_top_label};
    }
  }
  return best;
}

}  // namespace rosenblatt
