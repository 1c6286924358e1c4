#include "engine/registry.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "algorithms/averaged/calibrator.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace algorithms {

extern const AlgorithmDescriptor averaged, perceptron, classic, sgd, voted, kernel, logistic, svm,
    mlp, automatic;
/// In the order of the enumerators of Algorithm.
constexpr std::array registry{&averaged, &perceptron, &classic, &sgd, &voted,
                              &kernel,   &logistic,   &svm,     &mlp, &automatic};

}  // namespace algorithms
namespace {

void require(bool condition, const char* message) {
  if (!condition) throw OptionError(message);
}

std::string list_algorithm_names(auto predicate) {
  return format_text("{:n:s}", algorithms::registry | std::views::filter(predicate) |
                                   std::views::transform(&AlgorithmDescriptor::name) |
                                   std::ranges::to<std::vector>());
}

}  // namespace

std::vector<Algorithm> list_algorithms() {
  return std::views::iota(0UZ, algorithms::registry.size()) |
         std::views::transform([](std::size_t index) { return static_cast<Algorithm>(index); }) |
         std::ranges::to<std::vector>();
}

const AlgorithmDescriptor& get_descriptor(Algorithm algorithm) {
  return *algorithms::registry.at(static_cast<std::size_t>(algorithm));
}

std::string_view to_string(Algorithm algorithm) { return get_descriptor(algorithm).name; }

Algorithm parse_algorithm(std::string_view name) {
  const auto* found = std::ranges::find(algorithms::registry, name, &AlgorithmDescriptor::name);
  if (found != algorithms::registry.end()) {
    return static_cast<Algorithm>(found - algorithms::registry.begin());
  }
  throw OptionError(format_text("algorithm must be one of {}, not {}",
                                list_algorithm_names([](auto) { return true; }), name));
}

Options::Options(Algorithm algorithm) : algorithm(algorithm) {
  get_descriptor(algorithm).set_defaults(*this);
}

bool Model::failed_to_converge() const {
  return stop_reason() == StopReason::line_search_failed ||
         (stop_reason() == StopReason::max_iter &&
          get_descriptor(options.algorithm).has_stopping_criterion(options));
}

std::optional<double> get_default_logit_scale(Algorithm algorithm, std::size_t class_count) {
  if (!get_capabilities(algorithm).has_logit_scores) return std::nullopt;
  return class_count == 2 ? 0.5 : 1;
}

bool calibrates_itself(const Options& options, std::size_t class_count) {
  return options.multiclass == Multiclass::multilabel ||
         (get_capabilities(options.algorithm).has_calibration &&
          uses_calibrator(options, class_count));
}

void validate(const Options& options) {
  validate_each(options);
  require(options.max_iter || !Options(options.algorithm).max_iter,
          "max_iter must be a whole number of at least 1 for this algorithm");
  if (const auto check = get_descriptor(options.algorithm).validate_options) check(options);
}

void validate_for_stream(const Options& options) {
  const auto supports_streams = [](const auto* algorithm) {
    return algorithm->capabilities.supports_streams;
  };
  if (!supports_streams(&get_descriptor(options.algorithm))) {
    throw OptionError(
        format_text("only {} learn from a stream", list_algorithm_names(supports_streams)));
  }
  require(options.multiclass != Multiclass::multilabel,
          "a stream (partial_fit) takes one label for each row, not lists of labels");
  require(!get_capabilities(options.algorithm).grows_in_streams ||
              options.multiclass == Multiclass::joint,
          "a stream (partial_fit) needs multiclass 'joint', which can take in new classes");
  require(!options.early_stopping, "early_stopping should be False with partial_fit");
  require(!options.class_weight.balanced,
          "class_weight 'balanced' is not supported for partial_fit or a stream, which see only "
          "part of the labels; give each class its weight");
  require(options.resample == Resample::none,
          "a stream cannot be resampled; give class weights instead");
}

void validate_for_label_lists(const Options& options) {
  const auto supports_lists = [](const auto* algorithm) {
    return algorithm->capabilities.supports_label_lists;
  };
  if (!supports_lists(&get_descriptor(options.algorithm))) {
    throw OptionError(format_text("only the algorithms {} learn lists of labels, not {}",
                                  list_algorithm_names(supports_lists),
                                  to_string(options.algorithm)));
  }
  require(options.multiclass != Multiclass::ovo, "lists of labels cannot use `multiclass=ovo`");
  require(options.resample == Resample::none,
          "lists of labels cannot be resampled; set `class_weight` instead");
}

void validate_change(const Options& before, const Options& after) {
  require(before.algorithm == after.algorithm,
          "the algorithm cannot change once a model is trained");
  if (get_capabilities(after.algorithm).restarts_on_resume) return;
  const auto require_equal = [&](auto member, std::string_view name) {
    if (before.*member == after.*member) return;
    throw OptionError(format_text("{} cannot change once a model is trained; train afresh", name));
  };
  require_equal(&Options::multiclass, "multiclass");
  require_equal(&Options::auto_scale, "auto_scale");
  require_equal(&Options::fit_intercept, "fit_intercept");
  require_equal(&Options::kernel, "kernel");
  require_equal(&Options::degree, "degree");
  require_equal(&Options::gamma, "gamma");
  require_equal(&Options::coef0, "coef0");
  require_equal(&Options::hidden_layer_sizes, "hidden_layer_sizes");
}

}  // namespace rosenblatt
