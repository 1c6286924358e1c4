#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rosenblatt/labels.hpp"
#include "rosenblatt/options.hpp"
#include "rosenblatt/sparse_weights.hpp"

namespace rosenblatt {

enum class StopReason {
  clean_pass,          ///< an epoch needed no update
  loss_plateau,        ///< the objective stopped falling by `tol`
  validation_plateau,  ///< the accuracy on held-out rows stopped rising by `tol`
  max_iter,            ///< the epoch limit was reached
  single_pass,         ///< partial_fit makes one pass
  line_search_failed   ///< the solver could not lower the objective, though it had not converged
};
std::string_view to_string(StopReason reason);
StopReason parse_stop_reason(std::string_view name);

/// One pass over the rows. Each row is scored just before it is learned.
struct Epoch {
  std::uint64_t mistakes = 0;  ///< rows on the boundary or on its wrong side
  std::uint64_t updates = 0;   ///< steps that moved the weights
  double loss = 0;             ///< mean over the rows
  double objective = 0;        ///< loss plus penalty
  std::optional<double> validation_score;
  bool operator==(const Epoch&) const = default;
};

/// The training of one problem: a class against the rest, a pair of classes, or all at once.
struct Run {
  std::vector<Epoch> epochs;  ///< of the latest call
  StopReason stop_reason = StopReason::max_iter;
  std::uint64_t updates = 0;  ///< over all calls
  bool operator==(const Run&) const = default;
};

/// Dense weights are row-major, and float only where scikit-learn's would be.
using WeightStorage = std::variant<std::vector<double>, std::vector<float>, SparseWeights>;

/// What a trainer keeps besides `Model::coef`.
class TrainerState;

/// The steps from raw rows to features, as learned from the training table.
struct Pipeline;

/// One set of features that auto validated.
struct Candidate {
  std::string features;
  double accuracy = 0;
  std::optional<double> log_loss;
  double share = 0;  ///< of the model's scores; 0 if it was rejected
};

/// What auto chose.
struct Selection {
  std::string summary;
  std::uint64_t validation_rows = 0;  ///< 0 if nothing was validated
  std::vector<Candidate> candidates{};
};

/// The cost of `Recipe::max_model_size` on held-out rows; precision at 1 for lists of labels.
struct Compression {
  double accuracy_before = 0;
  double accuracy_after = 0;
  double kept_fraction = 1;  ///< of the non-zero weights
};

/// A trained model: plain data, safe to share between threads that only read it.
struct Model {
  Options options;
  Classes classes;
  std::size_t features = 0;
  std::vector<std::string> feature_names;    ///< empty if unknown
  std::shared_ptr<const Pipeline> pipeline;  ///< null if the model was trained on a Matrix

  /// One vector of `features` weights for each intercept, in the units of the input. Voted, kernel
  /// and mlp models have none, and predict from their states.
  WeightStorage coef;
  std::vector<double> intercept;
  /// If set, each vector's weights are integer multiples of its step, and are saved as integers.
  std::vector<double> weight_steps;

  std::vector<Run> runs;
  /// Needed to resume: the state of each run, and what they share. Any may be null.
  std::vector<std::shared_ptr<const TrainerState>> states;
  std::shared_ptr<const TrainerState> shared_state;

  std::uint64_t rows_visited = 0;      ///< epochs x rows over all calls: scikit-learn's t_ less 1
  std::uint64_t rows_streamed = 0;     ///< rows of a stream that were scored, then learned
  std::uint64_t streamed_correct = 0;  ///< those that were predicted correctly
  std::optional<double> logit_scale;   ///< the factor from scores to calibrated log-odds

  std::optional<double> threshold;  ///< a probability, which `decide_labels` applies
  bool keeps_top_label = false;     ///< a multi-label row gets its best label even below that
  std::optional<Selection> selection;
  std::optional<Compression> compression;

  std::map<std::string, std::string> annotations;  ///< saved and loaded, never interpreted

  [[nodiscard]] bool is_multilabel() const { return options.multiclass == Multiclass::multilabel; }
  /// The most epochs that any run of the latest call took.
  [[nodiscard]] std::size_t epochs() const;
  [[nodiscard]] std::uint64_t updates() const;
  /// `line_search_failed` or `max_iter` if any run ended that way, otherwise the shared reason.
  [[nodiscard]] StopReason stop_reason() const;
  /// Whether an algorithm that has a convergence criterion stopped without meeting it.
  [[nodiscard]] bool failed_to_converge() const;
  [[nodiscard]] std::optional<double> progressive_accuracy() const;
};

/// One row of `model.coef`.
std::vector<double> get_weight_vector(const Model& model, std::size_t vector);

/// Frees the states of a linear model. It then predicts as before, but may be unable to resume.
void drop_resume_state(Model& model);

}  // namespace rosenblatt
