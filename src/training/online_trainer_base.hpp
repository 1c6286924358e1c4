// The base of trainers that receive each row as an Example, whatever the type of the matrix.
#pragma once

#include <memory>

#include "model/stored_rows.hpp"
#include "training/algorithm_descriptor.hpp"
#include "training/margin_result.hpp"
#include "training/subproblems.hpp"
#include "training/trainer.hpp"

namespace rosenblatt {

struct Example {
  RowView x;
  std::int32_t label;
  double weight;  ///< class weight times sample weight; rows of weight 0 are skipped
  RowId row;
};

/// Visits the rows that have weight, unscaled.
void for_each_example(const TrainingContext& context, const RowBatchView& batch, RowBuffer& buffer,
                      const std::function<void(Example&)>& visit);

/// Limits a number of epochs to [5, 1000], or [2, 1000] if there are very many rows per feature.
std::size_t clamp_epoch_count(std::size_t epoch_count, std::size_t row_count,
                              std::size_t feature_count);

/// Shared by several algorithms: joint, scaled, and with a number of epochs that suits the data.
void set_online_defaults(Options& options);

class OnlineTrainerBase : public Trainer {
 public:
  explicit OnlineTrainerBase(const SubproblemContext& subproblem)
      : subproblem_(subproblem),
        options_(subproblem.context.options),
        problem_(subproblem.problem()),
        scores_(problem_.vectors) {}

  void end_epoch(EpochStatistics& statistics) override { statistics.objective = statistics.loss; }
  void accumulate_weighted_errors(std::span<const RowId> rows, double& total) override;

  /// Runs the epoch loop, and returns the final state.
  std::shared_ptr<TrainerState> train(Run& run);

 protected:
  /// Used if `max_iter` is unset. Averages need many steps to converge, so small data gets more.
  [[nodiscard]] virtual std::size_t choose_epoch_count(std::size_t row_count) const {
    return clamp_epoch_count(20'000 / row_count, row_count, subproblem_.context.features);
  }
  virtual std::shared_ptr<TrainerState> finish_training() = 0;
  /// Fills `scores_` as the finished model would.
  virtual void score_as_model(const RowView& x) = 0;

  void for_each_unscaled(std::span<const RowId> rows, const std::function<void(Example&)>& visit) {
    const bool prefetches_async = subproblem_.context.mode != TrainingMode::partial_fit &&
                                  subproblem_.context.should_prefetch_async(rows);
    prefetcher_.for_each_batch(rows, prefetches_async, [&](const RowBatchView& batch) {
      for_each_example(subproblem_.context, batch, raw_buffer_, visit);
    });
  }
  RowView scale_row(const RowView& x) { return scale_row(x, scaled_buffer_); }
  RowView scale_row(const RowView& x, RowBuffer& buffer) const {
    return subproblem_.scaler != nullptr ? subproblem_.scaler->apply(x, buffer) : x;
  }

  /// Counts a row whose margin should pass `required_margin`, and returns its loss.
  static double record_row(EpochStatistics& statistics, const MarginResult& result,
                           double required_margin = 0) {
    const double loss = std::max(required_margin - result.margin, 0.0);
    ++statistics.rows;
    statistics.mistakes += result.margin > 0 ? 0 : 1;
    statistics.loss += loss;
    return loss;
  }

  SubproblemContext subproblem_;
  const Options& options_;
  Problem problem_;
  std::vector<double> scores_;
  const Kernels& kernels_ = get_best_kernels();
  Execution execution_ =
      subproblem_.context.executor.make_nested_execution(subproblem_.context.problems.size());
  Executor executor_{execution_};  ///< with this problem's part of the threads

 private:
  AsyncRowPrefetcher prefetcher_{subproblem_.context.batch()};
  RowBuffer raw_buffer_;
  RowBuffer scaled_buffer_;
};

/// A trainer that takes one row at a time.
class RowTrainer : public OnlineTrainerBase {
 public:
  using OnlineTrainerBase::OnlineTrainerBase;
  void learn(std::span<const RowId> rows, EpochStatistics& statistics) override;

 protected:
  /// The update rule.
  virtual void learn_row(const Example& example, EpochStatistics& statistics) = 0;
};

/// An `AlgorithmDescriptor::train` that runs a T on each subproblem.
template <std::derived_from<OnlineTrainerBase> T>
void train_online(TrainingContext& context, Model& model) {
  Subproblems(context, model).train([](const SubproblemContext& subproblem, Run& run) {
    return T(subproblem).train(run);
  });
}

}  // namespace rosenblatt
