// Speculatively applies the next few updates to the rows' 8-bit copies, to identify the rows that
// will be needed early enough to prefetch them.
#pragma once

#include <array>
#include <limits>

#include "data/prefetch.hpp"
#include "data/row_batch_view.hpp"
#include "training/quantized_weight_cache.hpp"

namespace rosenblatt {

/// Rows that are predicted to need no update, followed by one that may. The bounds hold for weights
/// that have received exactly the speculated updates.
struct SpeculativeSegment {
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  std::size_t skipped_row_count = 0;
  std::array<double, 2> min_margin{infinity,
                                   infinity};  ///< of y * dot, for negative and positive rows
  double max_norm = 0;                         ///< of the skipped rows
  double norm_bound = 0;                       ///< of the row that follows them
  double step = 0;                             ///< its speculated multiple in the raw weights
};

class SpeculativeScanner {
 public:
  explicit SpeculativeScanner(const QuantizedRows& rows) : weight_cache_(rows) {}

  struct ScanResult {
    std::span<const SpeculativeSegment> segments;
    StreamPrefetcher<float> prefetcher;  ///< for the records that are not yet prefetched
  };

  /// Scans a prefix of `ids`, whose 8-bit copies are `records`, starting from the state of `rule`.
  /// The last segment has only skipped rows.
  template <class Ops, class T>
  ScanResult run(const DenseView<T>& x, std::span<const RowId> ids, const RowBatchView& records,
                 const auto& rule, PrefetchQueue& prefetch_queue) {
    const auto& [settings, weights, t, statistics] = rule;
    // Each update requantizes the weights, which takes several rows to amortize.
    weight_cache_.copy<Ops, T>(weights.raw, scanned_row_count_ >= 7 * PrefetchQueue::capacity);
    double bias = weights.bias;
    const double scale = weights.scale();
    const double inverse_scale = 1 / scale;
    const double rate = settings.get_rate(t);

    const auto quantized = std::get<DenseView<float>>(records.x);
    const auto record_indices = records.ids.last(ids.size());
    const std::size_t lookahead = bytes_in_flight / sizeof(float) / quantized.columns + 1;
    // The L1 penalty changes the weights at every row, which is not speculated.
    const std::size_t max_count =
        std::min<std::size_t>(ids.size(), settings.has_l1_penalty ? 1 : 128);
    SpeculativeSegment* segment = &(segments_[0] = {});
    std::size_t k = 0;
    for (; k < max_count && !prefetch_queue.is_full(); ++k) {
      if (k + lookahead < record_indices.size()) {
        prefetch(get_row_view(quantized, record_indices[k + lookahead]).values, quantized.columns);
        prefetch_line(records.labels + record_indices[k + lookahead]);
      }
      prefetch_queue();
      const bool positive = records.labels[record_indices[k]] == settings.problem.positive;
      const double y = to_sign(positive);
      const QuantizedRows::Record record(get_row_view(quantized, record_indices[k]));
      const double dot = weight_cache_.dot<Ops>(record);
      const double lower_bound = y * dot - weight_cache_.compute_error_bound(record);
      if (lower_bound > (settings.loss.threshold - y * bias) * inverse_scale) {
        ++segment->skipped_row_count;
        segment->min_margin[positive] = std::min(segment->min_margin[positive], lower_bound);
        segment->max_norm = std::max(segment->max_norm, record.norm_bound);
        continue;
      }

      const RowId row = ids[k];
      prefetch_queue.push(get_row_view(x, row));
      if (const double slope = settings.loss(y, dot * scale + bias).slope; slope != 0) {
        const double step =
            -rate * slope * (settings.is_weighted ? settings.template weight<T>(row, y) : 1);
        bias += step * settings.bias_rate;
        segment->step = step * inverse_scale;
        segment->norm_bound = record.norm_bound;
        weight_cache_.add<Ops>(record, segment->step);
      }
      *++segment = {};
    }
    scanned_row_count_ = k;
    return {{segments_.data(), segment + 1},
            {quantized, record_indices.subspan(std::min(k + lookahead, record_indices.size()))}};
  }

 private:
  QuantizedWeightCache weight_cache_;
  std::size_t scanned_row_count_ = 0;  ///< by the last scan
  std::array<SpeculativeSegment, PrefetchQueue::capacity + 1> segments_;
};

}  // namespace rosenblatt
