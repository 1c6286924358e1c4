#include "data/classes.hpp"
#include "data/random.hpp"
#include "data/string_format.hpp"
#include "data/unicode.hpp"
#include "rosenblatt/validation.hpp"
#include "runtime/format.hpp"
#include "workflow/findings.hpp"

namespace rosenblatt {
namespace {

constexpr double min_gain = 0.02;

std::string format_accuracy(double accuracy) { return format_percent(accuracy, 1); }

class CrossValidationChecks {
 public:
  CrossValidationChecks(const Table& sample, const ProbeOptions& options)
      : sample_(sample), options_(options) {}

  [[nodiscard]] Recipe build_recipe(Algorithm algorithm) const {
    Recipe recipe{algorithm, options_.features, false};
    recipe.options.seed = options_.seed;
    recipe.features.positive.reset();
    return recipe;
  }

  [[nodiscard]] CrossValidation run(const Recipe& recipe, const Table* rows = nullptr) const {
    return cross_validate(rows != nullptr ? *rows : sample_, {&recipe, 1},
                          {5, options_.seed, options_.execution})[0];
  }
  [[nodiscard]] double measure_accuracy(const Recipe& recipe, const Table* rows = nullptr) const {
    return run(recipe, rows).mean(&Metrics::accuracy);
  }

  [[nodiscard]] Finding check_scaling() const {
    Recipe perceptron = build_recipe(Algorithm::perceptron);
    perceptron.features.scale = Scale::none;
    const double raw = measure_accuracy(perceptron);
    perceptron.features.scale = Scale::standard;
    const double standardised = measure_accuracy(perceptron);
    const bool matters = standardised - raw > min_gain;
    return {"scale",
            matters,
            format_text("{}: a plain perceptron gets {} on the raw columns and {} on standardised "
                        "ones.",
                        matters ? "The columns' scales get in the way" : "Scaling gains little",
                        format_accuracy(raw), format_accuracy(standardised)),
            "scale=standard",
            "StandardScaler, or AveragedPerceptron, which scales by itself",
            {{"raw", raw}, {"standardised", standardised}}};
  }

  [[nodiscard]] Finding check_imbalance() const {
    auto counts = count_classes(sample_.labels);
    const auto rarest = std::ranges::min_element(counts, {}, [](auto count) { return count - 1; });
    const double ratio =
        static_cast<double>(std::ranges::max(counts)) / static_cast<double>(*rarest);
    Finding found{"imbalance",
                  false,
                  format_text("The commonest class has {:.1f} times the rows of the rarest, {}.",
                              ratio, quote(sample_.labels.classes.names[rarest - counts.begin()])),
                  "class_weight=balanced",
                  "class_weight=\"balanced\"",
                  {{"ratio", ratio}}};
    if (ratio < 1.05) found.text = "The classes are of much the same size.";
    if (ratio < 2) return found;
    Recipe learner = build_recipe(Algorithm::averaged);
    const double plain = run(learner).mean(&Metrics::balanced_accuracy);
    learner.options.class_weight.balanced = true;
    const double weighted = run(learner).mean(&Metrics::balanced_accuracy);
    found.matters = weighted - plain > min_gain;
    found.text += format_text(" Balanced accuracy is {}, and {} with class weights.",
                              format_accuracy(plain), format_accuracy(weighted));
    found.numbers.insert({{"plain", plain}, {"weighted", weighted}});
    return found;
  }

  [[nodiscard]] Finding check_seeds() const {
    const auto range = [&](Recipe learner) {
      std::array<double, 3> accuracies{};
      for (double& found : accuracies) {
        found = measure_accuracy(learner);
        learner.options.seed = static_cast<std::uint32_t>(learner.options.seed + 1);
      }
      return std::ranges::minmax(accuracies);
    };
    Recipe perceptron = build_recipe(Algorithm::perceptron);
    if (perceptron.features.scale == Scale::none) perceptron.features.scale = Scale::standard;
    const auto plain = range(perceptron);
    const auto averaged = range(build_recipe(Algorithm::averaged));
    return {
        "seeds",
        plain.max - plain.min > std::max(0.01, averaged.max - averaged.min),
        format_text("Over three seeds, a plain perceptron, with any numbers scaled, gets {} to {}, "
                    "and the averaged one {} to {}.",
                    format_accuracy(plain.min), format_accuracy(plain.max),
                    format_accuracy(averaged.min), format_accuracy(averaged.max)),
        "algorithm=averaged",
        "AveragedPerceptron",
        {{"perceptron_low", plain.min},
         {"perceptron_high", plain.max},
         {"averaged_low", averaged.min},
         {"averaged_high", averaged.max}}};
  }

  [[nodiscard]] Finding check_curvature(std::size_t inputs) const {
    // A kernel costs a thousand linear models, so these run on fewer rows.
    const std::size_t cells = sample_.numbers.values.size() + sample_.count_string_bytes() / 3 + 1;
    auto rows = Random(options_.seed).permutation(sample_.rows);
    rows.resize(std::min<std::size_t>(
        rows.size(),
        std::max(3 * sample_.labels.classes.size(),
                 std::clamp<std::size_t>(300'000 * sample_.rows / cells, 1000, 3000))));
    std::ranges::sort(rows);
    const Table subsample = take_rows(sample_, rows);

    const double linear = measure_accuracy(build_recipe(Algorithm::averaged), &subsample);
    double best = measure_accuracy(build_recipe(Algorithm::kernel), &subsample);
    Finding found{"curvature",
                  false,
                  "",
                  "algorithm=kernel",
                  "KernelPerceptron",
                  {{"linear", linear}, {"kernel", best}}};
    std::string others = format_accuracy(best) + " with an RBF kernel";
    if (inputs > 0 && inputs <= 64 && options_.features.poly == 1) {
      Recipe quadratic = build_recipe(Algorithm::averaged);
      quadratic.features.poly = 2;
      const double poly = found.numbers["poly"] = measure_accuracy(quadratic, &subsample);
      others = format_text("{} with terms of degree 2 and {}", format_accuracy(poly), others);
      if (poly + min_gain / 2 >= best && poly - linear > min_gain) {
        found.option = "poly=2";
        found.python = "PolynomialFeatures(2)";
      }
      best = std::max(best, poly);
    }
    found.matters = best - linear > min_gain;
    found.text = format_text(
        "A curved boundary {}: {}accuracy is {} with a straight one, {}.",
        found.matters ? "helps" : "gains little",
        subsample.rows < sample_.rows ? format_text("on {} rows, ", subsample.rows) : "",
        format_accuracy(linear), others);
    return found;
  }

 private:
  const Table& sample_;
  const ProbeOptions& options_;
};

}  // namespace

std::vector<Finding> run_cross_validation_checks(const Table& sample, const Pipeline& pipeline,
                                                 const ProbeOptions& options) {
  const CrossValidationChecks checks(sample, options);
  std::vector<Finding> found;
  if (sample.numbers.columns > 0) found.push_back(checks.check_scaling());
  found.insert(found.end(), {checks.check_imbalance(), checks.check_seeds(),
                             checks.check_curvature(pipeline.input_count)});
  return found;
}

}  // namespace rosenblatt
