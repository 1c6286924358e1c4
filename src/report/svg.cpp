#include "report/svg.hpp"

#include <cmath>

#include "report/markup.hpp"
#include "report/palette.hpp"

#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

using enum Series::Kind;

constexpr double character_width = 7.2;
constexpr std::size_t max_name_width = 36;

double measure_text(std::string_view text) {
  return character_width *
         static_cast<double>(measure_display_width(truncate_text(text, max_name_width)));
}

using Ticks = std::vector<std::pair<double, std::string>>;

/// Returns about six ticks, at round numbers.
Ticks choose_ticks(const Axis& axis) {
  Ticks ticks;
  for (const auto& name : axis.names) ticks.emplace_back(ticks.size(), name);
  if (!ticks.empty()) return ticks;
  const double ideal = (axis.high - axis.low) / 7;
  const double power = std::pow(10, std::floor(std::log10(ideal)));
  const int multiple = ideal > 5 * power ? 10 : ideal > 2 * power ? 5 : ideal > power ? 2 : 1;
  const double step = power * multiple;
  const double first = std::ceil(axis.low / step);
  for (int i = 0; i < 10 && (first + i) * step <= axis.high; ++i) {
    const double value = (first + i) * step + 0.0;  // + 0.0 turns -0 into 0
    ticks.emplace_back(value, format_text("{:.13g}", value));
  }
  return ticks;
}

double measure_ticks(const Ticks& ticks) {
  double width = 0;
  for (const auto& tick : ticks) width = std::max(width, measure_text(tick.second));
  return width;
}

std::string draw_marker(std::size_t shape, double x, double y, double size) {
  const double r = size / 2;
  switch (shape % marker_count) {
    case 0:
      return format_text("M{0:.1f} {1:.1f}a{2} {2} 0 1 0 0 {3}a{2} {2} 0 1 0 0 -{3}z", x, y - r,
                         format_number(r), format_number(size));
    case 1:
      return format_text("M{0:.1f} {1:.1f}v{2:.1f}h{2:.1f}v-{2:.1f}z", x - 0.9 * r, y - 0.9 * r,
                         0.9 * size);
    case 3:
      return format_text("M{0:.1f} {1:.1f}l-{2:.1f} {2:.1f} {2:.1f} {2:.1f} {2:.1f} -{2:.1f}z", x,
                         y - 1.2 * r, 1.2 * r);
    default:
      const double up = shape % marker_count == 2 ? r : -r;
      return format_text("M{:.1f} {:.1f}l{:.1f} {:.1f}h{:.1f}z", x, y - 1.2 * up, -1.15 * r, 2 * up,
                         2.3 * r);
  }
}

std::string draw_path(const Series& series, std::string_view data) {
  const std::string colour = escape_markup(series.colour);
  const std::string paint =
      series.kind == area || series.kind == points
          ? format_text(R"(fill="{}")", colour)
          : format_text(R"(fill="{}" stroke="{}" stroke-width="1.6" stroke-linejoin="round"{})",
                        series.kind == rings ? "#ffffff" : "none", colour,
                        series.kind == dashes ? R"( stroke-dasharray="6 4")" : "");
  return format_text("<path {} d=\"{}\"/>\n", paint, data);
}

std::string draw_text(double x, double y, std::string_view content,
                      std::string_view attributes = "") {
  return format_text("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes,
                     escape_markup(content));
}

std::string draw_line(double x, double y, double dx, double dy, std::string_view colour) {
  return format_text("<path stroke=\"{}\" d=\"M{:.1f} {:.1f}l{} {}\"/>\n", colour, x, y,
                     format_number(dx), format_number(dy));
}

std::string draw_axes(const Figure& figure, const Canvas& canvas) {
  const double axis_y = canvas.top + canvas.height;
  const auto has_grid = [&](const Axis& axis) { return figure.grid && axis.names.empty(); };
  std::string svg;
  for (const auto& [value, name] : choose_ticks(figure.x)) {
    const double x = canvas.left + canvas.to_pixels({value, 0})[0];
    if (has_grid(figure.x)) svg += draw_line(x, canvas.top, 0, canvas.height, "#e3e3e3");
    const std::string rotated =
        format_text(R"svg(text-anchor="end" transform="rotate(-40 {:.1f} {})")svg", x,
                    format_number(axis_y + 12));
    svg += draw_line(x, axis_y, 0, 4, text_colour);
    svg += draw_text(x, axis_y + 18, truncate_text(name, max_name_width),
                     canvas.rotates_labels ? rotated : R"(text-anchor="middle")");
  }
  for (const auto& [value, name] : choose_ticks(figure.y)) {
    const double y = canvas.top + canvas.to_pixels({0, value})[1];
    if (has_grid(figure.y)) svg += draw_line(canvas.left, y, canvas.width, 0, "#e3e3e3");
    svg += draw_line(canvas.left, y, -4, 0, text_colour) +
           draw_text(canvas.left - 8, y + 4, truncate_text(name, max_name_width),
                     R"(text-anchor="end")");
  }
  return svg +
         draw_text(canvas.left + canvas.width / 2, axis_y + canvas.bottom - 10,
                   truncate_text(figure.x.label, 70), R"(text-anchor="middle" font-size="13")") +
         draw_text(-canvas.top - canvas.height / 2, 20, truncate_text(figure.y.label, 56),
                   R"svg(text-anchor="middle" font-size="13" transform="rotate(-90)")svg");
}

std::string draw_legend(const Figure& figure, const Canvas& canvas) {
  const double x = canvas.left + canvas.width + 24;
  double y = canvas.top + 8;
  std::string svg;
  for (const Series& series : figure.series) {
    if (series.label.empty()) continue;
    const bool is_line = series.kind == line || series.kind == dashes;
    const std::string stroke = format_text("M{} {}h18", format_number(x - 9), format_number(y));
    const std::size_t shape = series.kind == area ? 1 : series.marker;
    svg += draw_path(series, is_line ? stroke : draw_marker(shape, x, y, 9));
    svg += draw_text(x + 15, y + 4, truncate_text(series.label, max_name_width));
    y += 18;
  }
  return svg;
}

}  // namespace

Canvas::Canvas(const Figure& figure)
    : left(measure_ticks(choose_ticks(figure.y)) + 42),
      top(42 + 14 * static_cast<double>(figure.notes.size())),
      figure_(figure) {
  const Ticks ticks = choose_ticks(figure.x);
  rotates_labels = (measure_ticks(ticks) + 6) * static_cast<double>(ticks.size()) > width;
  bottom = rotates_labels ? 52 + 0.66 * measure_ticks(ticks) : 52;
  if (rotates_labels) left = std::max(left, 0.77 * measure_ticks(ticks));
  height = std::max(height, 16 * static_cast<double>(figure.y.names.size()));
  right = 24;
  for (const Series& series : figure.series) {
    if (!series.label.empty()) right = std::max(right, measure_text(series.label) + 50);
  }
}

Point Canvas::to_pixels(Point point) const {
  return {(point[0] - figure_.x.low) / (figure_.x.high - figure_.x.low) * width,
          (figure_.y.high - point[1]) / (figure_.y.high - figure_.y.low) * height};
}

std::string Canvas::to_path_data(const Series& series) const {
  const bool is_marker = series.kind == points || series.kind == rings;
  std::string data;
  for (const auto& part : series.paths) {
    for (const Point& point : part) {
      const auto [x, y] = to_pixels(point);
      data += is_marker ? draw_marker(series.marker, x, y, series.size)
                        : format_text("{}{:.1f} {:.1f}", &point == part.data() ? 'M' : 'L', x, y);
    }
    if (series.kind == area) data += 'z';
  }
  return data;
}

std::string to_svg(const Figure& figure) {
  const Canvas canvas(figure);
  const double width = canvas.left + canvas.width + canvas.right;
  const auto title_width = static_cast<std::size_t>(width - 24);
  std::string svg = format_text(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}")"
      R"( role="img" font-family="sans-serif" font-size="12" fill="{2}">)"
      "\n<title>{3}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n",
      width, canvas.top + canvas.height + canvas.bottom, text_colour, escape_markup(figure.title));
  svg += draw_text(12, 24, truncate_text(figure.title, title_width / 9),
                   R"(font-size="16" font-weight="bold")");
  double baseline = 29;
  for (const auto& note : figure.notes) {
    svg += draw_text(12, baseline += 14, note, R"(font-size="11" fill="#555555")");
  }
  svg += draw_axes(figure, canvas) + draw_legend(figure, canvas);

  const std::string bounds = format_text(R"(x="{:.1f}" y="{}" width="{}" height="{}")", canvas.left,
                                         format_number(canvas.top), format_number(canvas.width),
                                         format_number(canvas.height));
  svg += format_text("<svg class=\"area\" {}>\n", bounds);  // clips its children
  for (const Series& series : figure.series) svg += draw_path(series, canvas.to_path_data(series));
  for (const auto& [position, content, colour] : figure.captions) {
    const auto [x, y] = canvas.to_pixels(position);
    svg += draw_text(x, y + 4, content,
                     format_text(R"(text-anchor="middle" fill="{}")", escape_markup(colour)));
  }
  return svg + format_text("</svg>\n<rect {} fill=\"none\" stroke=\"{}\"/>\n</svg>\n", bounds,
                           text_colour);
}

}  // namespace rosenblatt
