// Each option's name, type and help, for the command line, Python and the model file.
#include <functional>

#include "engine/option_types.hpp"
#include "engine/recipe_options.hpp"
#include "engine/registry.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

template <class O>
struct OptionEntry {
  OptionInfo info;
  std::function<OptionValue(const O&)> get;
  std::function<bool(O&, const OptionValue&)> set;

  [[nodiscard]] bool is_read_by(Algorithm algorithm) const {
    return std::ranges::contains(info.algorithms, algorithm);
  }
};

std::vector<Algorithm> find_algorithms_with_option(std::string_view name) {
  auto algorithms = list_algorithms();
  std::erase_if(algorithms, [&](Algorithm algorithm) {
    return !format_text(" max_iter seed fit_intercept class_weight resample {} ",
                        get_descriptor(algorithm).option_names)
                .contains(format_text(" {} ", name));
  });
  return algorithms;
}

template <class O, class T>
OptionEntry<O> make_entry(std::string_view name, T O::* member, const auto& type,
                          std::string_view help) {
  return {
      {name, help, type.describe_values(),
       std::is_same_v<O, Options> ? find_algorithms_with_option(name) : std::vector<Algorithm>()},
      [=](const O& options) { return type.write(options.*member); },
      [=](O& options, const OptionValue& value) {
        const auto read = type.read(value);
        if (read) options.*member = *read;
        return read.has_value();
      }};
}

std::vector<OptionEntry<Options>> make_option_table() {
  using namespace option_types;
  using O = Options;
  return {
      make_entry(
          "max_iter", &O::max_iter, NullableOption<IntegerOption>{{1}},
          "Most passes over the rows; none lets auto, averaged, voted, kernel and mlp choose"),
      make_entry("shuffle", &O::shuffle, BooleanOption{}, "Shuffle the rows in each epoch"),
      make_entry("seed", &O::seed, IntegerOption{0, 0xFFFFFFFF}, "Seed of every random choice"),
      make_entry("fit_intercept", &O::fit_intercept, BooleanOption{}, "Learn a bias"),
      make_entry("class_weight", &O::class_weight, ClassWeightOption{},
                 "Weight of each class's rows"),
      make_entry("resample", &O::resample, EnumOption<Resample>{{"", "over", "under", "smote"}},
                 "Even out the classes in the training rows"),
      make_entry("multiclass", &O::multiclass,
                 EnumOption<Multiclass>{{"joint", "ovr", "ovo", "multilabel"}},
                 "Learn all classes at once, each against the rest, or each pair"),
      make_entry("auto_scale", &O::auto_scale, BooleanOption{},
                 "Scale the features inside the model"),
      make_entry("aggressiveness", &O::aggressiveness, positive,
                 "Cap on each step; lower suits noisier labels"),
      make_entry("calibrate", &O::calibrate, BooleanOption{},
                 "Correct the weights for unequal classes, and estimate probabilities"),
      make_entry("eta0", &O::eta0, positive, "Learning rate"),
      make_entry(
          "learning_rate", &O::learning_rate,
          EnumOption<LearningRate>{{"constant", "invscaling", "optimal", "adaptive", "pa1", "pa2"}},
          "How the rate changes"),
      make_entry("power_t", &O::power_t, any_number, "Exponent of invscaling"),
      make_entry("tol", &O::tol, NullableOption<RealOption>{non_negative},
                 "Least gain that counts as progress; none never stops early"),
      make_entry("n_iter_no_change", &O::n_iter_no_change, IntegerOption{1},
                 "Epochs without progress before stopping, or lowering an adaptive rate"),
      make_entry("early_stopping", &O::early_stopping, BooleanOption{},
                 "Measure progress by accuracy on held-out rows"),
      make_entry("validation_fraction", &O::validation_fraction, open_unit_interval,
                 "Share of the rows to hold out"),
      make_entry("penalty", &O::penalty, EnumOption<Penalty>{{"", "l2", "l1", "elasticnet"}},
                 "Regularisation"),
      make_entry("alpha", &O::alpha, non_negative, "Strength of the penalty"),
      make_entry("l1_ratio", &O::l1_ratio, unit_interval, "Share of l1 in elasticnet"),
      make_entry("loss", &O::loss,
                 EnumOption<Loss>{{"perceptron", "hinge", "squared_hinge", "log_loss",
                                   "modified_huber", "squared_error", "huber",
                                   "epsilon_insensitive", "squared_epsilon_insensitive"}},
                 "What to minimise"),
      make_entry("epsilon", &O::epsilon, non_negative, "Width of the huber and insensitive losses"),
      make_entry("average", &O::average, IntegerOption{0},
                 "Average the weights from this step on; 0 does not"),
      make_entry("init", &O::init, EnumOption<Init>{{"zero", "random"}}, "Starting weights"),
      make_entry("batch_size", &O::batch_size, IntegerOption{1}, "Rows scored before each update"),
      make_entry("pocket", &O::pocket, BooleanOption{},
                 "Keep the weights with the fewest training errors"),
      make_entry("kernel", &O::kernel, EnumOption<Kernel>{{"linear", "poly", "rbf"}},
                 "Similarity between rows"),
      make_entry("degree", &O::degree, IntegerOption{1, 100}, "Degree of poly"),
      make_entry("gamma", &O::gamma, NullableOption<RealOption>{positive},
                 "Factor in poly and rbf; none takes 1 / the rows' total variance"),
      make_entry("coef0", &O::coef0, non_negative, "Constant in poly"),
      make_entry("budget", &O::budget, IntegerOption{1}, "Most rows that one problem stores"),
      make_entry("C", &O::c, PositiveOrInfiniteOption{},
                 "Weight of the losses; lower regularises more"),
      make_entry("hidden_layer_sizes", &O::hidden_layer_sizes, SizeListOption{},
                 "Units in each hidden layer"),
  };
}

const auto& get_option_table() {
  // Never destroyed, as a daemon thread may still be training when the process exits.
  static const auto* entries = new std::vector(make_option_table());
  return *entries;
}

const auto& get_feature_option_table() {
  using namespace option_types;
  using F = FeatureOptions;
  static const std::vector entries{
      make_entry("scale", &F::scale,
                 EnumOption<Scale>{{"", "standard", "minmax", "unit", "robust"}},
                 "Rescale the numeric columns, or each row to length 1"),
      make_entry("poly", &F::poly, IntegerOption{1, 20},
                 "Add products of numeric columns up to this degree"),
      make_entry("interactions_only", &F::interactions_only, BooleanOption{},
                 "Leave powers out of those products"),
      make_entry("ngrams", &F::ngrams, IntegerOption{0, 8},
                 "Longest run of words that is a feature"),
      make_entry("char_ngrams", &F::char_ngrams, IntegerOption{0, 8},
                 "Longest run of characters within a word; 0 for none"),
      make_entry("hash_bits", &F::hash_bits, IntegerOption{4, 30}, "Text has at most 2^N features"),
      make_entry("tfidf", &F::tfidf, BooleanOption{}, "Weigh terms by TF-IDF, not by count"),
      make_entry("positive", &F::positive, NullableOption<LabelOption>{},
                 "Learn this class against all the rest"),
      make_entry("cross", &F::cross, CrossOption{}, "Add the product of these columns; repeatable"),
  };
  return entries;
}

template <class O>
const OptionEntry<O>* find_entry(const std::vector<OptionEntry<O>>& entries,
                                 std::string_view name) {
  const auto found = std::ranges::find(entries, name, [](const auto& e) { return e.info.name; });
  return found == entries.end() ? nullptr : &*found;
}

template <class O>
const OptionEntry<O>& require_entry(const std::vector<OptionEntry<O>>& entries,
                                    std::string_view name) {
  if (const auto* found = find_entry(entries, name)) return *found;
  throw OptionError(format_text("there is no option {}", name));
}

[[noreturn]] void throw_unsupported_option(const OptionEntry<Options>& option,
                                           Algorithm algorithm) {
  std::string names;
  for (const Algorithm reader : option.info.algorithms) {
    names += format_text("{}{}", names.empty() ? "" : ", ", to_string(reader));
  }
  throw OptionError(format_text("{} does not apply to the algorithm {}, only to {}",
                                option.info.name, to_string(algorithm), names));
}

template <class O>
void assign_option(const OptionEntry<O>& option, O& options, const OptionValue& value) {
  if (option.set(options, value)) return;
  throw OptionError(format_text("{} must be {}, not {}", option.info.name, option.info.accepts,
                                to_string(value)));
}

}  // namespace

std::string to_string(const OptionValue& value) {
  return std::visit(
      []<class T>(const T& alternative) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return "none";
        } else if constexpr (std::is_same_v<T, std::map<std::string, double>>) {
          std::string text;
          for (const auto& [label, weight] : alternative) {
            text += format_text("{}{}={}", text.empty() ? "" : ",", label, format_number(weight));
          }
          return text;
        } else if constexpr (std::is_same_v<T, double>) {
          return format_number(alternative);
        } else {
          return format_text("{}", alternative);
        }
      },
      value);
}

std::vector<OptionInfo> describe_options() {
  std::vector<OptionInfo> infos;
  for (const auto& option : get_option_table()) infos.push_back(option.info);
  for (const auto& option : get_feature_option_table()) infos.push_back(option.info);
  return infos;
}

Settings get_options(const Options& options) {
  Settings values;
  for (const auto& option : get_option_table()) {
    if (option.is_read_by(options.algorithm)) {
      values.emplace_back(option.info.name, option.get(options));
    }
  }
  return values;
}

Settings get_options(const FeatureOptions& options) {
  Settings values;
  for (const auto& option : get_feature_option_table()) {
    values.emplace_back(option.info.name, option.get(options));
  }
  return values;
}

void set_option(Options& options, std::string_view name, const OptionValue& value) {
  const auto& option = require_entry(get_option_table(), name);
  if (!option.is_read_by(options.algorithm)) throw_unsupported_option(option, options.algorithm);
  assign_option(option, options, value);
}

void set_option(FeatureOptions& options, std::string_view name, const OptionValue& value) {
  assign_option(require_entry(get_feature_option_table(), name), options, value);
}

void set_option(Recipe& recipe, std::string_view name, const OptionValue& value) {
  if (name == "probabilities" && std::holds_alternative<bool>(value)) {
    recipe.probabilities = std::get<bool>(value);
  } else if (name == "threshold") {
    recipe.threshold = parse_threshold(value);
  } else if (name == "max_model_size") {
    recipe.max_model_size = parse_byte_count(value);
  } else if (find_entry(get_feature_option_table(), name) != nullptr) {
    if (name.ends_with("ngrams")) recipe.selects_ngrams = false;
    set_option(recipe.features, name, value);
  } else {
    set_option(recipe.options, name, value);
  }
}

void validate(const FeatureOptions& options) {
  FeatureOptions copy;
  for (const auto& [name, value] : get_options(options)) set_option(copy, name, value);
  if (options.ngrams + options.char_ngrams == 0) {
    throw OptionError("ngrams and char_ngrams cannot both be 0");
  }
}

void validate_each(const Options& options) {
  Options defaults(options.algorithm);
  for (const auto& option : get_option_table()) {
    const OptionValue value = option.get(options);
    if (value == option.get(defaults)) continue;
    if (!option.is_read_by(options.algorithm)) throw_unsupported_option(option, options.algorithm);
    assign_option(option, defaults, value);
  }
}

}  // namespace rosenblatt
