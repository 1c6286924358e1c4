// Learns each label against the rest, for text and for lists of labels.
#pragma once

#include <functional>

#include "data/compact_rows.hpp"
#include "data/rows.hpp"
#include "rosenblatt/train.hpp"
#include "runtime/executor.hpp"

namespace rosenblatt {

/// The non-zero weights of one weight vector, in any order.
struct SparseVector {
  std::vector<std::uint32_t> features;
  std::vector<float> weights;
  double bias = 0;
};

struct OneVsRestProblem {
  const CompactRows& x;
  const Labels& y;
  std::span<const double> row_weights;      ///< one for each row; a row of weight 0 is skipped
  std::span<const double> label_weights{};  ///< of each vector's positive rows; empty for ones
  std::span<const SparseVector> start{};    ///< the weights to start from; empty for zeros

  /// Two exclusive classes have one vector, which is positive for the second.
  [[nodiscard]] bool is_binary() const { return !y.is_multilabel() && y.classes.size() == 2; }
  [[nodiscard]] std::size_t count_vectors() const { return is_binary() ? 1 : y.classes.size(); }
};

struct OneVsRestSettings {
  /// The weight of the losses against the penalty, for rows with a mean squared norm of 1.
  double cost = 1;
  /// The share of naive Bayes weights that is added, for classes but not lists of labels.
  double evidence_weight = 0;
  /// For rows of norm 1, weights are rounded to multiples of this. 0 keeps them as they are.
  double weight_step = 0;
  std::size_t epoch_count = 6;
  bool fit_intercept = true;
  bool shuffle = true;
  std::uint32_t seed = 0;
  std::function<void(const EpochReport&)> on_epoch{};
};

/// The settings that `options` and `arguments` determine.
OneVsRestSettings make_one_vs_rest_settings(const Options& options,
                                            const TrainArguments& arguments);

struct OneVsRestResult {
  std::vector<SparseVector> vectors;
  double weight_step = 0;     ///< in the units of the weights; 0 if they are not rounded
  std::vector<Epoch> epochs;  ///< summed over the vectors
};

/// Whether each label is trained against a shortlist of rows, as all the rows would cost too much.
bool uses_shortlists(std::size_t vector_count, std::size_t entry_count);

OneVsRestResult train_one_vs_rest(const OneVsRestProblem& problem,
                                  const OneVsRestSettings& settings, Executor& executor);

/// What an `evidence_weight` of 1 adds to the weights.
OneVsRestResult compute_evidence(const OneVsRestProblem& problem, Executor& executor);

/// Transposes `result.vectors`, whose weights it frees.
SparseWeights take_weights(OneVsRestResult& result, std::size_t feature_count);

}  // namespace rosenblatt
