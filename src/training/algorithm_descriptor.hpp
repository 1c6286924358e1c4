// All that the engine and the front ends know about an algorithm.
#pragma once

#include <functional>

#include "data/row_view.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

struct TrainingContext;

/// Scores scaled rows for one subproblem of a non-linear model. Each thread needs its own copy.
struct RowScorer {
  std::function<void(RowView, std::span<double>)> score;
  std::size_t row_cost;
};

struct Capabilities {
  bool supports_streams = false;
  bool grows_in_streams = false;    ///< accepts new classes, and sparse rows of any width
  bool restarts_on_resume = false;  ///< from `coef` alone, as scikit-learn does
  bool accepts_initial_weights = false;
  bool needs_sorted_indices = false;
  bool has_logit_scores = false;
  bool has_calibration = false;  ///< reads `Options::calibrate`
  bool supports_label_lists = false;
  bool has_sparse_weights = false;  ///< for sparse rows and many classes
};

struct AlgorithmDescriptor {
  std::string_view name;
  /// Separated by spaces. max_iter, seed, fit_intercept, class_weight and resample are implied.
  std::string_view option_names;
  Capabilities capabilities{};
  /// Changes the defaults that differ from the member initialisers of Options.
  void (*set_defaults)(Options&);
  /// Throws OptionError if options contradict each other.
  void (*validate_options)(const Options&) = nullptr;
  /// Whether reaching `max_iter` is a failure to converge.
  bool (*has_stopping_criterion)(const Options&) = [](const Options& options) {
    return options.tol.has_value();
  };
  /// The option values that `tune` tries by default.
  Grid (*make_default_grid)() = []() -> Grid { return {{"max_iter", {1L, 10L, 100L}}}; };
  /// `compare` includes it by default up to this many rows, and prefers a lower complexity.
  std::size_t max_comparison_rows = SIZE_MAX;
  int complexity_rank;

  /// Fills the model's runs and states.
  void (*train)(TrainingContext&, Model&);
  /// Computes `coef` and `intercept` from the states, if `train` does not.
  void (*finalize_model)(Model&) = nullptr;
  /// Null for a linear model.
  RowScorer (*make_scorer)(const Model&, std::size_t problem_index, bool has_sparse_rows) = nullptr;
};

}  // namespace rosenblatt
