#include "features/outliers.hpp"

#include <algorithm>
#include <cmath>

namespace rosenblatt {
namespace {

// In units of the bulk's radius, which is 1.15 standard deviations for normal data.
constexpr double max_deviation = 8;
constexpr double clip_radius = 4;

constexpr std::size_t min_sample_size = 8;

double select_quantile(std::span<double> values, double fraction) {
  const auto position = values.begin() + static_cast<std::ptrdiff_t>(
                                             fraction * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, position);
  return *position;
}

}  // namespace

std::optional<Interval> find_inlier_interval(std::span<double> sample, double deviation) {
  if (sample.size() < min_sample_size) return std::nullopt;
  // Most columns are ruled out without a selection: adjacent rows often differ by more than a
  // narrow bulk would allow.
  std::size_t jump_count = 0;
  for (std::size_t i = 1; i < sample.size(); ++i) {
    jump_count += std::abs(sample[i] - sample[i - 1]) > 2 * deviation / max_deviation ? 1 : 0;
  }
  if (2 * jump_count > sample.size()) return std::nullopt;

  // Ties with the median are left out, or a column that is mostly one value would have no radius.
  const double median = select_quantile(sample, 0.5);
  std::vector<double> distances;
  for (const double value : sample) {
    if (value != median) distances.push_back(std::abs(value - median));
  }
  if (distances.size() < min_sample_size) return std::nullopt;
  const double radius = select_quantile(distances, 0.75);
  if (!(deviation > max_deviation * radius)) return std::nullopt;
  return Interval{median - clip_radius * radius, median + clip_radius * radius};
}

std::vector<RowId> select_sample_rows(std::size_t row_count, double values_per_row) {
  const auto affordable = static_cast<std::size_t>(100'000 / std::max(values_per_row, 1.0));
  std::vector<RowId> rows(std::min(row_count, std::clamp<std::size_t>(affordable, 64, 1000)));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = static_cast<RowId>(i * row_count / rows.size());
  }
  return rows;
}

}  // namespace rosenblatt
