#include "training/online_trainer_base.hpp"

#include "data/prefetch.hpp"
#include "training/epoch_loop.hpp"

namespace rosenblatt {

void for_each_example(const TrainingContext& context, const RowBatchView& batch, RowBuffer& buffer,
                      const std::function<void(Example&)>& visit) {
  const RowId* origin = batch.origins.data();
  const auto visit_row = [&](auto x, RowId row, auto&) {
    const std::int32_t label = batch.labels[row];
    const double weight = context.class_weights[label] * get_sample_weight(batch.weights, row);
    const RowId id = *origin++;
    if (weight == 0) return;
    Example example{buffer.read(x), label, weight, id};
    visit(example);
  };
  std::visit([&](const auto& view) { for_each_row(view, batch, visit_row); }, batch.x);
}

std::size_t clamp_epoch_count(std::size_t epoch_count, std::size_t row_count,
                              std::size_t feature_count) {
  const bool is_large = row_count >= 200'000 && row_count / (feature_count + 1) >= 2000;
  return std::clamp(epoch_count, is_large ? 2UZ : 5UZ, 1000UZ);
}

void set_online_defaults(Options& options) {
  options.max_iter.reset();
  options.multiclass = Multiclass::joint;
  options.auto_scale = true;
}

std::shared_ptr<TrainerState> OnlineTrainerBase::train(Run& run) {
  const TrainingContext& context = subproblem_.context;
  const std::size_t row_count =
      subproblem_.subset.empty() ? context.y.codes.size() : subproblem_.subset.size();
  const bool is_stream = context.mode == TrainingMode::partial_fit;
  const TrainerState* previous =
      subproblem_.is_resuming() ? context.start.states[subproblem_.index].get() : nullptr;
  const std::size_t first_epoch = previous != nullptr ? previous->epoch_count : 0;
  EpochLoop loop(context, subproblem_.index,
                 options_.max_iter.value_or(choose_epoch_count(row_count)), subproblem_.subset);
  run = loop.run(*this, options_.shuffle && !is_stream
                            ? RowOrder::fresh_shuffles(row_count, subproblem_.seed, first_epoch)
                            : RowOrder::as_given(row_count))
            .value();
  auto state = finish_training();
  state->epoch_count = first_epoch + (is_stream ? 0 : run.epochs.size());
  return state;
}

void RowTrainer::learn(std::span<const RowId> rows, EpochStatistics& statistics) {
  for_each_unscaled(rows, [&](Example& example) {
    if (subproblem_.scaler == nullptr) return learn_row(example, statistics);
    learn_row({scale_row(example.x), example.label, example.weight, example.row}, statistics);
  });
}

void OnlineTrainerBase::accumulate_weighted_errors(std::span<const RowId> rows, double& total) {
  for_each_unscaled(rows, [&](const Example& example) {
    score_as_model(scale_row(example.x));
    if (!is_prediction_correct(problem_, scores_, example.label)) total += example.weight;
  });
}

}  // namespace rosenblatt
