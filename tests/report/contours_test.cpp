#include "report/contours.hpp"

#include <numbers>

#include "support.hpp"

namespace rosenblatt {
namespace {

double compute_area(const Region& region) {
  double doubled_area = 0;
  for (const auto& polygon : region.polygons) {
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const Point next = polygon[(i + 1) % polygon.size()];
      doubled_area += polygon[i][0] * next[1] - next[0] * polygon[i][1];
    }
  }
  return doubled_area / 2;
}

TEST(Contours, CircleAndComplementHaveTheExpectedAreas) {
  const Figure figure{"", {}, {"", -2, 2}, {"", -2, 3}};
  ScoreGrid grid{60};
  for (std::size_t i = 0; i < (grid.cells + 1) * (grid.cells + 1); ++i) {
    const auto [x, y] = grid.get_corner(figure, i);
    grid.scores.values.push_back(1 - std::hypot(x, y));
  }
  const double inside = compute_area(trace_region(figure, grid, 1));
  EXPECT_NEAR(inside, std::numbers::pi, 0.01);
  EXPECT_NEAR(inside + compute_area(trace_region(figure, grid, 0)), 20, 1e-9);
}

}  // namespace
}  // namespace rosenblatt
