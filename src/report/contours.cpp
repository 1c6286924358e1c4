#include "report/contours.hpp"

#include <limits>

namespace rosenblatt {
namespace {

struct Vertex {
  Point at;
  double margin;
  bool inside;
};

double compute_margin(std::span<const double> scores, std::int32_t k) {
  if (scores.size() == 1) return k == 1 ? scores[0] : -scores[0];
  double best_other = -std::numeric_limits<double>::infinity();
  for (std::int32_t other = 0; other < std::ssize(scores); ++other) {
    if (other != k) best_other = std::max(best_other, scores[other]);
  }
  return scores[k] - best_other;
}

/// Adds the part of a triangle that is inside.
void clip_triangle(const std::array<Vertex, 3>& triangle, Region& region) {
  std::vector<Point> polygon;
  std::vector<Point> crossings;
  for (std::size_t i = 0; i < 3; ++i) {
    const Vertex& from = triangle.at(i);
    const Vertex& to = triangle.at((i + 1) % 3);
    if (from.inside) polygon.push_back(from.at);
    if (from.inside == to.inside) continue;
    const double fraction =
        from.margin == to.margin ? 0.5 : from.margin / (from.margin - to.margin);
    crossings.push_back({from.at[0] + fraction * (to.at[0] - from.at[0]),
                         from.at[1] + fraction * (to.at[1] - from.at[1])});
    polygon.push_back(crossings.back());
  }
  if (!polygon.empty()) region.polygons.push_back(std::move(polygon));
  if (!crossings.empty()) region.border.push_back(std::move(crossings));
}

}  // namespace

Point ScoreGrid::get_corner(const Figure& figure, std::size_t index) const {
  const auto interpolate = [&](const Axis& axis, std::size_t step) {
    const double range = axis.high - axis.low;
    return axis.low + range * static_cast<double>(step) / static_cast<double>(cells);
  };
  return {interpolate(figure.x, index % (cells + 1)), interpolate(figure.y, index / (cells + 1))};
}

Region trace_region(const Figure& figure, const ScoreGrid& grid, std::int32_t k, double level) {
  std::vector<Vertex> corners;
  for (std::size_t i = 0; i < grid.scores.rows(); ++i) {
    const double margin = compute_margin(grid.scores.row(i), k) - level;
    corners.push_back({grid.get_corner(figure, i), margin,
                       level == 0 ? best_class(grid.scores.row(i)) == k : margin > 0});
  }
  Region region;
  for (std::size_t row = 0; row < grid.cells; ++row) {
    const Vertex* low = &corners[row * (grid.cells + 1)];
    const Vertex* high = low + grid.cells + 1;
    for (std::size_t c = 0; c < grid.cells;) {
      std::size_t end = c;  // consecutive cells that are entirely inside form one rectangle
      const auto is_inside = [&](std::size_t i) { return low[i].inside && high[i].inside; };
      while (end < grid.cells && is_inside(end) && is_inside(end + 1)) ++end;
      if (end > c) {
        region.polygons.push_back({low[c].at, low[end].at, high[end].at, high[c].at});
      } else {
        clip_triangle({low[c], low[c + 1], high[c + 1]}, region);
        clip_triangle({low[c], high[c + 1], high[c]}, region);
      }
      c = std::max(end, c + 1);
    }
  }
  return region;
}

}  // namespace rosenblatt
