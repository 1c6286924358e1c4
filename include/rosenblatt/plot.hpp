// Plots as plain numbers. `to_svg` draws them, and so does Python's matplotlib.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "rosenblatt/metrics.hpp"

namespace rosenblatt {

using Point = std::array<double, 2>;

struct Series {
  enum class Kind { area, line, dashes, points, rings };
  Kind kind;
  std::string colour;
  std::vector<std::vector<Point>> paths{};  ///< polygons, polylines, or one list of points
  std::string label{};                      ///< in the legend, unless it is empty
  std::size_t marker = 0;                   ///< circle, square, triangle, diamond or wedge
  double size = 7;                          ///< of a marker, in pixels
};

struct Axis {
  std::string label;
  double low = 0;
  double high = 1;
  std::vector<std::string> names{};  ///< tick labels that replace 0, 1, ...
};

struct Caption {
  Point at;
  std::string text;
  std::string colour;
};

struct Figure {
  std::string title;
  std::vector<std::string> notes;  ///< caveats, shown below the title
  Axis x;
  Axis y;
  bool grid = false;
  std::vector<Series> series{};
  std::vector<Caption> captions{};
};

std::string to_svg(const Figure& figure);

enum class RegionStyle {
  shaded,   ///< a tint for each class
  boundary  ///< the line alone, with its margin if it is straight and separates the rows
};

/// Rows to draw. Their labels start with the model's classes, in its order.
struct PlotRows {
  Matrix x;
  Labels y;
};

struct RegionOptions {
  RegionStyle style = RegionStyle::shaded;
  /// Two features to vary, with the others at their means. More than two are otherwise projected.
  std::optional<std::array<std::size_t, 2>> features{};
  std::vector<std::string> names{};  ///< of the features
  std::vector<double> normal{};      ///< a two-class linear model's weights, to project along
};

/// The decision regions of any function that scores dense rows.
Figure plot_regions(const std::function<Scores(const OwnedMatrix&)>& score,
                    const PlotRows& training, const std::optional<PlotRows>& test,
                    const RegionOptions& options);
/// The same for tables that were read for `model`. `columns` names none or two to vary.
Figure plot_regions(const Model& model, const Table& training, const Table* test = nullptr,
                    RegionStyle style = RegionStyle::shaded,
                    const std::vector<std::string>& columns = {});

Figure plot_mistakes(const Model& model);
Figure plot_loss(const Model& model);
/// The `top` largest weights, each times its feature's standard deviation in `x` or in training.
Figure plot_weights(const Model& model, std::size_t top = 15, const std::optional<Matrix>& x = {});
Figure plot_weights(const Model& model, std::size_t top, const Table& table);
Figure plot_confusion(const Metrics& metrics);
/// Observed frequency against predicted probability.
Figure plot_calibration(const Metrics& metrics);
Figure plot_precision_recall(const Metrics& metrics);
/// Accuracy against the fraction of the rows that are answered, the most confident first.
Figure plot_coverage(const Metrics& metrics);
/// The mean score of the rows of `table` as `column` varies.
Figure plot_effect(const Model& model, const Table& table, const std::string& column);

}  // namespace rosenblatt
