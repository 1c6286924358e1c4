#include "training/async_row_prefetcher.hpp"

#include "data/prefetch.hpp"
#include "data/random.hpp"
#include "runtime/executor.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t chunk_bytes = 320 << 10;

std::size_t get_row_bytes(const Matrix& x) {
  const auto get_entry_bytes = []<class View>(const View& view) {
    if constexpr (RowOf<View>::sparse) return sizeof view.values[0] + sizeof view.indices[0];
    return sizeof view.values[0];
  };
  return count_matrix_entries(x) * std::visit(get_entry_bytes, x) / row_count(x) +
         sizeof(std::int32_t);
}

template <class T>
std::span<T> resize_as(Buffer<UninitializedByte>& bytes, std::size_t count) {
  bytes.resize(count * sizeof(T));
  return {reinterpret_cast<T*>(bytes.data()), count};
}

}  // namespace

bool AsyncRowPrefetcher::is_profitable(const Matrix& x, std::size_t problem_count) {
  return get_row_bytes(x) * row_count(x) >= problem_count * (24 << 20) && get_row_bytes(x) <= 8192;
}

void AsyncRowPrefetcher::Slot::fill(const RowBatchView& source) {
  const std::size_t rows = source.ids.size();
  labels.resize(rows);
  weights.resize(source.weights.empty() ? 0 : rows);
  const auto copy_rows = [&](const auto& from, auto copy_row) {
    std::size_t k = 0;
    for_each_row(from, source, [&](auto x, RowId row, auto&) {
      copy_row(x, k);
      labels[k] = source.labels[row];
      if (!weights.empty()) weights[k] = source.weights[row];
      ++k;
    });
  };
  const auto copy_matrix = [&]<class View>(const View& from) -> Matrix {
    using T = View::Value;
    if constexpr (RowOf<View>::sparse) {
      using Index = decltype(from.offsets)::value_type;
      const auto starts = resize_as<Index>(offsets, rows + 1);
      starts[0] = 0;
      for (std::size_t k = 0; k < rows; ++k) {
        starts[k + 1] = starts[k] + static_cast<Index>(get_row_view(from, source.ids[k]).size);
      }
      const auto to = resize_as<T>(values, starts[rows]);
      const auto to_indices = resize_as<Index>(indices, starts[rows]);
      copy_rows(from, [&](auto x, std::size_t k) {
        std::copy_n(x.values, x.size, to.data() + starts[k]);
        std::copy_n(x.indices, x.size, to_indices.data() + starts[k]);
      });
      return View{to, to_indices, starts, from.columns};
    } else {
      T* to = resize_as<T>(values, rows * from.columns).data();
      copy_rows(from,
                [&](auto x, std::size_t k) { std::copy_n(x.values, x.size, to + k * x.size); });
      return View{to, rows, from.columns};
    }
  };
  batch.x = std::visit(copy_matrix, source.x);
  batch.labels = labels.data();
  batch.weights = weights;
}

void AsyncRowPrefetcher::start_worker() {
  chunk_rows_ = chunk_bytes / std::max(get_row_bytes(source_.x), cache_line_bytes) + 1;
  sequential_ids_ = make_row_indices(chunk_rows_);
  slots_.resize(slot_count);
  worker_ = std::async(std::launch::async, [this] { run_worker(); });
}

AsyncRowPrefetcher::~AsyncRowPrefetcher() {
  {
    const std::scoped_lock lock(mutex_);
    stop_requested_ = true;
  }
  has_work_.notify_one();
}

std::span<const RowId> AsyncRowPrefetcher::get_chunk(std::size_t number) const {
  const auto remaining = ids_.subspan((number - first_chunk_) * chunk_rows_);
  return remaining.first(std::min(chunk_rows_, remaining.size()));
}

void AsyncRowPrefetcher::run_worker() {
  set_batch_scheduling_policy();
  std::vector<RowId> ids;  // a copy, since the caller's may be freed during `fill`
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [&] {
      next_chunk_ = std::max(next_chunk_, current_chunk_ + lookahead_chunks);
      return stop_requested_ || next_chunk_ < std::min(end_chunk_, current_chunk_ + slot_count);
    });
    if (stop_requested_) return;
    const std::size_t number = next_chunk_++;
    ids.assign_range(get_chunk(number));
    Slot& slot = slots_[number % slot_count];
    lock.unlock();
    slot.fill(source_.with(ids));
    slot.batch.ids = std::span(sequential_ids_).first(ids.size());
    lock.lock();
    slot.number = number;
    missed_chunk_count_ = 0;
    backoff_chunks_ -= backoff_chunks_ / 128;
  }
}

/// Copying is extra work, and a worker that stalls is sharing its core with another thread.
void AsyncRowPrefetcher::back_off_if_stalled() {
  if (current_chunk_ < std::max(first_chunk_ + lookahead_chunks, backoff_end_)) return;
  if (++missed_chunk_count_ < 2 * slot_count) return;
  missed_chunk_count_ = 0;
  backoff_chunks_ = std::clamp<std::size_t>(2 * backoff_chunks_, slot_count, 8192);
  next_chunk_ = backoff_end_ = current_chunk_ + backoff_chunks_;
}

void AsyncRowPrefetcher::for_each_batch(std::span<const RowId> ids, bool is_async,
                                        const std::function<void(const RowBatchView&)>& visit) {
  if (!is_async || !is_enabled_) return visit(source_.with(ids));
  if (!worker_.valid()) start_worker();
  std::unique_lock lock(mutex_);
  ids_ = ids;
  first_chunk_ = end_chunk_;
  end_chunk_ += (ids.size() + chunk_rows_ - 1) / chunk_rows_;
  for (current_chunk_ = first_chunk_; current_chunk_ < end_chunk_; ++current_chunk_) {
    const auto rows = get_chunk(current_chunk_);
    const Slot& slot = slots_[current_chunk_ % slot_count];
    RowBatchView batch = slot.number == current_chunk_ ? slot.batch : source_.with(rows);
    batch.origins = rows;
    back_off_if_stalled();
    // Waking a thread is slow, so it is deferred until half of the slots are free.
    const bool should_wake =
        next_chunk_ < end_chunk_ && next_chunk_ <= current_chunk_ + slot_count / 2;
    lock.unlock();
    if (should_wake) has_work_.notify_one();
    try {
      visit(batch);
    } catch (...) {
      lock.lock();
      current_chunk_ = end_chunk_;
      throw;
    }
    lock.lock();
  }
}

}  // namespace rosenblatt
