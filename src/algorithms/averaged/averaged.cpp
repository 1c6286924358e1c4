// The default algorithm: an averaged perceptron with passive-aggressive steps (Crammer, Dekel,
// Keshet, Shalev-Shwartz and Singer, 2006). A step goes just far enough for a margin of 1, but
// moves the weights no further than `aggressiveness`.
#include "algorithms/averaged/averaged_state.hpp"
#include "training/online_trainer_base.hpp"

namespace rosenblatt {
namespace {

// Rivals this close are tied, so that the rounding of a dense or a sparse sum cannot pick one.
constexpr double tie_tolerance = 1e-9;
constexpr double negligible_loss = 1e-3;

class AveragedTrainer final : public RowTrainer {
  void learn_row(const Example& example, EpochStatistics& statistics) override {
    if (weights_.step_count < first_epoch_.end) record_first_epoch(example);
    total_weight_ += example.weight;
    if (seen_classes_.size() > 1) {
      weights_.current.score(example.x, scores_);
      const MarginResult result =
          compute_margin(problem_, scores_, example.label, tie_tolerance, is_seen_);
      if (const double loss = record_row(statistics, result, 1); loss > tie_tolerance) {
        const double squared_length =
            squared_norm(example.x, kernels_) + (options_.fit_intercept ? 1 : 0);
        const double relative_weight = example.weight * (weights_.step_count + 1) / total_weight_;
        const double max_distance = options_.aggressiveness * relative_weight;
        const double step = squared_length > 0 ? std::min(loss / squared_length,
                                                          max_distance / std::sqrt(squared_length))
                                               : 0;
        // In a joint problem two vectors move, each by half.
        weights_.add(example.x, result, problem_.is_joint() ? step / 2 : step);
        ++statistics.updates;
      }
    }
    ++weights_.step_count;
  }

  /// In a stream, the current model scores the row, and only then learns its scale and label.
  void learn_from_stream(Example& example, EpochStatistics& statistics) {
    const RowView raw = example.x;
    prefetch_row(example.row + 1);
    ++model_.rows_streamed;
    if (is_seen_[example.label] == 0) {
      is_seen_[example.label] = 1;
      seen_classes_.insert(std::ranges::lower_bound(seen_classes_, example.label), example.label);
      if (calibrator_) calibrator_->restart_stream(weights_.step_count, seen_classes_.size());
    } else if (seen_classes_.size() == 1 || score_before_learning(example)) {
      ++model_.streamed_correct;
    }
    if (subproblem_.scaler != nullptr) subproblem_.scaler->update_incrementally(raw);
    example.x = scale_row(raw);
    learn_row(example, statistics);
    if (calibrator_) calibrator_->fit_stream_if_due(weights_.step_count);
  }

  /// Returns whether the model predicts the row's label, among the classes seen so far.
  bool score_before_learning(const Example& example) {
    score_as_model(scale_row(example.x));
    auto scores = std::span(scores_);
    std::int32_t label = example.label;
    if (problem_.is_joint() && seen_classes_.size() < scores_.size()) {
      for (std::size_t i = 0; i < seen_classes_.size(); ++i) scores[i] = scores[seen_classes_[i]];
      scores = scores.first(seen_classes_.size());
      label = static_cast<std::int32_t>(std::ranges::lower_bound(seen_classes_, label) -
                                        seen_classes_.begin());
    }
    if (calibrator_) {
      if (calibrator_->is_recording(weights_.step_count)) {
        calibrator_->record(scores, label, example.weight);
      }
      calibrator_->get_calibration().transform(scores);
    }
    return best_class(scores) == label;
  }

  void record_first_epoch(const Example& example) {
    const double step = weights_.step_count;
    if (step < first_epoch_.window_start) return;
    score_as_model(example.x);
    calibrator_->record(scores_, example.label, example.weight);
    if (step == std::floor((first_epoch_.window_start + first_epoch_.end) / 2)) {
      first_epoch_.weight_norm = weights_.compute_average_norm();
    }
    if (step + 1 == first_epoch_.end) calibrator_->finish_first_epoch(first_epoch_.weight_norm);
  }

 public:
  explicit AveragedTrainer(const SubproblemContext& subproblem) : RowTrainer(subproblem) {
    if (subproblem.is_resuming()) state_->prepare_resume(subproblem);
    if (subproblem.context.mode != TrainingMode::partial_fit) {
      std::ranges::fill(is_seen_, 1);
      if (calibrator_ && weights_.step_count == 0) plan_first_epoch();
    }
    seen_classes_ = state_->list_seen_classes();
  }

  void learn(std::span<const RowId> rows, EpochStatistics& statistics) override {
    if (subproblem_.context.mode != TrainingMode::partial_fit) {
      return RowTrainer::learn(rows, statistics);
    }
    for_each_unscaled(rows, [&](Example& example) { learn_from_stream(example, statistics); });
  }

  [[nodiscard]] bool is_convergence_candidate(const EpochStatistics& statistics) const override {
    return statistics.mistakes == 0 &&
           statistics.loss <= negligible_loss * static_cast<double>(statistics.rows);
  }
  [[nodiscard]] WeightSummary get_summary() const override {
    return weights_.current.get_summary();
  }

 private:
  [[nodiscard]] std::size_t choose_epoch_count(std::size_t row_count) const override {
    return choose_averaged_epoch_count(row_count, subproblem_.context.features);
  }

  std::shared_ptr<TrainerState> finish_training() override {
    if (calibrator_ && subproblem_.context.mode != TrainingMode::partial_fit) calibrate();
    return state_;
  }

  void score_as_model(const RowView& x) override { weights_.score_average(x, scores_, scratch_); }

  void plan_first_epoch() {
    const TrainingContext& context = subproblem_.context;
    std::size_t row_count = 0;
    for (RowId row = 0; row < context.y.codes.size(); ++row) {
      row_count += context.weight(row) != 0 ? 1 : 0;
    }
    if (!Calibrator::may_overfit(row_count, context.features)) return;
    first_epoch_ = {static_cast<double>(row_count - calibrator_->get_window_size(row_count / 3)),
                    static_cast<double>(row_count)};
  }

  void calibrate() {
    const TrainingContext& context = subproblem_.context;
    const auto score = [&](std::span<const RowId> rows, const auto& take_scores) {
      RowBuffer buffer;
      for_each_example(context, context.batch(rows), buffer, [&](const Example& example) {
        score_as_model(scale_row(example.x));
        take_scores(scores_);
      });
    };
    calibrator_->fit({context.y, [&](RowId row) { return context.weight(row); }, score,
                      context.features, weights_.step_count,
                      [&] { return weights_.compute_average_norm(); }});
  }

  /// A sparse row's columns are scattered over a large model, so they are prefetched one row early.
  void prefetch_row(RowId row) const {
    const TrainingContext& context = subproblem_.context;
    if (context.features < 10'000 || row == context.y.codes.size()) return;
    std::visit(
        [&]<class View>(const View& view) {
          if constexpr (RowOf<View>::sparse) {
            const auto x = get_row_view(view, row);
            for (std::size_t k = 0; k < x.size; ++k) {
              if (subproblem_.scaler != nullptr) subproblem_.scaler->prefetch_column(x.column(k));
              weights_.current.prefetch_column(x.column(k));
              weights_.weighted_update_sum.prefetch_column(x.column(k));
            }
          }
        },
        context.x);
  }

  Model& model_ = subproblem_.model;
  std::shared_ptr<AveragedState> state_ = open_averaged_state(subproblem_);
  AveragedWeights& weights_ = state_->weights;
  std::vector<double>& is_seen_ = state_->is_seen;
  double& total_weight_ = state_->total_row_weight;
  std::optional<Calibrator>& calibrator_ = state_->calibrator;
  std::vector<std::int32_t> seen_classes_;
  std::vector<double> scratch_ = scores_;
  /// The steps whose rows are scored for the calibrator before they are learned.
  struct {
    double window_start = 0;
    double end = 0;
    double weight_norm = 0;
  } first_epoch_;
};

}  // namespace

/// Early stopping is the only guard against overfitting, so more epochs need many rows per feature.
std::size_t choose_averaged_epoch_count(std::size_t row_count, std::size_t feature_count) {
  const std::size_t limit = std::max(8 * row_count / (feature_count + 1), 250 / row_count);
  return clamp_epoch_count(std::min(200'000 / row_count, limit), row_count, feature_count);
}

namespace algorithms {
extern constexpr AlgorithmDescriptor averaged{
    .name = "averaged",
    .option_names = "shuffle multiclass auto_scale aggressiveness calibrate",
    .capabilities = {.supports_streams = true,
                     .grows_in_streams = true,
                     .has_calibration = true,
                     .supports_label_lists = true,
                     .has_sparse_weights = true},
    .set_defaults = set_online_defaults,
    .make_default_grid = []() -> Grid {
      return {{"aggressiveness", {0.003, 0.01, 0.05, 0.2, 1.0}}};
    },
    .complexity_rank = 0,
    .train = train_online<AveragedTrainer>,
    .finalize_model = finalize_averaged_model};

/// The same update rule. Its features are chosen in `workflow/auto/`.
extern constexpr AlgorithmDescriptor automatic = [] {
  AlgorithmDescriptor descriptor = averaged;
  descriptor.name = "auto";
  descriptor.complexity_rank = 100;
  return descriptor;
}();
}  // namespace algorithms

}  // namespace rosenblatt
