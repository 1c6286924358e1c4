#include "report/projection.hpp"

#include <cmath>
#include <numeric>
#include <ranges>

#include "data/random.hpp"
#include "features/scaler.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"
#include "simd/row_loops.hpp"

namespace rosenblatt {
namespace {

using Vector = std::span<const double>;

double dot(Vector a, Vector b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

double dot(const RowView& x, Vector weights) {
  return x.sparse ? ordered_dot(weights.data(), x.as_sparse())
                  : ordered_dot(weights.data(), x.as_dense());
}

/// Makes `direction` a unit vector orthogonal to `excluded`, or zero if it is nearly parallel.
void orthonormalize(std::vector<double>& direction, Vector excluded) {
  const double before = std::sqrt(dot(direction, direction));
  const double overlap = dot(excluded, direction);
  for (std::size_t j = 0; j < excluded.size(); ++j) direction[j] -= overlap * excluded[j];
  const double length = std::sqrt(dot(direction, direction));
  for (double& component : direction) component = length > 1e-9 * before ? component / length : 0;
}

std::vector<double> multiply_elements(Vector values, Vector factors) {
  return {std::from_range, std::views::zip_transform(std::multiplies{}, values, factors)};
}

/// A factor of 0 marks a constant column, whose quotient is 0.
std::vector<double> divide_elements(Vector values, Vector factors) {
  const auto divide = [](double value, double factor) { return factor > 0 ? value / factor : 0; };
  return {std::from_range, std::views::zip_transform(divide, values, factors)};
}

/// The first principal component of the scaled rows orthogonal to `excluded`, by power iteration.
std::vector<double> find_principal_direction(const Matrix& x, Vector means, Vector factors,
                                             Vector excluded) {
  Random random(0);
  auto rows = random.permutation(row_count(x));
  rows.resize(std::min<std::size_t>(rows.size(), 3000));
  std::vector<double> direction(means.size());
  for (double& component : direction) component = random.uniform() - 0.25;
  RowBuffer buffer;
  for (int iteration = 0; iteration < 40; ++iteration) {
    const auto coefficients = multiply_elements(direction, factors);
    const double offset = dot(means, coefficients);
    std::ranges::fill(direction, 0);
    double total = 0;
    for (const RowId row : rows) {
      const RowView features = buffer.read(x, row);
      const double coordinate = dot(features, coefficients) - offset;
      total += coordinate;
      for (std::size_t k = 0; k < features.size; ++k) {
        direction[features.column(k)] += coordinate * features.values[k];
      }
    }
    for (std::size_t j = 0; j < means.size(); ++j) {
      direction[j] = (direction[j] - total * means[j]) * factors[j];
    }
    orthonormalize(direction, excluded);
  }
  return direction;
}

}  // namespace

Projection::Projection(const Matrix& x, const RegionOptions& options) {
  const std::size_t width = column_count(x);
  const Scaler scaler = Scaler::fit(x);
  std::vector<double> factors(width);
  for (std::size_t j = 0; j < width; ++j) {
    origin_.push_back(scaler.column(j).mean);
    factors[j] = scaler.column(j).factor;
  }
  if (options.features || width <= 2) {
    select_features(options, options.features.value_or(std::array<std::size_t, 2>{0, 1}));
  } else {
    fit_directions(x, factors, options.normal);
  }
}

void Projection::select_features(const RegionOptions& options,
                                 std::array<std::size_t, 2> features) {
  const std::size_t width = origin_.size();
  if (options.features && (features[0] == features[1] || std::ranges::max(features) >= width)) {
    throw OptionError(format_text("choose two different features with indices below {}", width));
  }
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::size_t j = features.at(axis);
    basis_.at(axis).resize(width);
    if (j == width) continue;  // there is only one feature
    origin_[j] = 0;
    basis_.at(axis)[j] = 1;
    labels.at(axis) = j < options.names.size() ? options.names[j] : format_text("feature {}", j);
  }
  coefficients_ = basis_;
  preserves_scores = width <= 2;
  if (width > 2) notes = {"A slice: the regions hold the other features at typical values."};
}

void Projection::fit_directions(const Matrix& x, Vector factors, Vector normal) {
  preserves_scores = normal.size() == factors.size();
  std::vector<double> first = preserves_scores ? divide_elements(normal, factors)
                                               : find_principal_direction(x, origin_, factors, {});
  orthonormalize(first, {});
  const std::vector<double> second = find_principal_direction(x, origin_, factors, first);
  coefficients_ = {multiply_elements(first, factors), multiply_elements(second, factors)};
  basis_ = {divide_elements(first, factors), divide_elements(second, factors)};
  labels = {preserves_scores ? "along the weights" : "first principal component",
            preserves_scores ? "main direction across the weights" : "second principal component"};
  notes = {format_text("A projection of {} scaled features.", factors.size()),
           preserves_scores
               ? "Each row lies on the side where the model puts it."
               : "The model sees every feature, so it may class a row unlike its place here."};
}

std::vector<Point> Projection::project(const Matrix& x) const {
  const auto& [u, v] = coefficients_;
  const Point offset{dot(origin_, u), dot(origin_, v)};
  std::vector<Point> points(row_count(x));
  RowBuffer buffer;
  for (auto [row, point] : std::views::enumerate(points)) {
    const RowView features = buffer.read(x, row);
    point = {dot(features, u) - offset[0], dot(features, v) - offset[1]};
  }
  return points;
}

OwnedMatrix Projection::unproject(std::span<const Point> points) const {
  OwnedMatrix rows{{}, {}, {}, origin_.size()};
  rows.values.reserve(points.size() * origin_.size());
  for (const auto [u, v] : points) {
    for (std::size_t j = 0; j < origin_.size(); ++j) {
      rows.values.push_back(origin_[j] + u * basis_[0][j] + v * basis_[1][j]);
    }
  }
  return rows;
}

}  // namespace rosenblatt
