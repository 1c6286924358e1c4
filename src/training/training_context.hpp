#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "model/problem.hpp"
#include "rosenblatt/train.hpp"
#include "runtime/executor.hpp"
#include "training/async_row_prefetcher.hpp"

namespace rosenblatt {

enum class TrainingMode { fit, resume, partial_fit };

/// One training call, with its inputs checked. All its problems share it.
struct TrainingContext {
  TrainingMode mode;
  const Model& start;  ///< with no runs, in a first call
  const Options& options;
  const Matrix& x;
  const Labels& y;
  std::span<const double> sample_weights;  ///< empty if all are 1
  std::vector<double> class_weights;
  std::vector<Problem> problems;
  std::size_t features;  ///< of the model, which a stream's rows need not fill
  const TrainArguments& arguments;
  Executor& executor;

  /// The caller discards `start`, so states that nothing else shares may be updated in place.
  bool may_reuse_start = false;
  std::vector<RowId> validation_rows{};
  std::vector<bool> held_out{};  ///< marks the validation rows, or is empty
  mutable std::mutex report_mutex{};

  [[nodiscard]] double sample_weight(RowId row) const {
    return get_sample_weight(sample_weights, row);
  }

  [[nodiscard]] double weight(RowId row) const {
    return class_weights[y.codes[row]] * sample_weight(row);
  }

  [[nodiscard]] RowBatchView batch(std::span<const RowId> ids = {}) const {
    return {x, y.codes.data(), sample_weights, ids};
  }

  /// Whether a second thread is currently available for each problem.
  [[nodiscard]] bool has_spare_cores() const {
    return executor.get_thread_count() >= 2 * problems.size() && has_idle_core();
  }

  /// Whether that thread should prefetch these rows.
  [[nodiscard]] bool should_prefetch_async(std::span<const RowId> rows) const {
    return options.shuffle && rows.size() >= 1024 &&
           AsyncRowPrefetcher::is_profitable(x, problems.size()) && has_spare_cores();
  }

  void report(const EpochReport& epoch) const {
    if (!arguments.on_epoch) return;
    const std::scoped_lock lock(report_mutex);
    arguments.on_epoch(epoch);
  }

  void hold_out(std::vector<RowId> rows) {
    validation_rows = std::move(rows);
    std::ranges::sort(validation_rows);
    held_out.resize(y.codes.size());
    for (const RowId row : validation_rows) held_out[row] = true;
  }

  /// The expected number of reads of each row, over all problems.
  [[nodiscard]] std::size_t estimate_pass_count() const {
    const std::int64_t max_epoch_count =
        mode == TrainingMode::partial_fit ? 1 : options.max_iter.value_or(8);
    return problems.size() * std::min<std::int64_t>(max_epoch_count, 8);
  }

  /// Runs task(p) for each problem, in parallel.
  void for_each_problem(const std::function<void(std::size_t)>& task) const {
    const std::size_t expected_epoch_count = mode == TrainingMode::partial_fit ? 1 : 8;
    const std::size_t epoch_cost = count_matrix_entries(x) + 32 * y.codes.size() + features;
    executor.run(problems.size(), problems.size() * expected_epoch_count * epoch_cost, task);
  }
};

}  // namespace rosenblatt
