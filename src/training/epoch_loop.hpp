// The one epoch loop. It owns the order of the rows, stopping, history and cancellation; a Trainer
// owns the weights.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "training/row_order.hpp"
#include "training/trainer.hpp"
#include "training/training_context.hpp"

namespace rosenblatt {

class EpochLoop {
 public:
  /// `subset` lists the problem's rows, and is empty if it has them all.
  EpochLoop(const TrainingContext& context, std::size_t problem, std::size_t max_epochs,
            std::span<const RowId> subset = {})
      : context_(context), problem_(problem), max_epochs_(max_epochs), subset_(subset) {}

  /// Trains until there is a reason to stop. Returns nothing if the trainer's `objective_error`
  /// makes that uncertain: then run again, with a new trainer that makes no estimates.
  std::optional<Run> run(Trainer& trainer, RowOrder order);

  void set_max_epochs(std::size_t max_epochs) { max_epochs_ = max_epochs; }

 private:
  /// Calls work(block) over `rows`, in blocks short enough to notice a cancellation between them.
  void for_each_block(std::span<const RowId> rows,
                      const std::function<void(std::span<const RowId>)>& process);
  std::span<const RowId> select_training_rows(std::span<const RowId> indices);
  double accumulate_weighted_errors(Trainer& trainer, std::span<const RowId> rows);
  double compute_validation_score(Trainer& trainer);
  void report(const Trainer& trainer, const Run& run, const EpochStatistics& statistics,
              std::optional<StopReason> stop_reason);

  const TrainingContext& context_;
  std::size_t problem_;
  std::size_t max_epochs_;
  std::span<const RowId> subset_;
  std::vector<RowId> selected_;
  std::size_t block_size_ = 64;
  std::size_t epochs_reported_ = 0;
};

}  // namespace rosenblatt
