// Shuffled rows stall a core on cache misses, so a worker thread copies upcoming chunks of rows
// into contiguous buffers. The trainer never blocks: it reads a chunk that is not ready in place.
#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>

#include "data/row_batch_view.hpp"
#include "runtime/optimizations.hpp"

namespace rosenblatt {

class AsyncRowPrefetcher {
 public:
  /// Whether `x` exceeds the cache and its rows are short enough to be latency-bound. It must also
  /// be much larger than the buffers of all `problem_count` prefetchers.
  static bool is_profitable(const Matrix& x, std::size_t problem_count);

  /// The `ids` of `source` are not used.
  explicit AsyncRowPrefetcher(const RowBatchView& source) : source_(source) {}
  ~AsyncRowPrefetcher();

  /// Calls visit(batch) for consecutive chunks of `ids`, or only once if `is_async` is false.
  void for_each_batch(std::span<const RowId> ids, bool is_async,
                      const std::function<void(const RowBatchView&)>& visit);

 private:
  static constexpr std::size_t slot_count = 12;
  static constexpr std::size_t lookahead_chunks = 3;  ///< trained on while one is copied

  struct Slot {
    void fill(const RowBatchView& source);

    std::size_t number = 0;  ///< of the chunk, set once the copy is complete
    RowBatchView batch;
    Buffer<UninitializedByte> values, indices, offsets;
    std::vector<std::int32_t> labels;
    std::vector<double> weights;
  };

  void start_worker();
  void run_worker();
  void back_off_if_stalled();
  [[nodiscard]] std::span<const RowId> get_chunk(std::size_t number) const;

  const RowBatchView source_;
  const bool is_enabled_ = is_enabled(Optimization::async_prefetch);
  std::size_t chunk_rows_ = 0;
  std::vector<RowId> sequential_ids_;
  std::vector<Slot> slots_;

  // Chunks are numbered from 1 across calls, so a late copy is never mistaken for another chunk.
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::span<const RowId> ids_;
  std::size_t first_chunk_ = 1;         ///< the first chunk of `ids_`
  std::size_t end_chunk_ = 1;           ///< one past the last
  std::size_t current_chunk_ = 0;       ///< being trained on
  std::size_t next_chunk_ = 0;          ///< to be copied next
  std::size_t missed_chunk_count_ = 0;  ///< since the worker last completed a copy
  std::size_t backoff_chunks_ = 0;      ///< to skip after a stall
  std::size_t backoff_end_ = 0;
  bool stop_requested_ = false;
  std::future<void> worker_;
};

}  // namespace rosenblatt
