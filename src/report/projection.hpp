#pragma once

#include "rosenblatt/plot.hpp"

namespace rosenblatt {

/// The plane in feature space that a plot shows.
class Projection {
 public:
  Projection(const Matrix& x, const RegionOptions& options);

  [[nodiscard]] std::vector<Point> project(const Matrix& x) const;
  /// The rows at these coordinates on the plane.
  [[nodiscard]] OwnedMatrix unproject(std::span<const Point> points) const;

  std::array<std::string, 2> labels;
  std::vector<std::string> notes;
  /// Whether every row has the same scores as its projection.
  bool preserves_scores = false;

 private:
  void select_features(const RegionOptions& options, std::array<std::size_t, 2> features);
  void fit_directions(const Matrix& x, std::span<const double> factors,
                      std::span<const double> normal);

  std::vector<double> origin_;
  std::array<std::vector<double>, 2> basis_;         // the change in a row per unit of each axis
  std::array<std::vector<double>, 2> coefficients_;  // a coordinate is (row - origin) . this
};

}  // namespace rosenblatt
