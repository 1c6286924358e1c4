#pragma once

#include "rosenblatt/plot.hpp"

namespace rosenblatt {

/// The layout of a figure's plot area in its image. Each series is one path in that area, in order.
class Canvas {
 public:
  explicit Canvas(const Figure& figure);

  /// Converts figure units to pixels within the plot area.
  [[nodiscard]] Point to_pixels(Point point) const;
  /// The series as SVG path data.
  [[nodiscard]] std::string to_path_data(const Series& series) const;

  double left;
  double top;
  double width = 520;
  double height = 400;
  double right;
  double bottom;
  bool rotates_labels = false;

 private:
  const Figure& figure_;
};

}  // namespace rosenblatt
