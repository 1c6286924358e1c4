#include "features/input_statistics.hpp"

#include <algorithm>
#include <cmath>

#include "data/association.hpp"
#include "features/outliers.hpp"

namespace rosenblatt {
namespace {

/// The moments of each column's values that are not missing. They are summed about `pivots`, which
/// keeps their precision and makes a constant column's exact.
std::vector<Moments> compute_moments(const OwnedMatrix& numbers, std::span<const double> pivots) {
  const std::size_t width = numbers.columns;
  std::vector<double> counts(width);
  std::vector<double> sums(width);
  std::vector<double> squares(width);
  for (std::size_t at = 0; at < numbers.values.size(); at += width) {
    for (std::size_t j = 0; j < width; ++j) {
      const double value = numbers.values[at + j];
      const double offset = std::isnan(value) ? 0 : value - pivots[j];
      counts[j] += std::isnan(value) ? 0 : 1;
      sums[j] += offset;
      squares[j] += offset * offset;
    }
  }
  std::vector<Moments> columns(width);
  for (std::size_t j = 0; j < width; ++j) {
    const double offset = std::isfinite(sums[j]) ? sums[j] * invert_scale(counts[j]) : 0;
    columns[j] = {counts[j], pivots[j] + offset,
                  squares[j] * invert_scale(counts[j]) - offset * offset};
  }
  return columns;
}

/// A column's values in these rows, less the missing ones; or if there are none, its first value.
std::vector<double> sample_column(const OwnedMatrix& numbers, std::size_t j,
                                  std::span<const RowId> rows) {
  std::vector<double> sample;
  sample.reserve(rows.size());
  for (const RowId row : rows) {
    const double value = numbers.values[row * numbers.columns + j];
    if (!std::isnan(value)) sample.push_back(value);
  }
  for (std::size_t at = j; sample.empty() && at < numbers.values.size(); at += numbers.columns) {
    if (!std::isnan(numbers.values[at])) sample.push_back(numbers.values[at]);
  }
  return sample;
}

Moments discount_outliers(const Moments& moments, std::vector<double> sample) {
  const auto interval = find_inlier_interval(sample, std::sqrt(moments.variance));
  if (!interval) return moments;
  Moments clipped;
  for (const double value : sample) {
    clipped.add(std::clamp(value, interval->lower, interval->upper));
  }
  clipped.count = moments.count;
  return clipped;
}

bool is_missingness_predictive(const Table& table, std::size_t j) {
  ClassCounts missing(table.labels.classes.size());
  ClassCounts present = missing;
  for (std::size_t row = 0; row < table.labels.get_row_count(); ++row) {
    auto& counts =
        std::isnan(table.numbers.values[row * table.numbers.columns + j]) ? missing : present;
    for (const auto label : table.labels.get_row(row)) ++counts[label];
  }
  return differ_significantly(missing, present);
}

}  // namespace

std::vector<InputStatistics> compute_input_statistics(const Table& table) {
  const OwnedMatrix& numbers = table.numbers;
  const std::size_t width = numbers.columns;
  const auto row_count = static_cast<double>(table.rows);
  const auto sample_rows = select_sample_rows(table.rows, static_cast<double>(width));
  std::vector<double> pivots(width);
  for (std::size_t j = 0; j < width; ++j) {
    auto sample =
        sample_column(numbers, j, std::span(sample_rows).first(std::min(sample_rows.size(), 5UZ)));
    std::ranges::sort(sample);
    if (!sample.empty()) pivots[j] = sample[sample.size() / 2];
  }

  const auto columns = compute_moments(numbers, pivots);
  std::vector<InputStatistics> statistics;
  for (std::size_t j = 0; j < width; ++j) {
    Moments exact = columns[j];
    const bool is_rounding_noise = exact.variance != 0 && !exact.has_variation();
    if (!exact.has_variation()) exact = {exact.count, pivots[j], 0};
    Moments robust = discount_outliers(exact, sample_column(numbers, j, sample_rows));
    double fill = robust.mean;
    // A checkbox has one value or none, so the mean would erase it.
    if (exact.variance == 0 && exact.count > 0 && exact.count < row_count &&
        is_missingness_predictive(table, j)) {
      fill = exact.mean == 0 ? 1 : 0;
      exact.update(fill - exact.mean, 1 - exact.count / row_count);
      exact.count = row_count;
      robust = exact;
    }
    statistics.push_back({exact, robust, fill, is_rounding_noise});
  }
  return statistics;
}

}  // namespace rosenblatt
