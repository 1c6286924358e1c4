// Plots of a model's history and weights, and of a confusion matrix.

#include <cmath>
#include <ranges>

#include "data/checks.hpp"
#include "data/random.hpp"
#include "features/scaler.hpp"
#include "model/consistency.hpp"
#include "model/problem.hpp"
#include "report/palette.hpp"
#include "report/scatter.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/workflow.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

using enum Series::Kind;

/// A long history is downsampled to the minimum and maximum of each window.
std::vector<Point> make_curve(const std::vector<Epoch>& epochs, auto value) {
  std::vector<Point> points;
  for (const auto window : std::views::chunk(epochs, std::ssize(epochs) / 1000 + 1)) {
    const auto [low, high] = std::ranges::minmax_element(window, {}, value);
    for (const auto epoch : {std::min(low, high), std::max(low, high)}) {
      const Point point{static_cast<double>(&*epoch - epochs.data() + 1), value(*epoch)};
      if (points.empty() || points.back() != point) points.push_back(point);
    }
  }
  return points;
}

Figure plot_history(const Model& model, const char* title, const char* quantity, auto value) {
  if (model.epochs() == 0) throw DataError("the model has no history to plot");
  const double end = static_cast<double>(std::max<std::size_t>(model.epochs(), 4)) * 1.03;
  Figure figure{title, {}, {"epoch", 0, end}, {quantity, 0, 0}, true};
  const auto problems = plan_problems(model.options.multiclass, model.classes.size());
  for (std::size_t p = 0; p < problems.size(); ++p) {
    const auto curve = make_curve(model.runs.at(p).epochs, value);
    const bool in_legend = problems.size() > 1 && p < max_legend_entries;
    const std::string label = in_legend ? format_problem_name(problems[p], model.classes) : "";
    const std::string colour = get_class_colour(p);
    const std::size_t marker = p % marker_count;
    figure.series.push_back({p / 8 % 2 == 0 ? line : dashes, colour, {curve}, label});
    if (curve.size() < 40) figure.series.push_back({points, colour, {curve}, "", marker, 5});
    for (const Point point : curve) {
      if (!std::isfinite(point[1])) throw DataError("cannot plot a history that overflowed");
      figure.y.high = std::max(figure.y.high, 1.06 * point[1]);
    }
  }
  if (figure.y.high == 0) figure.y.high = 1;
  figure.y.low = -0.02 * figure.y.high;
  return figure;
}

}  // namespace

Figure plot_mistakes(const Model& model) {
  return plot_history(model, "Mistakes in each epoch", "mistakes",
                      [](const Epoch& epoch) { return static_cast<double>(epoch.mistakes); });
}

Figure plot_loss(const Model& model) {
  return plot_history(model, "Loss in each epoch", "mean loss",
                      [](const Epoch& epoch) { return epoch.loss; });
}

Figure plot_weights(const Model& model, std::size_t top, const std::optional<Matrix>& x) {
  check_consistent(model);
  if (model.intercept.empty()) throw OptionError("cannot plot weights: the model is not linear");
  if (top < 1 || top > 200) throw OptionError(format_text("top must be from 1 to 200: {}", top));
  std::vector<double> deviations = compute_feature_deviations(model);
  const bool is_scaled = x || std::ranges::count(deviations, 1) != std::ssize(deviations);
  if (x) {
    check_width(model.features, *x, false);
    check_rows(*x);
    const Scaler scaler = Scaler::fit(*x);
    for (auto [j, deviation] : std::views::enumerate(deviations)) {
      deviation = std::sqrt(std::max(scaler.column(j).variance, 0.0));
    }
  }
  struct Bar {
    double length;
    std::size_t feature;
    std::size_t vector;
  };
  std::vector<Bar> bars;
  for (std::size_t v = 0; v < model.intercept.size(); ++v) {
    const auto weights = get_weight_vector(model, v);
    for (auto j = 0UZ; j < weights.size(); ++j) bars.push_back({weights[j] * deviations[j], j, v});
    const auto kept = std::ranges::next(bars.begin(), top, bars.end());
    std::ranges::partial_sort(bars, kept, {}, [](const Bar& bar) {
      return std::tuple(-std::abs(bar.length), bar.feature, bar.vector);
    });
    bars.erase(kept, bars.end());
  }

  const auto [lowest, highest] = std::ranges::minmax(bars, {}, &Bar::length);
  const double padding = bars[0].length == 0 ? 1 : 0.06 * std::abs(bars[0].length);
  const Axis x_axis{is_scaled ? "weight × the feature's standard deviation" : "weight",
                    std::min(lowest.length, 0.0) - padding,
                    std::max(highest.length, 0.0) + padding};
  const Axis y_axis{"", -0.7, static_cast<double>(bars.size()) - 0.3};
  Figure figure{"Strongest weights", {}, x_axis, y_axis, true};
  if (!is_scaled) figure.notes = {"Compare weights only where the features are of like scale."};
  const auto names = feature_names(model);
  const auto problems = plan_problems(model.options.multiclass, model.classes.size());
  const bool is_binary = model.classes.size() == 2 && !model.is_multilabel();
  std::map<std::size_t, Series> groups;
  std::ranges::reverse(bars);  // the y axis counts from the bottom
  for (const Bar& bar : bars) {
    const std::size_t k = is_binary ? (bar.length > 0 ? 1 : 0) : bar.vector;
    const std::string name = model.options.multiclass == Multiclass::ovo && !is_binary
                                 ? format_problem_name(problems[k], model.classes)
                                 : model.classes.names[k];
    const auto y = static_cast<double>(figure.y.names.size());
    figure.y.names.push_back(is_binary ? names[bar.feature] : name + ": " + names[bar.feature]);
    const Series empty{area, get_class_colour(k), {}, is_binary ? "for " + name : ""};
    Series& series = groups.try_emplace(k, empty).first->second;
    series.paths.push_back(make_rectangle(0, bar.length, y - 0.38, y + 0.38));
  }
  for (auto& [_, series] : groups) figure.series.push_back(std::move(series));
  figure.series.push_back({line, text_colour, {{{0, figure.y.low}, {0, figure.y.high}}}});
  return figure;
}

Figure plot_confusion(const Metrics& metrics) {
  if (metrics.is_multilabel) {
    throw OptionError("a multi-label model has no confusion matrix; plot its precision and recall");
  }
  constexpr std::size_t max_classes = 20;
  auto shown = make_row_indices(metrics.classes.size());
  std::ranges::stable_sort(shown, std::greater{},
                           [&](RowId k) { return metrics.classes[k].support; });
  shown.resize(std::min(shown.size(), max_classes));
  std::ranges::sort(shown);

  const double end = static_cast<double>(shown.size()) - 0.5;
  Figure figure{"Confusion matrix", {}, {"predicted", -0.5, end}, {"true", -0.5, end}};
  figure.notes = {"Shades are shares of each true class."};
  if (metrics.classes.size() > max_classes) {
    figure.notes.push_back(format_text("Only the {} commonest classes are shown.", max_classes));
  }
  for (const RowId k : shown) figure.x.names.push_back(metrics.classes[k].label);
  figure.y.names.assign(figure.x.names.rbegin(), figure.x.names.rend());
  for (std::size_t row = 0; row < shown.size(); ++row) {
    for (std::size_t column = 0; column < shown.size(); ++column) {
      const auto cell = metrics.confusion.find({shown[row], shown[column]});
      if (cell == metrics.confusion.end()) continue;
      const double fraction = static_cast<double>(cell->second) /
                              static_cast<double>(metrics.classes[shown[row]].support);
      const auto x = static_cast<double>(column);
      const auto y = static_cast<double>(shown.size() - 1 - row);
      const auto square = make_rectangle(x - 0.5, x + 0.5, y - 0.5, y + 0.5);
      figure.series.push_back({area, get_class_colour(0, 0.06 + 0.94 * fraction), {square}});
      const char* colour = fraction > 0.7 ? "#ffffff" : text_colour;
      figure.captions.push_back({{x, y}, std::to_string(cell->second), colour});
    }
  }
  return figure;
}

}  // namespace rosenblatt
