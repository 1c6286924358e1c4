#pragma once

#include "rosenblatt/plot.hpp"

namespace rosenblatt {

/// Scores at the corners of a `cells` x `cells` grid over a figure, row by row from the bottom.
/// Scores are interpolated linearly, so one cell is exact for a straight boundary.
struct ScoreGrid {
  std::size_t cells;
  Scores scores{};

  [[nodiscard]] Point get_corner(const Figure& figure, std::size_t index) const;
};

struct Region {
  std::vector<std::vector<Point>> polygons;
  std::vector<std::vector<Point>> border;
};

/// The region where class `k` is predicted or, given a `level`, where its margin exceeds that.
Region trace_region(const Figure& figure, const ScoreGrid& grid, std::int32_t k, double level = 0);

}  // namespace rosenblatt
