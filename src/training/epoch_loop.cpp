#include "training/epoch_loop.hpp"

#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"
#include "training/plateau.hpp"

namespace rosenblatt {

std::optional<Run> EpochLoop::run(Trainer& trainer, RowOrder order) {
  const Options& options = context_.options;
  Plateau plateau(options.tol.value_or(0));
  Run run;
  while (true) {
    const std::size_t number = run.epochs.size() + 1;
    const bool shuffles_async =
        number < max_epochs_ && context_.y.codes.size() >= 100'000 && context_.has_spare_cores();
    const auto rows = select_training_rows(order.next_epoch(shuffles_async));
    EpochStatistics statistics;
    try {
      for_each_block(rows, [&](auto block) { trainer.learn(block, statistics); });
      trainer.end_epoch(statistics);
    } catch (const Overflow&) {
      throw DataError(format_text(
          "Floating-point under-/overflow occurred at epoch #{}: the weights or scores are no "
          "longer finite. Scaling input data with StandardScaler or MinMaxScaler might help. So "
          "might a lower eta0.",
          number));
    }

    const auto count = static_cast<double>(std::max<std::uint64_t>(statistics.rows, 1));
    Epoch& epoch = run.epochs.emplace_back(Epoch{statistics.mistakes,
                                                 statistics.updates,
                                                 statistics.loss / count,
                                                 statistics.objective / count,
                                                 {}});
    run.updates += statistics.updates;
    if (!context_.validation_rows.empty()) {
      epoch.validation_score = compute_validation_score(trainer);
    }

    std::optional<StopReason> stop;
    if (context_.mode == TrainingMode::partial_fit) {
      stop = StopReason::single_pass;
    } else if (trainer.is_convergence_candidate(statistics) &&
               accumulate_weighted_errors(trainer, rows) == 0) {
      stop = StopReason::clean_pass;
    } else if (options.tol) {
      if (epoch.validation_score) {
        plateau.record(-*epoch.validation_score, -*epoch.validation_score);
      } else if (!plateau.record((statistics.objective - statistics.objective_error) / count,
                                 (statistics.objective + statistics.objective_error) / count) &&
                 statistics.estimated) {
        return std::nullopt;
      }
      if (plateau.failure_count >= options.n_iter_no_change) {
        plateau.failure_count = 0;
        if (!trainer.reduce_learning_rate()) {
          stop = epoch.validation_score ? StopReason::validation_plateau : StopReason::loss_plateau;
        }
      }
    }
    if (!stop && number == max_epochs_) stop = StopReason::max_iter;

    report(trainer, run, statistics, stop);
    if (stop) {
      run.stop_reason = *stop;
      return run;
    }
  }
}

void EpochLoop::for_each_block(std::span<const RowId> rows,
                               const std::function<void(std::span<const RowId>)>& process) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds max_block_duration{10};
  while (!rows.empty()) {
    context_.executor.throw_if_cancelled();
    const auto block = rows.first(std::min(block_size_, rows.size()));
    const auto start = Clock::now();
    process(block);
    const auto elapsed = Clock::now() - start;
    if (elapsed > max_block_duration) {
      block_size_ = std::max<std::size_t>(block.size() / 2, 1);
    } else if (elapsed < max_block_duration / 4 && block.size() == block_size_) {
      block_size_ *= 2;
    }
    rows = rows.subspan(block.size());
  }
}

std::span<const RowId> EpochLoop::select_training_rows(std::span<const RowId> indices) {
  if (subset_.empty() && context_.held_out.empty()) return indices;
  selected_.clear();
  selected_.reserve(indices.size());
  for (const RowId index : indices) {
    const RowId row = subset_.empty() ? index : subset_[index];
    if (context_.held_out.empty() || !context_.held_out[row]) selected_.push_back(row);
  }
  return selected_;
}

double EpochLoop::accumulate_weighted_errors(Trainer& trainer, std::span<const RowId> rows) {
  double weight = 0;
  for_each_block(rows, [&](auto block) { trainer.accumulate_weighted_errors(block, weight); });
  return weight;
}

double EpochLoop::compute_validation_score(Trainer& trainer) {
  double total = 0;
  for (const RowId row : context_.validation_rows) total += context_.sample_weight(row);
  return (total - accumulate_weighted_errors(trainer, context_.validation_rows)) / total;
}

void EpochLoop::report(const Trainer& trainer, const Run& run, const EpochStatistics& statistics,
                       std::optional<StopReason> stop_reason) {
  // A second run repeats the epochs of the first, which are reported already.
  if (!context_.arguments.on_epoch || run.epochs.size() <= epochs_reported_) return;
  epochs_reported_ = run.epochs.size();
  context_.report({problem_, context_.problems.size(), run.epochs.size(), max_epochs_,
                   statistics.rows, run.epochs.back(), stop_reason,
                   [&] { return trainer.get_summary(); }});
}

}  // namespace rosenblatt
