// Proves from their 8-bit copies that rows exceed a margin, for trainers that use unscaled rows.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "model/weight_table.hpp"
#include "runtime/optimizations.hpp"
#include "training/filter_cost_model.hpp"
#include "training/quantized_weight_cache.hpp"
#include "training/trainer.hpp"
#include "training/training_context.hpp"

namespace rosenblatt {

/// The quantized rows that the problems of one training call share. They are built on first use.
class QuantizedRowCache {
 public:
  const QuantizedRows& get_or_build(const TrainingContext& context);

 private:
  std::mutex mutex_;
  std::optional<QuantizedRows> rows_;
};

class MarginFilter {
 public:
  /// If `row_cache` is null, `should_filter` is always false.
  MarginFilter(QuantizedRowCache* row_cache, const TrainingContext& context, Problem problem)
      : row_cache_(is_enabled(Optimization::margin_filter) ? row_cache : nullptr),
        context_(context),
        problem_(problem) {}

  /// Whether to filter the next block, given `recent` updates. `extra` is as in FilterCostModel.
  bool should_filter(const EpochStatistics& recent, std::size_t extra);
  /// `weights` has one dense vector. Call this again after each update.
  void set_weights(const WeightTable& weights);
  /// Counts the leading `rows` with nonzero weight and a margin provably above `threshold`.
  std::size_t count_rows_above_margin(std::span<const RowId> rows, double threshold);

 private:
  QuantizedRowCache* row_cache_;
  const TrainingContext& context_;
  Problem problem_;
  const QuantizedRows* quantized_rows_ = nullptr;
  std::unique_ptr<QuantizedWeightCache> weight_cache_;
  double bias_ = 0;
  FilterCostModel cost_model_;
  std::int64_t target_ = 0;
};

}  // namespace rosenblatt
