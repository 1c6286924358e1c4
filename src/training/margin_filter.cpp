#include "training/margin_filter.hpp"

#include "simd/ops.hpp"

namespace rosenblatt {

const QuantizedRows& QuantizedRowCache::get_or_build(const TrainingContext& context) {
  const std::scoped_lock lock(mutex_);
  if (rows_) return *rows_;
  const Execution execution = context.executor.make_nested_execution(context.problems.size());
  Executor executor(execution);
  return rows_.emplace(context.x, executor);
}

bool MarginFilter::should_filter(const EpochStatistics& recent, std::size_t extra) {
  if (row_cache_ == nullptr || recent.rows < 128) return false;
  const std::size_t row_bytes = context_.features * get_value_size(context_.x);
  const FilterCostModel::Costs costs{context_.features, row_bytes, extra};
  // Rows that are only slightly above the margin are uncertain too.
  if (costs.exceed_savings(recent.rows, recent.updates * 3 / 2)) return false;
  if (!cost_model_.should_filter(costs)) return false;
  if (quantized_rows_ == nullptr) {
    quantized_rows_ = &row_cache_->get_or_build(context_);
    weight_cache_ = std::make_unique<QuantizedWeightCache>(*quantized_rows_);
    target_ = get_best_kernels().target;
  }
  return true;
}

void MarginFilter::set_weights(const WeightTable& weights) {
  bias_ = weights.bias[0];
  const auto vector = weights.get_dense_vector(0);
  run_vectorized(target_, [&]<class Ops>(Ops) { weight_cache_->copy<Ops>(vector, true); });
}

std::size_t MarginFilter::count_rows_above_margin(std::span<const RowId> rows, double threshold) {
  const DenseView<float> records = quantized_rows_->records;
  const std::size_t lookahead = bytes_in_flight / sizeof(float) / records.columns + 1;
  std::size_t k = 0;
  run_vectorized(target_, [&]<class Ops>(Ops) {
    for (; k < rows.size(); ++k) {
      if (k + lookahead < rows.size()) {
        prefetch(get_row_view(records, rows[k + lookahead]).values, records.columns);
      }
      const QuantizedRows::Record record(get_row_view(records, rows[k]));
      const double y = problem_.sign(context_.y.codes[rows[k]]);
      const double lower_bound =
          y * weight_cache_->dot<Ops>(record) - weight_cache_->compute_error_bound(record);
      if (!(lower_bound + y * bias_ > threshold) || context_.weight(rows[k]) == 0) break;
    }
  });
  const std::size_t uncertain_row_count = k < rows.size() ? 1 : 0;
  cost_model_.tested_row_count += k + uncertain_row_count;
  cost_model_.uncertain_row_count += uncertain_row_count;
  return k;
}

}  // namespace rosenblatt
