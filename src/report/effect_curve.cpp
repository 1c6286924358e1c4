// A column's partial dependence (Friedman, 2001): the mean score of some rows as it alone varies.

#include <cmath>
#include <numeric>
#include <ranges>

#include "data/columns.hpp"
#include "data/unicode.hpp"
#include "features/binned_column.hpp"
#include "report/palette.hpp"
#include "report/scatter.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/workflow.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t max_row_count = 256;
constexpr std::size_t max_point_count = 100;
constexpr std::size_t max_category_count = 12;

/// The values that a column takes in turn.
struct Sweep {
  Axis axis;
  std::vector<double> positions{};
  std::function<void(Table&, std::size_t point)> assign{};
};

Sweep sweep_categories(const StringColumn& cells, std::size_t index) {
  std::vector<std::size_t> counts(cells.dictionary.size());
  for (const std::uint32_t code : cells.codes) ++counts[code];
  std::vector<std::size_t> codes(std::from_range, std::views::iota(0UZ, counts.size()));
  std::ranges::stable_sort(codes, std::greater{}, [&](std::size_t code) { return counts[code]; });
  codes.resize(std::min(codes.size(), max_category_count));
  Sweep sweep{{"", -0.6, static_cast<double>(codes.size()) - 0.4}};
  for (const std::size_t code : codes) {
    sweep.positions.push_back(static_cast<double>(sweep.positions.size()));
    sweep.axis.names.emplace_back(cells.dictionary[code].empty() ? "(missing)"
                                                                 : cells.dictionary[code]);
  }
  sweep.assign = [&cells, codes, index](Table& rows, std::size_t point) {
    rows.string_columns[index] = {{}, std::vector<std::uint32_t>(rows.rows)};
    rows.string_columns[index].dictionary.push_back(cells.dictionary[codes[point]]);
  };
  return sweep;
}

/// `move` gives a row's new value from its old one and a position.
Sweep sweep_numbers(std::vector<double> positions, std::size_t index, auto move) {
  const double margin = positions.size() > 1 ? 0.03 * (positions.back() - positions.front()) : 1;
  return {{"", positions.front() - margin, positions.back() + margin},
          positions,
          [=](Table& rows, std::size_t point) {
            for (std::size_t k = index; k < rows.numbers.values.size(); k += rows.numbers.columns) {
              rows.numbers.values[k] = move(rows.numbers.values[k], positions[point]);
            }
          }};
}

/// Quantiles of the distinct values, from the first to the last percentile of the rows.
std::vector<double> list_positions(const OwnedMatrix& numbers, std::size_t index,
                                   const std::string& name) {
  std::vector<double> values;
  for (std::size_t k = index; k < numbers.values.size(); k += numbers.columns) {
    if (!std::isnan(numbers.values[k])) values.push_back(numbers.values[k]);
  }
  if (values.empty()) {
    throw DataError(format_text("the column {} has no values to plot", quote(name)));
  }
  std::ranges::sort(values);
  const auto tail = std::ssize(values) / 100;
  if (values[tail] < values.end()[-1 - tail]) values = {values.begin() + tail, values.end() - tail};
  values.erase(std::ranges::unique(values).begin(), values.end());
  const std::size_t count = std::min(values.size(), max_point_count);
  std::vector<double> positions;
  positions.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    positions.push_back(values[i * (values.size() - 1) / std::max(count - 1, 1UZ)]);
  }
  return positions;
}

/// Each part moves by whole periods of the shorter parts, which so stay as they are.
Sweep sweep_date(const Table& table, const Slot& slot, std::string_view part) {
  using enum BinnedColumn::Kind;
  const auto count_from = [](int first, int count) {
    return std::vector<double>(std::from_range, std::views::iota(first, first + count));
  };
  if (part == "hour") {
    return sweep_numbers(count_from(0, 24), slot.index, [](double days, double target) {
      return std::floor(days) + (target + 0.5) / 24;
    });
  }
  if (part == "weekday") {
    Sweep sweep = sweep_numbers(count_from(0, 7), slot.index, [](double days, double target) {
      return days + target + 1 - get_date_part(days, weekday);
    });
    sweep.axis.names = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
    return sweep;
  }
  if (part == "month") {
    return sweep_numbers(count_from(1, 12), slot.index, [](double days, double target) {
      while (std::abs(target - get_date_part(days, month)) > 0) {
        days += target > get_date_part(days, month) ? 7 : -7;
      }
      return days;
    });
  }
  constexpr double days_per_year = 365.2425;
  auto years = list_positions(table.numbers, slot.index, table.schema.columns[slot.column].name);
  for (double& value : years) value = 1970 + value / days_per_year;
  return sweep_numbers(years, slot.index, [](double days, double year) {
    return days + 7 * std::round(((year - 1970) * days_per_year - days) / 7);
  });
}

Sweep make_sweep(const Table& table, const std::string& name) {
  const auto& fields = table.schema.columns;
  if (fields.empty()) {
    throw OptionError("an effect curve needs a table with columns, not sparse rows");
  }
  const std::vector header(std::from_range, fields | std::views::transform(&Field::name));
  std::string_view part;
  for (const std::string_view each : {"hour", "weekday", "month"}) {
    if (name.ends_with(format_text(" ({})", each)) && !std::ranges::contains(header, name)) {
      part = each;
    }
  }
  const Slot slot = get_slots(table.schema)[find_column(
      name.substr(0, name.size() - (part.empty() ? 0 : part.size() + 3)), header, header.size())];
  const Field& field = fields[slot.column];
  const bool is_date = slot.kind == ColumnKind::numeric && !field.date_format.value_or("").empty();
  if (!part.empty() && !is_date) {
    throw OptionError(format_text("the column {} has no dates", quote(field.name)));
  }
  if (slot.kind != ColumnKind::numeric && slot.kind != ColumnKind::categorical) {
    throw OptionError(format_text(
        "an effect curve needs a numeric or categorical column, but the kind of {} is {}",
        quote(field.name), to_string(slot.kind)));
  }
  Sweep sweep = is_date ? sweep_date(table, slot, part)
                : slot.kind == ColumnKind::categorical
                    ? sweep_categories(table.string_columns[slot.index], slot.index)
                    : sweep_numbers(list_positions(table.numbers, slot.index, field.name),
                                    slot.index, [](double, double target) { return target; });
  sweep.axis.label = part.empty() ? field.name : format_text("{} ({})", field.name, part);
  return sweep;
}

}  // namespace

Figure plot_effect(const Model& model, const Table& table, const std::string& column) {
  if (table.rows == 0) throw DataError("there are no rows to plot");
  const Sweep sweep = make_sweep(table, column);
  std::vector<std::uint32_t> indices(std::min(table.rows, max_row_count));
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = i * table.rows / indices.size();
  const Table sample = take_rows(table, indices);
  const auto compute_means = [&](const Table& rows) {
    const Scores scores = decision_function(model, rows);
    std::vector<double> means(scores.columns);
    for (std::size_t k = 0; k < scores.values.size(); ++k) {
      means[k % scores.columns] += scores.values[k] / static_cast<double>(rows.rows);
    }
    return means;
  };
  const auto baseline = compute_means(sample);
  std::vector<std::vector<Point>> curves(baseline.size());
  for (std::size_t point = 0; point < sweep.positions.size(); ++point) {
    Table rows = sample;
    sweep.assign(rows, point);
    for (auto [curve, mean, base] : std::views::zip(curves, compute_means(rows), baseline)) {
      curve.push_back({sweep.positions[point], mean - base});
    }
  }

  const auto get_size = [&](std::size_t v) {
    return std::ranges::max(curves[v] |
                            std::views::transform([](Point p) { return std::abs(p[1]); }));
  };
  std::vector<std::size_t> shown(std::from_range, std::views::iota(0UZ, curves.size()));
  std::ranges::stable_sort(shown, std::greater{}, get_size);
  const double limit = get_size(shown[0]) > 0 ? get_size(shown[0]) : 1;
  if (!std::isfinite(limit)) throw DataError("cannot plot scores that overflowed");
  const bool is_binary = curves.size() == 1;
  Figure figure{
      "Effect of " + sweep.axis.label,
      {},
      sweep.axis,
      {is_binary ? "change in the score for " + model.classes.names.back() : "change in the score",
       0, 0},
      true};
  figure.notes.push_back(
      format_text("The mean over {} rows, with their other columns as they are.", sample.rows));
  if (shown.size() > 8) figure.notes.emplace_back("Only the 8 classes that change most are drawn.");
  shown.resize(std::min(shown.size(), 8UZ));
  std::ranges::sort(shown);
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const auto& curve = curves[shown[i]];
    const std::string label = is_binary ? "" : model.classes.names[shown[i]];
    const bool has_line = sweep.axis.names.empty();
    if (has_line) {
      figure.series.push_back({Series::Kind::line, get_class_colour(i), {curve}, label});
    }
    if (curve.size() <= 24) {
      figure.series.push_back({Series::Kind::points,
                               get_class_colour(i),
                               {curve},
                               has_line ? "" : label,
                               i % marker_count,
                               has_line ? 5. : 9.});
    }
    for (const Point point : curve) {
      figure.y.low = std::min(figure.y.low, point[1] - 0.08 * limit);
      figure.y.high = std::max(figure.y.high, point[1] + 0.08 * limit);
    }
  }
  return figure;
}

}  // namespace rosenblatt
