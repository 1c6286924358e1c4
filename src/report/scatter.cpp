#include "report/scatter.hpp"

#include <cmath>

#include "data/classes.hpp"
#include "data/random.hpp"
#include "report/palette.hpp"

namespace rosenblatt {

void fit_axes(Figure& figure, std::span<const Point> points) {
  for (const std::size_t a : {0, 1}) {
    const auto [low, high] = std::ranges::minmax(points, {}, [&](Point point) { return point[a]; });
    const double range = high[a] - low[a];
    const double padding =
        range > 1e-12 * std::abs(low[a]) ? 0.06 * range : 1 + 1e-3 * std::abs(low[a]);
    Axis& axis = a == 0 ? figure.x : figure.y;
    axis.low = low[a] - padding;
    axis.high = high[a] + padding;
  }
}

bool draw_points(Figure& figure, std::span<const Point> points, const Labels& y,
                 Series::Kind kind) {
  constexpr std::size_t cells = 130;  // per axis
  const auto counts = count_classes(y);
  const double size = points.size() > 600 ? 4 : 7;
  const std::size_t first = figure.series.size();
  for (std::size_t k = 0; k < counts.size(); ++k) {
    const bool in_legend = kind == Series::Kind::points && k < max_legend_entries;
    const std::string label = in_legend ? y.classes.names[k] : "";
    figure.series.push_back({kind, get_class_colour(k), {{}}, label, k % marker_count, size});
  }
  const auto get_cell = [](const Axis& axis, double value) {
    return static_cast<std::size_t>((value - axis.low) / (axis.high - axis.low) * cells) % cells;
  };
  std::vector<bool> occupied(cells * cells);
  bool is_sampled = false;
  // Random order gives a class a cell with a probability proportional to its rows there.
  for (const RowId row : Random(0).permutation(points.size())) {
    const std::int32_t k = y.codes[row];
    const auto [u, v] = points[row];
    auto is_occupied = occupied[get_cell(figure.x, u) * cells + get_cell(figure.y, v)];
    if (is_occupied && points.size() > 2000 && counts[k] * counts.size() > 1000) {
      is_sampled = true;
      continue;
    }
    is_occupied = true;
    figure.series[first + k].paths[0].push_back(points[row]);
  }
  // Rare classes are drawn last.
  if (is_sampled) {
    std::ranges::stable_sort(std::span(figure.series).subspan(first), std::greater{},
                             [](const Series& series) { return series.paths[0].size(); });
  }
  return is_sampled;
}

}  // namespace rosenblatt
