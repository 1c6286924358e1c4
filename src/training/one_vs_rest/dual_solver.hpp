// Passive-aggressive steps that remember each row's total, and so can be taken back. This is dual
// coordinate descent on the squared hinge loss (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008).
#pragma once

#include <cmath>
#include <mutex>

#include "training/one_vs_rest/one_vs_rest.hpp"

namespace rosenblatt {

/// What all the weight vectors of one training call share.
struct SolverContext {
  SolverContext(const OneVsRestProblem& problem, const OneVsRestSettings& settings,
                Executor& executor);

  /// Records the history of one of `task_count` tasks. It is thread-safe.
  void finish_task(std::size_t task, std::size_t task_count, std::span<const Epoch> task_epochs,
                   const SparseVector& first_vector);

  const OneVsRestProblem& problem;
  const OneVsRestSettings& settings;
  Executor& executor;

  std::vector<RowId> rows;                        ///< those with a positive weight
  std::vector<std::vector<RowId>> positive_rows;  ///< of each vector
  std::vector<float> row_counts;                  ///< of each feature
  std::vector<float> mean_squares;                ///< of each feature
  double mean_squared_norm = 0;
  double weight_step = 0;
  float negligible_weight = 0;  ///< weights up to this magnitude are dropped
  std::vector<Epoch> epochs;
  std::mutex mutex;
};

/// The smoothed log2 ratio of a feature's frequencies in a vector's positive and negative rows.
class FrequencyRatio {
 public:
  FrequencyRatio() = default;
  FrequencyRatio(const SolverContext& context, std::size_t vector) {
    const auto total = static_cast<float>(context.rows.size() + 2);
    const auto positives = static_cast<float>(context.positive_rows[vector].size() + 1);
    positive_factor_ = total / positives;
    negative_factor_ = total / (total - positives);
  }

  [[nodiscard]] float compute(float positive_count, float row_count) const {
    return approximate_log2(positive_count * positive_factor_ + smoothing) -
           approximate_log2((row_count - positive_count) * negative_factor_ + smoothing);
  }
  /// A weight's prior variance, before normalization. It grows with the feature's association.
  [[nodiscard]] float compute_variance(float positive_count, float row_count) const {
    return 1 + std::abs(compute(positive_count, row_count));
  }

 private:
  static constexpr float smoothing = 3;

  /// log2(value) + 127, interpolated linearly between powers of two.
  static float approximate_log2(float value) {
    return static_cast<float>(std::bit_cast<std::int32_t>(value)) * 0x1p-23F;
  }

  float positive_factor_ = 1;
  float negative_factor_ = 1;
};

/// Trains `Width` weight vectors at once, one in each lane.
template <std::size_t Width>
struct DualSolver {
  struct Example {
    RowId row;
    DualExample<Width> state;
  };

  /// Sets a lane's costs and initial bias.
  void prepare_lane(const SolverContext& context, std::size_t lane, std::size_t vector);
  /// The rows of `examples` index `x`. The variances give the rows a mean squared norm of 1.
  std::vector<Epoch> solve(const SolverContext& context, const CompactRows& x);

  Buffer<Lanes<Width>> weights;    ///< by feature
  Buffer<Lanes<Width>> variances;  ///< by feature
  Buffer<Example> examples;
  WeightBlock<Width> block{};
};

/// Adds `weight` times the naive Bayes weights.
void add_evidence(const SolverContext& context, double weight, std::span<SparseVector> vectors);

/// Trains each vector on its positive rows and on the rows for which it is a likely rival.
std::vector<SparseVector> train_on_shortlists(SolverContext& context);

}  // namespace rosenblatt
