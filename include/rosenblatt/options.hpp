#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace rosenblatt {

/// An index into the registry of algorithms.
/// `automatic` is named "auto": averaged, on features that are chosen for a Table by validation.
enum class Algorithm {
  averaged,
  perceptron,
  classic,
  sgd,
  voted,
  kernel,
  logistic,
  svm,
  mlp,
  automatic
};
enum class Loss {
  perceptron,
  hinge,
  squared_hinge,
  log_loss,
  modified_huber,
  squared_error,
  huber,
  epsilon_insensitive,
  squared_epsilon_insensitive
};
enum class Penalty { none, l2, l1, elasticnet };
enum class LearningRate { constant, invscaling, optimal, adaptive, pa1, pa2 };
/// Training sets `multilabel` if the rows have lists of labels.
enum class Multiclass { joint, ovr, ovo, multilabel };
enum class Init { zero, random };
enum class Kernel { linear, poly, rbf };
enum class Resample { none, over, under, smote };

struct ClassWeight {
  bool balanced = false;                   ///< weigh each class by rows / (classes x its rows)
  std::map<std::string, double> by_label;  ///< classes left out weigh 1
  bool operator==(const ClassWeight&) const = default;
};

/// How to train. docs/options.md says which algorithm reads which option, and its default there.
struct Options {
  /// Starts from the defaults of `algorithm`.
  Options(Algorithm algorithm = Algorithm::averaged);

  Algorithm algorithm;

  std::optional<std::int64_t> max_iter = 1000;
  std::optional<double> tol;
  std::int64_t n_iter_no_change = 5;
  bool early_stopping = false;
  double validation_fraction = 0.1;

  bool shuffle = true;
  std::int64_t seed = 0;
  bool fit_intercept = true;
  ClassWeight class_weight;
  Resample resample = Resample::none;
  Multiclass multiclass = Multiclass::ovr;
  bool auto_scale = false;

  LearningRate learning_rate = LearningRate::constant;
  double eta0 = 1;
  double power_t = 0.5;
  double aggressiveness = 0.05;
  bool calibrate = true;

  Loss loss = Loss::perceptron;
  double epsilon = 0.1;
  Penalty penalty = Penalty::none;
  double alpha = 1e-4;
  double l1_ratio = 0.15;
  std::int64_t average = 0;

  Init init = Init::zero;
  std::int64_t batch_size = 1;
  bool pocket = false;

  Kernel kernel = Kernel::rbf;
  std::int64_t degree = 3;
  std::optional<double> gamma;
  double coef0 = 1;
  std::int64_t budget = 1000;

  double c = 1;  ///< named "C", as in scikit-learn
  std::vector<std::int64_t> hidden_layer_sizes{100};

  bool operator==(const Options&) const = default;
};

enum class Scale { none, standard, minmax, unit, robust };

/// How a table becomes features and labels.
struct FeatureOptions {
  Scale scale = Scale::none;
  std::int64_t poly = 1;
  bool interactions_only = false;
  std::int64_t ngrams = 2;
  std::int64_t char_ngrams = 0;
  std::int64_t hash_bits = 20;
  bool tfidf = true;
  std::optional<std::string> positive{};
  std::vector<std::vector<std::string>> cross{};  ///< each is the columns of one product
};

/// A decision threshold: a probability, or the metric that held-out rows should reach.
struct ThresholdTarget {
  enum class Metric { probability, precision, recall, f1 };
  Metric metric = Metric::probability;
  double value = 0.5;  ///< not read for `f1`, which is maximised
  bool operator==(const ThresholdTarget&) const = default;
};

/// All that is needed to get from a table to a model.
struct Recipe {
  Options options{Algorithm::automatic};
  FeatureOptions features{};
  /// Whether to calibrate probabilities. Unset, only auto and averaged do.
  std::optional<bool> probabilities{};
  /// Whether auto may replace `features.ngrams` and `char_ngrams`. Setting either by name clears
  /// it.
  bool selects_ngrams = true;
  std::optional<ThresholdTarget> threshold{};
  std::optional<std::uint64_t> max_model_size{};  ///< of the saved file, in bytes
};

// Options by name, for front ends and the model file.

using OptionValue = std::variant<std::monostate, bool, std::int64_t, double, std::string,
                                 std::map<std::string, double>>;

using Settings = std::vector<std::pair<std::string, OptionValue>>;

/// The values to try for each option.
using Grid = std::vector<std::pair<std::string, std::vector<OptionValue>>>;

struct OptionInfo {
  std::string_view name;
  std::string_view help;
  std::string accepts;                ///< a description of its valid values
  std::vector<Algorithm> algorithms;  ///< that read it; empty for a feature option
};

std::vector<OptionInfo> describe_options();
/// The options that the algorithm reads, with their values.
Settings get_options(const Options& options);
Settings get_options(const FeatureOptions& options);
/// Throws OptionError unless the algorithm reads that option and the value suits it.
void set_option(Options& options, std::string_view name, const OptionValue& value);
void set_option(FeatureOptions& options, std::string_view name, const OptionValue& value);
/// Sets an option of either kind, or "probabilities", "threshold" or "max_model_size".
void set_option(Recipe& recipe, std::string_view name, const OptionValue& value);
void validate(const FeatureOptions& options);
/// Throws OptionError if an option is out of range, contradicts another, or would be ignored.
void validate(const Options& options);

std::string to_string(const OptionValue& value);
std::string_view to_string(Algorithm algorithm);
Algorithm parse_algorithm(std::string_view name);

}  // namespace rosenblatt
