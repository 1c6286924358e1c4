#include "algorithms/auto/candidates.hpp"

#include <cmath>
#include <numeric>
#include <ranges>

#include "algorithms/auto/blend.hpp"
#include "algorithms/auto/fern_search.hpp"
#include "algorithms/auto/random_features.hpp"

namespace rosenblatt {
namespace {

enum CandidateIndex : std::size_t { plain, bins, shallow, deep, searched, candidate_count };

struct CandidateSettings {
  const char* name;
  float rate;         ///< on up to `max_full_rate_rows`
  float plain_share;  ///< of a step
  double min_share;   ///< of the blend, below which it does not repay its cost on all the rows
};

constexpr std::array<CandidateSettings, candidate_count> candidate_settings{{
    {"plain columns", 0.2F, 1, 0.1},
    {"bins", 0.2F, 0.4F, 0.1},
    {"random conjunctions of 3", 0.3F, 0.3F, 0.3},
    {"random conjunctions of 6", 0.8F, 0.1F, 0.3},
    {"fitted conjunctions", 0.45F, 0.1F, 0},
}};

constexpr double max_full_rate_rows = 32'000;
/// With more rows, the candidates are compared on a sample.
constexpr std::size_t max_unsampled_rows = 8000;

class CandidateTrainer {
 public:
  CandidateTrainer(const TiledRows& rows, const Options& options, Executor& executor)
      : rows_(rows), options_(options), executor_(executor) {
    results_.candidates.resize(candidate_count);
  }

  CandidateResults run() && {
    // The slowest start first.
    executor_.run(candidate_count, get_cost(sample_), [&](std::size_t task) {
      const std::size_t index = candidate_count - 1 - task;
      std::mt19937 random(options_.seed + index);
      const std::uint32_t shuffle_seed = random();
      results_.candidates[index].perceptron =
          std::make_unique<FoldPerceptron>(rows_, make_features(index, random), shuffle_seed);
      train_candidate(index, sample_);
      if (index == plain && plain_blend_.accuracy > 0.85) try_aggressive_plain(random());
    });
    blend_candidates();
    if (!results_.prefers_plain && sample_.begin > 0) train_on_all_rows();
    for (auto& [report, perceptron, factor] : results_.candidates) {
      report.share = results_.prefers_plain ? 0 : get_share(factor);
    }
    if (results_.prefers_plain) results_.candidates[plain].report.share = 1;
    results_.validation_row_count = sample_.size();
    return std::move(results_);
  }

 private:
  [[nodiscard]] std::size_t get_cost(RowRange range) const {
    return 20'000 * range.size() * rows_.get_vector_count();
  }

  [[nodiscard]] double get_share(double factor) const {
    double total = 1e-300;
    for (const TrainedCandidate& candidate : results_.candidates) total += candidate.factor;
    return factor / total;
  }

  [[nodiscard]] FeatureSet make_features(std::size_t index, std::mt19937& random) const {
    FeatureSet set{.plain_share = candidate_settings[index].plain_share};
    if (index == bins) set.bins = make_coarse_bins(rows_, relevance_, 1 - set.plain_share);
    if (index == plain || index == bins) return set;
    set.fern_share = 1 - set.plain_share;
    auto source_weights =
        compute_source_weights(rows_, relevance_, index != deep, index == searched ? 0.3 : 0.05);
    if (index == searched) {
      const double count =
          std::clamp(0.4 * std::sqrt(static_cast<double>(row_count_)), 64.0, 128.0);
      const FernSearchSettings settings{
          search_row_count_, static_cast<std::size_t>(rows_.class_count > 2 ? 1.5 * count : count),
          std::max(1024UZ, search_row_count_ / 3)};
      set.ferns = search_ferns(rows_, std::move(source_weights), settings, random, executor_);
    } else {
      set.ferns = draw_ferns(rows_, WeightedSampler(std::move(source_weights)),
                             index == deep ? 160 : 64, index == deep ? max_fern_depth : 3, random);
    }
    return set;
  }

  void train_candidate(std::size_t index, RowRange range) {
    const auto row_count = static_cast<double>(range.size());
    auto epoch_count = static_cast<std::size_t>(std::clamp(400 / std::sqrt(row_count), 2.0, 8.0));
    const bool is_aggressive = index == plain && is_plain_aggressive_;
    if (index == plain) epoch_count *= is_aggressive && range.size() == sample_.size() ? 5 : 2;
    if (options_.max_iter) epoch_count = *options_.max_iter;
    // With more rows, smaller steps leave less noise in the average.
    const double rate = (is_aggressive ? 1 : candidate_settings[index].rate) *
                        std::min(std::sqrt(std::sqrt(max_full_rate_rows / row_count)), 1.0) *
                        options_.aggressiveness / Options(options_.algorithm).aggressiveness;
    TrainedCandidate& candidate = results_.candidates[index];
    candidate.perceptron->train(range, epoch_count, static_cast<float>(rate), executor_);

    scores_[index] = candidate.perceptron->score_held_out(sample_);
    const ScoreView scores = index == searched ? get_unsearched(scores_[index]) : scores_[index];
    Blend alone = fit_blend(rows_, index == searched ? unsearched_ : sample_, {&scores, 1});
    candidate.report = {candidate_settings[index].name, alone.accuracy, alone.log_loss};
    if (index == plain) plain_blend_ = std::move(alone);
  }

  /// Nearly separable classes need less regularisation: longer steps, and more of them. Otherwise
  /// the other candidates would win merely by having learned more.
  void try_aggressive_plain(std::uint32_t seed) {
    TrainedCandidate& candidate = results_.candidates[plain];
    auto previous = std::tuple(candidate.report, std::move(candidate.perceptron),
                               std::move(scores_[plain]), std::move(plain_blend_));
    candidate.perceptron = std::make_unique<FoldPerceptron>(rows_, FeatureSet{}, seed);
    is_plain_aggressive_ = true;
    train_candidate(plain, sample_);
    is_plain_aggressive_ = plain_blend_.log_loss < get<Blend>(previous).log_loss;
    if (!is_plain_aggressive_) {
      std::tie(candidate.report, candidate.perceptron, scores_[plain], plain_blend_) =
          std::move(previous);
    }
  }

  [[nodiscard]] ScoreView get_unsearched(ScoreView scores) const {
    return scores.last(unsearched_.size() * rows_.get_vector_count());
  }

  /// The search has seen the labels of some rows, so its ferns join in a second blend, of the rest.
  void blend_candidates() {
    std::vector<std::size_t> indices;
    std::vector<ScoreView> views;
    for (std::size_t index = 0; index < searched; ++index) {
      if (scores_[index].empty()) continue;
      indices.push_back(index);
      views.emplace_back(scores_[index]);
    }
    const Blend first = fit_blend(rows_, sample_, views);
    const std::array pair{get_unsearched(first.logits), get_unsearched(scores_[searched])};
    const Blend second = fit_blend(rows_, unsearched_, pair);

    for (TrainedCandidate& candidate : results_.candidates) candidate.factor = 0;
    for (std::size_t i = 0; i < indices.size(); ++i) {
      results_.candidates[indices[i]].factor = first.factors[i] * second.factors[0];
    }
    results_.candidates[searched].factor = second.factors[1];
    results_.offsets = second.offsets;
    for (auto [offset, first_offset] : std::views::zip(results_.offsets, first.offsets)) {
      offset += first_offset * second.factors[0];
    }
    results_.prefers_plain = results_.prefers_plain && !is_clearly_better(first, plain_blend_) &&
                             !is_clearly_better(second, plain_blend_);
  }

  void train_on_all_rows() {
    // The search gains most from more rows, so its candidate always continues.
    std::vector<std::size_t> indices{searched};
    for (std::size_t index = searched; index-- > 0;) {
      if (get_share(results_.candidates[index].factor) > candidate_settings[index].min_share) {
        indices.push_back(index);
      } else {
        scores_[index].clear();
      }
    }
    const RowRange all{0, row_count_};
    executor_.run(indices.size(), get_cost(all),
                  [&](std::size_t task) { train_candidate(indices[task], all); });
    blend_candidates();
  }

  /// The last rows, at least `count` of them.
  [[nodiscard]] RowRange get_last_rows(std::size_t count) const {
    return {(row_count_ - std::min(count, row_count_)) / tile_size * tile_size, row_count_};
  }

  const TiledRows& rows_;
  const Options& options_;
  Executor& executor_;
  std::size_t row_count_ = rows_.get_row_count();
  std::vector<double> relevance_ = measure_relevance(rows_);
  RowRange sample_ = get_last_rows(
      row_count_ < max_unsampled_rows ? row_count_ : std::clamp(row_count_ / 32, 4000UZ, 32'000UZ));
  /// The offsets of its bins must fit in 32 bits.
  std::size_t search_row_count_ =
      std::min({std::max(row_count_ / 2, sample_.begin), std::max(16'384UZ, row_count_ / 16),
                1UZ << 17, (1UZ << 31) / rows_.sources.size()});
  RowRange unsearched_{std::max(sample_.begin, search_row_count_), row_count_};
  std::array<std::vector<float>, candidate_count> scores_;  ///< out of fold, on `sample_`
  Blend plain_blend_;
  bool is_plain_aggressive_ = false;
  CandidateResults results_;
};

}  // namespace

CandidateResults train_candidates(const TiledRows& rows, const Options& options,
                                  Executor& executor) {
  return CandidateTrainer(rows, options, executor).run();
}

}  // namespace rosenblatt
