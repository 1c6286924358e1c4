// Verifies separability certificates on the original rows, independently of any solver.
#pragma once

#include <map>
#include <optional>

#include "algorithms/convex/signed_rows.hpp"

namespace rosenblatt {

struct Hyperplane {
  std::vector<double> weights;
  double bias;
};

using ConvexCombination = std::map<RowId, double>;

/// Normalizes `plane`. Returns its minimum margin if every margin exceeds its rounding error bound.
std::optional<double> verify_margin(SignedRows& rows, Hyperplane& plane);

/// `combination` with each class's weights normalized to sum to 1, if the two weighted means then
/// agree in every column, to 1e-9 of the spread of its rows.
std::optional<ConvexCombination> verify_hull_intersection(SignedRows& rows,
                                                          const ConvexCombination& combination);

}  // namespace rosenblatt
