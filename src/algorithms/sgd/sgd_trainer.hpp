// Applies the update rule with the fastest loop that the row type and the settings allow.
#pragma once

#include "algorithms/sgd/make_trainer.hpp"
#include "algorithms/sgd/register_weights.hpp"
#include "algorithms/sgd/rule.hpp"
#include "algorithms/sgd/speculative_filter.hpp"
#include "data/checks.hpp"
#include "data/short_rows.hpp"
#include "simd/ops.hpp"
#include "training/async_row_prefetcher.hpp"

namespace rosenblatt {

template <class View>
class SgdTrainer final : public Trainer {
  using T = View::Value;
  static constexpr bool sparse = RowOf<View>::sparse;

 public:
  explicit SgdTrainer(const SgdTask<T>& task)
      : context_(task.context), settings_(task.settings), weights_(task.weights), t_(task.t) {
    if (task.quantized_rows == nullptr) return;
    filter_.emplace(*task.quantized_rows);
    record_prefetcher_.emplace(RowBatchView{task.quantized_rows->records, labels_, {}});
  }

  void learn(std::span<const RowId> rows, EpochStatistics& statistics) override {
    if (at_fixed_point_) {
      statistics.rows += rows.size();
      return;
    }
    const bool is_filtered = filter_ && filter_->should_filter(x_.columns * sizeof(T), settings_);
    auto& source = is_filtered ? *record_prefetcher_ : row_prefetcher_;
    source.for_each_batch(rows, context_.should_prefetch_async(rows), [&](const auto& batch) {
      // The filter identifies rows by their index in the caller's matrix.
      settings_.sample_weights = is_filtered ? context_.sample_weights : batch.weights;
      with_ops(target_, [&](auto ops) { learn_batch(ops, batch, is_filtered, statistics); });
    });
    check_rows_finite(rows);
  }

  void end_epoch(EpochStatistics& statistics) override {
    if (!weights_.is_finite()) throw Overflow{};
    if (weights_.average) weights_.average->flush(weights_.raw);
    if (sparse && weights_.tracks_norms) {
      weights_.recompute_norms();  // discards accumulated rounding error
    }
    max_abs_.is_known |= std::exchange(max_abs_.rows_seen, 0) == statistics.rows;
    at_fixed_point_ = settings_.skips_correct_rows && statistics.updates == 0 &&
                      statistics.mistakes == 0 && statistics.loss == 0;
    statistics.estimated = !settings_.exact;
    if (statistics.estimated) statistics.objective_error += bound_rounding_error(statistics);
  }

  void accumulate_weighted_errors(std::span<const RowId> rows, double& total) override {
    const bool inexact = settings_.loss.is_linear;
    run_vectorized(target_, [&]<class Ops>(Ops) {
      for_each_row(x_, context_.batch(rows), [&](auto x, RowId row, auto& prefetcher) {
        const double y = settings_.problem.sign(labels_[row]);
        const auto score = score_row<Ops>(weights_, x, y, settings_, inexact, prefetcher);
        if ((score.value > 0) != (y > 0)) total += context_.sample_weight(row);
      });
    });
    check_rows_finite(rows);
  }

  bool reduce_learning_rate() override { return settings_.schedule.reduce_learning_rate(); }

  [[nodiscard]] WeightSummary get_summary() const override {
    const auto& raw = weights_.raw;
    return {weights_.scale() * std::sqrt(compute_ordered_norms(raw.data(), raw.size()).squares),
            raw.size() - std::ranges::count(raw, 0), weights_.bias};
  }

 private:
  template <class Ops>
  CertifiedScore score_row(auto& weights, auto x, double y, const auto& settings, bool inexact,
                           auto& prefetcher) {
    if (settings.certifies_scores) [[likely]] {
      const auto certified =
          certify_score<Ops>(weights, x, y, settings.loss.threshold, inexact, prefetcher);
      if (certified) [[likely]] {
        return *certified;
      }
    }
    const double exact = weights.compute_exact_score(x, prefetcher);
    if (!std::isfinite(exact)) saw_non_finite_score_ = true;
    return {exact};
  }

  /// A NaN or infinity in a row propagates to its score, so the rows are checked only after one.
  void check_rows_finite(std::span<const RowId> rows) {
    if (!std::exchange(saw_non_finite_score_, false)) return;
    for (const RowId row : rows) check_row_finite(context_.x, row);
  }

  /// Calls body(rule), then copies the rule's counters back.
  template <class Settings, class Weights>
  void with_rule(Weights& weights, EpochStatistics& statistics, auto body) {
    SgdRule<Settings, T, Weights> rule{Settings(settings_), weights, t_, statistics};
    body(rule);
    t_ = rule.t;
    statistics = rule.statistics;
  }

  template <class Ops>
  void score_and_learn(auto& rule, auto x, RowId row, std::int32_t label, auto& prefetcher) {
    const double y = rule.settings.problem.sign(label);
    const bool inexact = rule.settings.inexact_loss;
    rule.learn_row(x, row, y,
                   score_row<Ops>(rule.weights, x, y, rule.settings, inexact, prefetcher));
  }

  template <class Ops>
  void learn_batch(Ops /*ops*/, const RowBatchView& batch, bool is_filtered,
                   EpochStatistics& statistics) {
    [[maybe_unused]] const bool is_plain = PlainSettings::supports(settings_);
    [[maybe_unused]] const bool is_linear = LinearSettings::supports(settings_);
    if constexpr (!sparse) {
      if (is_filtered && is_plain) return learn_filtered<Ops, PlainSettings>(batch, statistics);
      if (is_filtered) return learn_filtered<Ops, SgdSettings>(batch, statistics);
    }
    if constexpr (Ops::is_common) {
      if (is_plain) return learn_unrolled<Ops, PlainSettings>(batch, statistics);
      if (is_linear) return learn_unrolled<Ops, LinearSettings>(batch, statistics);
    }
    learn_rows<Ops, SgdSettings>(std::get<View>(batch.x), batch, statistics);
  }

  template <class Ops, class Settings, class Rows>
  void learn_rows(const Rows& view, const RowBatchView& batch, EpochStatistics& statistics) {
    const auto learn_with = [&](auto& weights) {
      with_rule<Settings>(weights, statistics, [&, labels = batch.labels](auto& rule) {
        for_each_row(view, batch, [&](auto x, RowId row, auto& prefetcher) {
          score_and_learn<Ops>(rule, x, row, labels[row], prefetcher);
        });
      });
    };
    Ops::run([&] {
      if constexpr (Settings::plain && !std::is_same_v<Rows, View>) {
        RegisterWeights<Ops, T, RowOf<Rows>::groups()> registers(weights_, max_abs_,
                                                                 settings_.loss.threshold);
        learn_with(registers);
        registers.store();
        max_abs_.rows_seen += batch.ids.size();
      } else {
        learn_with(weights_);
      }
    });
  }

  template <class Ops, class Settings>
  void learn_unrolled(const RowBatchView& batch, EpochStatistics& statistics) {
    constexpr std::size_t max_groups = Settings::plain ? 16 : 8;  // one instantiation for each
    const auto learn_view = [&](auto view) { learn_rows<Ops, Settings>(view, batch, statistics); };
    const View& x = std::get<View>(batch.x);
    unrolls_short_rows_ ? with_short_rows<max_groups>(x, learn_view) : learn_view(x);
  }

  template <class Ops, class Settings>
  void learn_filtered(const RowBatchView& records, EpochStatistics& statistics) {
    Ops::run([&] {
      with_rule<Settings>(weights_, statistics, [&](auto& rule) {
        filter_->template filter_rows<Ops>(
            x_, records, rule, [&](RowId row, std::int32_t label, auto& prefetcher) {
              score_and_learn<Ops>(rule, get_row_view(x_, row), row, label, prefetcher);
            });
      });
    });
  }

  /// Bounds the objective's error, apart from that of the estimated losses. No term is negative, so
  /// each rounding of a double (in a norm, a shrink or the sum) adds a relative error of at most
  /// epsilon. The penalty is also rounded to T a few times, where it may underflow.
  [[nodiscard]] double bound_rounding_error(const EpochStatistics& statistics) const {
    using Limits = std::numeric_limits<T>;
    const double rounding_count =
        t_ - first_t_ + static_cast<double>(statistics.rows + weights_.raw.size());
    double bound = (statistics.objective + statistics.objective_error) * 4 * (rounding_count + 8) *
                   std::numeric_limits<double>::epsilon();
    if (weights_.tracks_norms) {
      bound += std::abs(statistics.objective - statistics.loss) * 8 * Limits::epsilon() +
               (1 + settings_.alpha) * rounding_count * Limits::min();
    }
    return bound;
  }

  const TrainingContext& context_;
  const View x_ = std::get<View>(context_.x);
  const std::int32_t* labels_ = context_.y.codes.data();
  const std::int64_t target_ = get_best_kernels().target;
  const bool unrolls_short_rows_ = is_enabled(Optimization::register_weights);
  SgdSettings settings_;
  std::optional<SpeculativeFilter> filter_;
  AsyncRowPrefetcher row_prefetcher_{context_.batch()};
  std::optional<AsyncRowPrefetcher> record_prefetcher_;  ///< for `filter_`
  SgdWeights<T>& weights_;
  MaxAbsValue<T> max_abs_;
  double t_;
  const double first_t_ = t_;
  bool at_fixed_point_ = false;  ///< an epoch changed nothing, so no later one can
  bool saw_non_finite_score_ = false;
};

template <class View>
std::unique_ptr<Trainer> make_trainer(const SgdTask<typename View::Value>& task) {
  return std::make_unique<SgdTrainer<View>>(task);
}

}  // namespace rosenblatt
