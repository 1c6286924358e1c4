#include <cmath>

#include "data/checks.hpp"
#include "model/consistency.hpp"
#include "report/contours.hpp"
#include "report/palette.hpp"
#include "report/projection.hpp"
#include "report/scatter.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

using enum Series::Kind;

using PointScorer = std::function<Scores(std::span<const Point>)>;

/// Scores `batch_size` points at a time, since each may expand to a very wide row.
ScoreGrid score_grid(const Figure& figure, std::size_t cells, std::size_t batch_size,
                     const PointScorer& score) {
  ScoreGrid grid{cells};
  const std::size_t corners = (cells + 1) * (cells + 1);
  std::vector<Point> points;
  for (std::size_t i = 0; i < corners; ++i) {
    points.push_back(grid.get_corner(figure, i));
    if (points.size() < batch_size && i + 1 < corners) continue;
    const Scores scores = score(points);
    check_finite(scores.values, "the scores to plot");
    if (scores.rows() != points.size()) throw DataError("expected one row of scores per input row");
    grid.scores.columns = scores.columns;
    grid.scores.values.append_range(scores.values);
    points.clear();
  }
  return grid;
}

/// The scores that are linear across the plane and agree with `grid` at three of its corners.
PointScorer make_linear_scorer(const Figure& figure, const ScoreGrid& grid) {
  return [&figure, grid](std::span<const Point> points) {
    const auto origin = grid.scores.row(0);
    const auto right = grid.scores.row(grid.cells);
    const auto top = grid.scores.row(grid.cells * (grid.cells + 1));
    Scores scores{{}, origin.size()};
    for (const auto [x, y] : points) {
      const double u = (x - figure.x.low) / (figure.x.high - figure.x.low);
      const double v = (y - figure.y.low) / (figure.y.high - figure.y.low);
      for (std::size_t k = 0; k < origin.size(); ++k) {
        scores.values.push_back(origin[k] + u * (right[k] - origin[k]) + v * (top[k] - origin[k]));
      }
    }
    return scores;
  };
}

bool are_close(const Scores& a, const Scores& b) {
  const auto [low, high] = std::ranges::minmax(a.values);
  const double tolerance = 1e-5 * (high - low);
  const auto is_close = [=](double x, double y) { return std::abs(x - y) <= tolerance; };
  return high > low && std::ranges::equal(a.values, b.values, is_close);
}

void draw_margin(Figure& figure, const ScoreGrid& grid, const Scores& scores, const Labels& y) {
  double margin = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < y.codes.size(); ++i) {
    margin = std::min(margin, (y.codes[i] == 1 ? 1 : -1) * scores.values[i]);
  }
  if (!(margin > 0)) {
    figure.notes.emplace_back("There is no margin: some training rows are on the wrong side.");
    return;
  }
  const auto& corners = grid.scores.values;
  const double slope = std::hypot((corners[1] - corners[0]) / (figure.x.high - figure.x.low),
                                  (corners[2] - corners[0]) / (figure.y.high - figure.y.low));
  Series series{dashes, "#666666", {}, format_text("margin {:.3g}", margin / slope)};
  for (int k : {0, 1}) series.paths.append_range(trace_region(figure, grid, k, margin).border);
  figure.series.push_back(std::move(series));
}

void draw_regions(Figure& figure, const ScoreGrid& grid, RegionStyle style) {
  Series border{line, text_colour, {}, style == RegionStyle::boundary ? "boundary" : ""};
  const std::int32_t class_count = std::max<std::int32_t>(static_cast<int>(grid.scores.columns), 2);
  for (std::int32_t k = 0; k < class_count; ++k) {
    Region region = trace_region(figure, grid, k);
    if (k > 0) border.paths.append_range(region.border);
    if (style != RegionStyle::shaded) continue;
    figure.series.push_back({area, get_class_colour(k, 0.18), std::move(region.polygons)});
  }
  figure.series.push_back(std::move(border));
}

void check_plot_rows(const PlotRows& rows, std::size_t width) {
  check_width(width, rows.x, false);
  check_rows(rows.x);
  check_labels(rows.y, row_count(rows.x));
}

}  // namespace

Figure plot_regions(const std::function<Scores(const OwnedMatrix&)>& score,
                    const PlotRows& training, const std::optional<PlotRows>& test,
                    const RegionOptions& options) {
  const std::size_t width = column_count(training.x);
  check_plot_rows(training, width);
  if (test) check_plot_rows(*test, width);
  const Projection plane(training.x, options);
  const bool shaded = options.style == RegionStyle::shaded;
  const char* title = shaded ? "Decision regions" : "Decision boundary";
  Figure figure{title, plane.notes, {plane.labels[0]}, {plane.labels[1]}, !shaded};
  auto points = plane.project(training.x);
  if (test) points.append_range(plane.project(test->x));
  fit_axes(figure, points);
  const auto training_points = std::span(points).first(training.y.codes.size());

  // A few points determine a linear model, which saves scoring many wide rows.
  const std::size_t batch_size = 4'000'000 / width + 1;
  const PointScorer exact = [&](auto inputs) { return score(plane.unproject(inputs)); };
  const ScoreGrid coarse = score_grid(figure, 4, batch_size, exact);
  const PointScorer linear = make_linear_scorer(figure, coarse);
  const bool is_linear = are_close(coarse.scores, score_grid(figure, 4, batch_size, linear).scores);
  const bool is_straight = is_linear && coarse.scores.columns == 1;
  const auto max_cells = static_cast<std::size_t>(std::sqrt(2e7 / static_cast<double>(width)));
  const auto cells = is_straight ? 1 : is_linear ? 160 : std::clamp(max_cells, 12UZ, 160UZ);
  const ScoreGrid grid = score_grid(figure, cells, batch_size, is_linear ? linear : exact);
  draw_regions(figure, grid, options.style);
  if (!shaded && is_straight && plane.preserves_scores) {
    draw_margin(figure, grid, linear(training_points), training.y);
  }

  bool is_sampled = draw_points(figure, training_points, training.y, Series::Kind::points);
  if (test) {
    is_sampled |=
        draw_points(figure, std::span(points).subspan(training_points.size()), test->y, rings);
    figure.series.push_back({rings, text_colour, {}, "test rows"});
  }
  if (is_sampled) {
    figure.notes.push_back(
        format_text("Where the {} rows overlap, only some are drawn.", points.size()));
  }
  return figure;
}

}  // namespace rosenblatt
