// The textbook perceptron (Rosenblatt, 1958), with schedules, mini-batches and a pocket.
#include <bit>
#include "data/random.hpp"

#include "training/online_trainer_base.hpp"
#include "training/schedule.hpp"

namespace rosenblatt {
namespace {

struct ClassicState final : TrainerState {
  explicit ClassicState(const SubproblemContext& subproblem)
      : weights(subproblem.make_zero_weights()),
        counters{.base_rate = subproblem.context.options.eta0} {}

  ClassicState(const StateDict& arrays, const Model& model) : weights(arrays, "current", model) {
    if (arrays.contains("pocket.bias")) pocket.emplace(arrays, "pocket", model);
    const auto values = get_state_array(arrays, "counters", 6);
    counters = {values[0], values[1], values[2], values[3], values[4], values[5]};
  }

  void export_arrays(StateDict& arrays) const override {
    weights.export_arrays(arrays, "current");
    if (pocket) pocket->export_arrays(arrays, "pocket");
    arrays["counters"].assign_range(std::bit_cast<std::array<double, 6>>(counters));
  }

  void append_weights(Model& model) const override {
    (pocket ? *pocket : weights).append_to(model);
  }

  WeightTable weights;
  std::optional<WeightTable> pocket;
  struct Counters {
    double step_count = 0;
    double streak = 0;  ///< of rows with no mistake
    double longest_streak = 0;
    double min_mistake_count = std::numeric_limits<double>::max();
    double stale_epoch_count = 0;
    double base_rate = 0;
  } counters;
};

class ClassicTrainer final : public RowTrainer {
  void learn_row(const Example& example, EpochStatistics& statistics) override {
    weights_.score_with_exact_sign(example.x, scores_);
    const MarginResult result = compute_margin(problem_, scores_, example.label);
    record_row(statistics, result);
    ++counters_.step_count;
    if (result.margin > 0) {
      ++counters_.streak;
    } else if (options_.batch_size == 1) {
      const double step = schedule_.get_rate(counters_.step_count) * example.weight;
      apply_update(statistics, example.row, [&] { add(example.x, result, step); });
    } else {
      mistakes_in_batch_.push_back({example.row, result, example.weight});
    }
    if (++rows_in_batch_ == options_.batch_size) end_batch(statistics);
  }

  /// Takes the mean step of the batch's rows, all of which were scored by the same weights.
  void end_batch(EpochStatistics& statistics) {
    if (!mistakes_in_batch_.empty()) {
      const double rate =
          schedule_.get_rate(counters_.step_count) / static_cast<double>(rows_in_batch_);
      apply_update(statistics, mistakes_in_batch_.back().row, [&] {
        for (const auto& [row, result, weight] : mistakes_in_batch_) {
          add(read_scaled_row(row), result, rate * weight);
        }
      });
      mistakes_in_batch_.clear();
    }
    rows_in_batch_ = 0;
  }

  void add(const RowView& x, const MarginResult& result, double step) {
    result.apply(step, [&](std::size_t v, double signed_step) { weights_.add(x, v, signed_step); });
  }

  void apply_update(EpochStatistics& statistics, RowId row, auto change_weights) {
    if (options_.pocket && counters_.streak > counters_.longest_streak) {
      counters_.longest_streak = counters_.streak;
      update_pocket();
    }
    change_weights();
    counters_.streak = 0;
    ++statistics.updates;
    if (const auto& observer = subproblem_.context.arguments.on_update) {
      const std::scoped_lock lock(subproblem_.context.report_mutex);
      observer(row, weights_.flatten(), weights_.bias);
    }
  }

  /// The pocket algorithm with ratchet (Gallant, 1990): weights with a longer streak than all
  /// before them, or that end an epoch, are kept if they make the fewest errors on all the rows.
  void update_pocket() {
    const double errors = compute_weighted_errors(weights_);
    if (errors < pocket_errors_ || errors == 0) {
      pocket_ = weights_;
      pocket_errors_ = errors;
    }
  }

  /// It has its own buffers, since it runs in the middle of a row.
  double compute_weighted_errors(const WeightTable& weights) {
    RowBuffer raw;
    std::vector<double> scores(scores_.size());
    double errors = 0;
    std::size_t visited_count = 0;
    for_each_example(subproblem_.context, subproblem_.context.batch(all_rows_), raw,
                     [&](const Example& example) {
                       if (++visited_count % 1024 == 0) {
                         subproblem_.context.executor.throw_if_cancelled();
                       }
                       weights.score_with_exact_sign(scale_row(example.x, scaled_buffer_), scores);
                       if (!is_prediction_correct(problem_, scores, example.label)) {
                         errors += example.weight;
                       }
                     });
    return errors;
  }

  RowView read_scaled_row(RowId row) {
    return scale_row(raw_buffer_.read(subproblem_.context.x, row), scaled_buffer_);
  }

 public:
  explicit ClassicTrainer(const SubproblemContext& subproblem)
      : RowTrainer(subproblem), schedule_(options_) {
    if (!subproblem.is_resuming()) {
      initialize_weights();
    } else if (subproblem.has_new_data) {
      counters_ = {};
    } else if (options_.eta0 == subproblem.context.start.options.eta0) {
      schedule_.base_rate = counters_.base_rate;
    }
    weights_.set_layout(subproblem.get_layout());
    if (!options_.pocket) {
      pocket_.reset();
      return;
    }
    if (pocket_) pocket_->set_layout(subproblem.get_layout());
    all_rows_.assign(subproblem.subset.begin(), subproblem.subset.end());
    if (all_rows_.empty()) all_rows_ = make_row_indices(subproblem.context.y.codes.size());
    if (pocket_) pocket_errors_ = compute_weighted_errors(*pocket_);
  }

  void learn(std::span<const RowId> rows, EpochStatistics& statistics) override {
    filter_.should_filter(recent_statistics_, FilterCostModel::cache_miss_cost)
        ? learn_filtered(rows, statistics)
        : RowTrainer::learn(rows, statistics);
    recent_statistics_ = statistics;
  }

  void end_epoch(EpochStatistics& statistics) override {
    end_batch(statistics);
    if (options_.pocket) update_pocket();
    const auto mistakes = static_cast<double>(statistics.mistakes);
    counters_.stale_epoch_count =
        mistakes < counters_.min_mistake_count ? 0 : counters_.stale_epoch_count + 1;
    counters_.min_mistake_count = std::min(counters_.min_mistake_count, mistakes);
    if (counters_.stale_epoch_count >= static_cast<double>(options_.n_iter_no_change) &&
        schedule_.reduce_learning_rate()) {
      counters_.stale_epoch_count = 0;
    }
    RowTrainer::end_epoch(statistics);
  }

  [[nodiscard]] bool is_convergence_candidate(const EpochStatistics& statistics) const override {
    return statistics.mistakes == 0;
  }
  [[nodiscard]] WeightSummary get_summary() const override { return weights_.get_summary(); }

 private:
  std::shared_ptr<TrainerState> finish_training() override {
    counters_.base_rate = schedule_.base_rate;
    return state_;
  }

  void learn_filtered(std::span<const RowId> rows, EpochStatistics& statistics) {
    filter_.set_weights(weights_);
    while (!rows.empty()) {
      const std::size_t skipped_count = filter_.count_rows_above_margin(rows, 0);
      statistics.rows += skipped_count;
      counters_.step_count += static_cast<double>(skipped_count);
      counters_.streak += static_cast<double>(skipped_count);
      if (skipped_count == rows.size()) return;
      const std::uint64_t updates = statistics.updates;
      RowTrainer::learn(rows.subspan(skipped_count, 1), statistics);
      if (statistics.updates != updates) filter_.set_weights(weights_);
      rows = rows.subspan(skipped_count + 1);
    }
  }

  void score_as_model(const RowView& x) override { weights_.score_with_exact_sign(x, scores_); }

  void initialize_weights() {
    const std::size_t features = subproblem_.context.features;
    const auto coef = subproblem_.context.arguments.initial_coef;
    const auto intercept = subproblem_.context.arguments.initial_intercept;
    if (subproblem_.scaler != nullptr && !(coef.empty() && intercept.empty())) {
      throw OptionError("initial weights need auto_scale to be off");
    }
    std::optional<Random> random;
    if (options_.init == Init::random) random.emplace(subproblem_.seed + subproblem_.index);
    for (std::size_t v = 0; v < problem_.vectors; ++v) {
      if (random) {
        std::vector<double> samples(features);
        for (double& sample : samples) sample = random->normal();
        weights_.set(v, samples);
        if (options_.fit_intercept) weights_.bias[v] = random->normal();
      }
      const std::size_t row = subproblem_.index + v;
      if (!coef.empty()) weights_.set(v, coef.subspan(row * features, features));
      if (!intercept.empty()) weights_.bias[v] = intercept[row];
    }
  }

  struct Mistake {
    RowId row;
    MarginResult result;
    double weight;
  };

  std::shared_ptr<ClassicState> state_ = subproblem_.open_state<ClassicState>();
  WeightTable& weights_ = state_->weights;
  std::optional<WeightTable>& pocket_ = state_->pocket;
  ClassicState::Counters& counters_ = state_->counters;

  // The filter needs a single vector for unscaled rows, updated after each mistake.
  bool may_filter_ = !options_.auto_scale && options_.batch_size == 1 && !problem_.is_joint();
  MarginFilter filter_{may_filter_ ? subproblem_.quantized_rows : nullptr, subproblem_.context,
                       problem_};
  EpochStatistics recent_statistics_;  ///< of this epoch or, at its start, of the previous one
  Schedule schedule_;

  std::int64_t rows_in_batch_ = 0;
  std::vector<Mistake> mistakes_in_batch_;
  RowBuffer raw_buffer_;
  RowBuffer scaled_buffer_;

  double pocket_errors_ = std::numeric_limits<double>::infinity();
  std::vector<RowId> all_rows_;
};

}  // namespace

namespace algorithms {
extern constexpr AlgorithmDescriptor classic{
    .name = "classic",
    .option_names =
        "shuffle multiclass auto_scale eta0 learning_rate power_t n_iter_no_change init batch_size "
        "pocket",
    .capabilities = {.accepts_initial_weights = true},
    .set_defaults = [](Options& options) { options.shuffle = false; },
    .validate_options =
        [](const Options& options) {
          using enum LearningRate;
          if (std::ranges::contains(std::array{constant, invscaling, adaptive},
                                    options.learning_rate)) {
            return;
          }
          throw OptionError("learning_rate must be constant, invscaling or adaptive for classic");
        },
    .has_stopping_criterion = [](const Options& options) { return !options.pocket; },
    .max_comparison_rows = 0,
    .complexity_rank = 5,
    .train = train_online<ClassicTrainer>,
    .finalize_model = collect_linear_weights};
}  // namespace algorithms

}  // namespace rosenblatt
