// Chooses the settings of the one-vs-rest learner on held-out rows, and calibrates its model.
#pragma once

#include "rosenblatt/predict.hpp"
#include "training/one_vs_rest/held_out_scores.hpp"
#include "training/one_vs_rest/one_vs_rest.hpp"

namespace rosenblatt {

/// The rows on which candidates are compared, with their labels and weights.
struct SelectionSample {
  std::vector<RowId> rows;  ///< in increasing order
  Labels y;                 ///< with only some of the classes, if there are very many
  std::vector<double> row_weights;
  std::vector<double> label_weights;
  bool is_complete = false;  ///< it has every row and every class
};

SelectionSample draw_selection_sample(const Labels& y, std::span<const double> row_weights,
                                      std::span<const double> label_weights,
                                      std::size_t max_row_count, std::uint32_t seed);

/// Settings, and the scores of rows that were held out from training with them.
struct Trial {
  OneVsRestSettings settings;
  HeldOutScores scores;
  Assessment assessment{};
  std::size_t fold_count = 0;         ///< the folds that are in `scores`
  std::vector<Scores> fold_scores{};  ///< in full, unless there are very many labels
};

/// Cross-validates on as many of five folds as it takes to score enough rows.
Trial run_trial(const OneVsRestProblem& problem, const OneVsRestSettings& settings,
                Executor& executor);

/// Returns `trial`, or one with other regularization that has a lower log loss.
Trial tune_regularization(const OneVsRestProblem& problem, Trial trial, Executor& executor);

/// Sets the best `evidence_weight`. The scores are linear in it, so it needs no further training.
void tune_evidence_weight(const OneVsRestProblem& problem, Trial& trial, Executor& executor);

/// Trains with `trial.settings`, and fills the weights, history, calibration and threshold of
/// `model`. `trial.scores` are used only if `is_same_problem`. `release_rows` is called once
/// `problem.x` is no longer read, before the model's weights are allocated.
void fit_validated(
    const OneVsRestProblem& problem, Trial trial, bool is_same_problem, Model& model,
    Executor& executor, const std::function<void()>& release_rows = [] {});

/// Moves the weights and history to `model`, adding `offsets`, which may be empty, to the biases.
void store_result(OneVsRestResult result, std::span<const double> offsets, Model& model);

/// The key under which a multi-label model's state holds the offsets that are in its `intercept`.
constexpr const char* label_offsets_key = "label_offsets";

}  // namespace rosenblatt
