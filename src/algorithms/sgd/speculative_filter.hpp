// Avoids loading most rows, by proving from their 8-bit copies that they need no update.
#pragma once

#include "algorithms/sgd/settings.hpp"
#include "algorithms/sgd/speculative_scanner.hpp"
#include "training/filter_cost_model.hpp"

namespace rosenblatt {

inline bool is_speculative_filter_profitable(const TrainingContext& context,
                                             const SgdSettings& settings) {
  return is_enabled(Optimization::speculative_filter) && settings.loss.has_threshold &&
         !settings.passive_aggressive &&
         QuantizedRows::is_profitable(
             context.x, context.estimate_pass_count(),
             settings.has_l1_penalty ? 2048 : QuantizedRows::min_row_bytes);
}

class SpeculativeFilter {
 public:
  explicit SpeculativeFilter(const QuantizedRows& rows) : rows_(rows), scanner_(rows) {}

  /// An uncertain row adds a speculated update and branch misses or, unprefetched, a cache miss.
  bool should_filter(std::size_t row_bytes, const SgdSettings& settings) {
    const auto extra =
        settings.has_l1_penalty ? FilterCostModel::cache_miss_cost : row_bytes / 2 + 512;
    return cost_model_.should_filter({rows_.width, row_bytes, extra});
  }

  /// Visits the rows of `x` whose 8-bit copies are `records`, in order: `rule` skips those provably
  /// above the loss's threshold, and learn_row(row, label, prefetcher) receives the others.
  template <class Ops, class T>
  void filter_rows(const DenseView<T>& x, const RowBatchView& records, auto& rule, auto learn_row) {
    std::span<const RowId> ids = records.origins;
    cost_model_.tested_row_count += ids.size();
    while (!ids.empty()) {
      PrefetchQueue prefetch_queue;
      auto scan = scanner_.run<Ops>(x, ids, records, rule, prefetch_queue);
      replay_segments(scan.segments, x, ids, rule, [&] {
        prefetch_queue();
        ++cost_model_.uncertain_row_count;
        learn_row(ids[0], records.labels[records.ids.last(ids.size())[0]], scan.prefetcher);
        ids = ids.subspan(1);
      });
    }
  }

 private:
  /// Consumes at least one of `ids`, and stops when an update invalidates the speculated bounds.
  void replay_segments(std::span<const SpeculativeSegment> segments, const auto& x,
                       std::span<const RowId>& ids, auto& rule, auto learn_uncertain) {
    const double& threshold = rule.settings.loss.threshold;
    double& applied_step = rule.weights.step_sum;
    double speculation_error = 0;  // bounds the distance from the speculated weights
    for (const SpeculativeSegment& segment : segments) {
      applied_step = 0;
      for (std::size_t remaining = segment.skipped_row_count; remaining > 0;) {
        if (applied_step != 0) return;
        const double error = speculation_error * segment.max_norm;
        const double lowest = rule.weights.to_score(segment.min_margin[1] - error);
        const double highest = rule.weights.to_score(error - segment.min_margin[0]);
        if (!(lowest > threshold && -highest > threshold)) return learn_uncertain();
        const std::size_t count = rule.settings.skips_correct_rows ? remaining : 1;
        rule.skip_rows(get_row_view(x, ids[0]), ids[0], count);
        ids = ids.subspan(count);
        remaining -= count;
      }
      if (applied_step != 0 || &segment == &segments.back()) return;
      learn_uncertain();
      if ((applied_step == 0) != (segment.step == 0) || !std::isfinite(applied_step)) return;
      speculation_error =
          (speculation_error + std::abs(applied_step - segment.step) * segment.norm_bound) *
          (1 + rows_.relative_error);
    }
  }

  const QuantizedRows& rows_;
  SpeculativeScanner scanner_;
  FilterCostModel cost_model_;
};

}  // namespace rosenblatt
