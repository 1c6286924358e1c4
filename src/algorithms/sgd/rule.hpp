// The update rule of scikit-learn's Perceptron and SGDClassifier, for one binary problem.
#pragma once

#include <algorithm>
#include <cmath>

#include "algorithms/sgd/certified_score.hpp"
#include "algorithms/sgd/settings.hpp"
#include "algorithms/sgd/weights.hpp"
#include "training/trainer.hpp"

namespace rosenblatt {

/// Constructed for each block of rows, so that the compiler can keep it in registers.
template <class Settings, class T, class Weights = SgdWeights<T>>
struct SgdRule {
  template <class Row>
  void learn_row(Row x, RowId row, double y, CertifiedScore certified) {
    const auto [score, error, is_above_threshold] = certified;
    if (settings.skips_correct_rows && is_above_threshold) return advance_counters(1);
    const auto [loss, slope] = settings.loss(y, score);
    const bool has_weight = !settings.has_zero_weights || settings.sample_weight(row) != 0;
    if (has_weight) record_loss(y * score, loss, error);

    const double rate = settings.get_rate(t);
    double step = 0;
    if (settings.passive_aggressive) {
      const auto size = settings.compute_pa_step(x, loss);
      if (!size) return;
      step = y * *size;
    } else if (slope != 0) {
      step = -rate * slope;
    }
    if (settings.is_weighted && step != 0) step *= settings.template weight<T>(row, y);

    if constexpr (!Settings::plain) {
      const double factor = std::max(0.0, 1 - (1 - settings.l1_ratio) * rate * settings.alpha);
      if (settings.has_l2_penalty) weights.shrink(static_cast<T>(factor));
    }
    if (step != 0) {
      weights.add(x, step);
      weights.bias += step * settings.bias_rate;
      ++statistics.updates;
    }
    if constexpr (!Settings::plain) {
      if (settings.has_l1_penalty) weights.truncate(x, settings.l1_ratio * rate * settings.alpha);
      if (t >= settings.average_from) weights.add_to_average();
    }
    ++t;
  }

  /// For rows with margins above the threshold. `row_count` is 1 unless `skips_correct_rows`.
  void skip_rows(auto x, RowId row, std::size_t row_count) {
    if (settings.skips_correct_rows) return advance_counters(row_count);
    learn_row(x, row, 1, CertifiedScore::above(1, settings.loss.threshold));
  }

  void advance_counters(std::size_t row_count) {
    statistics.rows += row_count;
    t += static_cast<double>(static_cast<std::int64_t>(row_count));
  }

  void record_loss(double margin, double loss, double error) {
    ++statistics.rows;
    if (loss != 0 || !(margin > 0)) {
      statistics.mistakes += margin > 0 ? 0 : 1;
      statistics.loss += loss;
      statistics.objective += loss;
      statistics.objective_error += error;
    }
    if constexpr (!Settings::plain) {
      if (!weights.tracks_norms) return;
      const auto norm = static_cast<T>(std::sqrt(weights.cached_norms.squares));
      const auto absolutes = static_cast<T>(weights.cached_norms.absolutes);
      statistics.objective += settings.alpha * ((1 - settings.l1_ratio) * 0.5 * (norm * norm) +
                                                settings.l1_ratio * absolutes);
    }
  }

  const Settings settings;
  Weights& weights;
  double t;  ///< the step number, from 1
  EpochStatistics statistics;
};

}  // namespace rosenblatt
