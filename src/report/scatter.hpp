#pragma once

#include "rosenblatt/plot.hpp"

namespace rosenblatt {

/// The maximum number of legend entries of one kind.
constexpr std::size_t max_legend_entries = 18;

inline std::vector<Point> make_rectangle(double left, double right, double bottom, double top) {
  return {{left, bottom}, {right, bottom}, {right, top}, {left, top}};
}

/// Sets the axis ranges to contain `points`, with padding, even if they all coincide.
void fit_axes(Figure& figure, std::span<const Point> points);

/// Adds a series for each class. Large inputs are downsampled to one point per grid cell, except
/// for rare classes. Returns whether any point was omitted.
bool draw_points(Figure& figure, std::span<const Point> points, const Labels& y, Series::Kind kind);

}  // namespace rosenblatt
