// Software prefetching. Each shuffled row is a cache miss, but the row order is known in advance.
#pragma once

#include <array>
#include <tuple>
#include <utility>

#include "data/row_batch_view.hpp"
#include "simd/row_loops.hpp"

namespace rosenblatt {

/// The prefetch distance: memory latency times bandwidth, plus a safety margin.
constexpr std::size_t bytes_in_flight = 8192;

template <class T>
[[gnu::always_inline]] inline void prefetch(const T* values, std::size_t size) {
  const auto* bytes = reinterpret_cast<const char*>(values);
  // The hardware prefetcher handles the rest of a longer range.
  const std::size_t length = std::min(size * sizeof(T), bytes_in_flight);
  for (std::size_t i = 0; i < length; i += cache_line_bytes) prefetch_line(bytes + i);
  prefetch_line(bytes + length - 1);
}

/// Prefetches one more group of a row per call. Prefetching all of it at once would fill the cache
/// miss queue and stall the work on the current row.
template <class Row>
class IncrementalPrefetcher {
 public:
  explicit IncrementalPrefetcher(Row row) : row_(row) {}

  void operator()() {
    const std::size_t entry = std::min(next_, row_.size);
    prefetch_line(row_.values + entry);
    if constexpr (Row::sparse) prefetch_line(row_.indices + entry);
    next_ += group_size;
  }

  void finish() {
    if constexpr (Row::sparse) {
      // Three calls nearly always suffice, and a constant trip count is never mispredicted.
      for (int call = 0; call < 3; ++call) (*this)();
      while (next_ < std::min(row_.size + group_size, bytes_in_flight / 8)) (*this)();
    } else {
      const std::size_t entry = std::min(next_, row_.size);
      prefetch(row_.values + entry, row_.size - entry);
    }
  }

 private:
  Row row_;
  std::size_t next_ = 0;
};

/// A short row is prefetched in the constructor.
template <class T, std::size_t Groups>
class IncrementalPrefetcher<ShortRow<T, Groups>> {
 public:
  explicit IncrementalPrefetcher(ShortRow<T, Groups> row) {
    for (std::size_t j = 0; j < Groups * group_size; j += cache_line_bytes / sizeof(T)) {
      prefetch_line(row.values + j);
    }
    prefetch_line(row.values + row.size - 1);
  }

  void operator()() {}
  void finish() {}
};

/// A FIFO queue of dense rows; each call prefetches part of the first.
class PrefetchQueue {
 public:
  static constexpr std::size_t capacity = 8;

  [[nodiscard]] bool is_full() const { return size_ == capacity; }

  template <class T>
  void push(DenseRow<T> row) {
    rows_[size_++] = {reinterpret_cast<const char*>(row.values),
                      std::min(row.size * sizeof(T), bytes_in_flight)};
    (*this)();
  }

  void operator()() {
    if (next_ == size_) return;
    auto& [start, length] = rows_[next_];
    const std::size_t chunk_size = std::min(length, 10 * cache_line_bytes);
    prefetch(start, chunk_size);
    start += chunk_size;
    length -= chunk_size;
    if (length == 0) ++next_;
  }

 private:
  std::array<std::pair<const char*, std::size_t>, capacity> rows_;
  std::size_t size_ = 0;
  std::size_t next_ = 0;
};

/// Prefetches the dense rows `ids` in order, one cache line per call.
template <class T>
class StreamPrefetcher {
 public:
  StreamPrefetcher(DenseView<T> x, std::span<const RowId> ids) : x_(x), ids_(ids) {}

  void operator()() {
    if (column_ >= x_.columns) {
      if (ids_.empty()) return;
      row_ = get_row_view(x_, ids_.front()).values;
      ids_ = ids_.subspan(1);
      column_ = 0;
      prefetch_line(row_ + x_.columns - 1);
    }
    prefetch_line(row_ + column_);
    column_ += cache_line_bytes / sizeof(T);
  }

 private:
  DenseView<T> x_;
  std::span<const RowId> ids_;
  const T* row_ = nullptr;
  std::size_t column_ = x_.columns;
};

/// Calls visit(row, id, prefetcher) for each row of `batch`, whose matrix is `x`, with its label
/// and weight prefetched. The visitor may call `prefetcher`, which prefetches a later row.
template <class View, class Visit>
void for_each_row(const View x, const RowBatchView& batch, Visit visit) {
  const auto [ids, labels, weights] = std::tuple(batch.ids, batch.labels, batch.weights);
  constexpr bool sparse = RowOf<View>::sparse;
  // A sparse entry counts as 14 bytes: its cost is mostly the cache miss on its weight.
  const std::size_t bytes =
      count_matrix_entries(x) * (sparse ? 14 : sizeof(typename View::Value)) + 1;
  const std::size_t lookahead =
      std::clamp<std::size_t>(bytes_in_flight * row_count(x) / bytes, 1, sparse ? 20 : 64);

  for (const RowId row : ids.first(std::min(lookahead, ids.size()))) {
    prefetch_line(labels + row);
    IncrementalPrefetcher(get_row_view(x, row)).finish();
  }
  for (std::size_t k = 0; k < ids.size(); ++k) {
    const RowId future_row = ids[std::min(k + lookahead, ids.size() - 1)];
    prefetch_line(labels + future_row);
    if (!weights.empty()) prefetch_line(&weights[future_row]);
    if constexpr (sparse) {
      prefetch_line(&x.offsets[ids[std::min(k + 2 * lookahead, ids.size() - 1)]]);
    }
    IncrementalPrefetcher prefetcher(get_row_view(x, future_row));
    visit(get_row_view(x, ids[k]), ids[k], prefetcher);
    prefetcher.finish();
  }
}

}  // namespace rosenblatt
