#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "rosenblatt/execution.hpp"
#include "rosenblatt/labels.hpp"
#include "rosenblatt/matrix.hpp"
#include "rosenblatt/model.hpp"
#include "rosenblatt/options.hpp"

namespace rosenblatt {

struct WeightSummary {
  double norm = 0;
  std::size_t nonzeros = 0;
  double bias = 0;
};

struct EpochReport {
  std::size_t problem = 0;  ///< counted from 0
  std::size_t problems = 0;
  std::size_t number = 0;  ///< counted from 1
  std::size_t max_epochs = 0;
  std::size_t rows = 0;  ///< learned in each epoch
  Epoch epoch;
  std::optional<StopReason> stop_reason;   ///< set on a problem's last epoch
  std::function<WeightSummary()> weights;  ///< costs a pass over the weights
};

/// What a training call can take besides rows, labels and options.
struct TrainArguments {
  std::span<const double> sample_weights{};
  /// Weights to start from, laid out as in Model (perceptron, sgd and classic).
  std::span<const double> initial_coef{};
  std::span<const double> initial_intercept{};
  /// Settings for `resume` and `partial_fit`, in place of the model's.
  std::optional<Options> options{};
  /// Fills its argument with random bits, instead of the stream that `seed` starts.
  std::function<void(std::span<std::uint32_t>)> fill_random_bits{};
  /// Called after each epoch, from any thread, but one call at a time.
  std::function<void(const EpochReport&)> on_epoch{};
  Execution execution{};
  /// Called by classic after each update, with its batch's last mistaken row and its problem's
  /// weights and biases, in the units that it learns in.
  std::function<void(std::uint32_t, std::span<const double>, std::span<const double>)> on_update{};
};

/// Trains a new model.
Model fit(const Matrix& x, const Labels& y, const Options& options = {},
          const TrainArguments& arguments = {});

/// Returns `model` trained for up to `max_iter` further epochs. perceptron and sgd restart from
/// the weights, as in a scikit-learn warm start; the others continue exactly where they stopped.
Model resume(const Model& model, const Matrix& x, const Labels& y,
             const TrainArguments& arguments = {});

/// Returns `model` after one pass over the rows (averaged, perceptron and sgd). Start from a Model
/// that has only its options set. Sparse rows may widen at any time. The averaged learner takes new
/// classes too; the other two need every class in the first call's `y.classes`.
Model partial_fit(const Model& model, const Matrix& x, const Labels& y,
                  const TrainArguments& arguments = {});

/// A series of `partial_fit` calls, with the same result. For the averaged learner each costs only
/// what its rows do, however large the model. Bad input changes nothing; but after a cancellation
/// or an overflow, go back to an earlier `model()`.
class OnlineLearner {
 public:
  explicit OnlineLearner(Model start = {});

  void learn(const Matrix& x, const Labels& y, const TrainArguments& arguments = {});
  /// A copy of the model so far.
  [[nodiscard]] Model model() const;
  /// The model so far, perhaps without its weights, at no cost.
  [[nodiscard]] const Model& get_metadata() const { return model_; }

 private:
  Model model_;
};

}  // namespace rosenblatt
