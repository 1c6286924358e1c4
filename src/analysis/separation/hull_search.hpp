#pragma once

#include <functional>

#include "analysis/separation/certificates.hpp"
#include "analysis/separation/gram_factor.hpp"

namespace rosenblatt {

/// Finds the point nearest the origin in the convex hull of the signed rows y (x, 1). It is the
/// origin if the class hulls intersect, and otherwise the best hyperplane, with norm the margin.
///
/// This is least distance programming (Lawson and Hanson, 1974): with a = (y x, y, 1) for each row,
/// find u >= 0 that minimizes the residual (0, 0, 1) - sum of u a. Rows enter the active set (u >
/// 0) one at a time, and leave when a least-squares step would make their u negative.
class HullSearch {
 public:
  explicit HullSearch(SignedRows& rows);

  /// Activates the rows with the largest violations, then selects new candidates. Returns false if
  /// no further progress is possible.
  bool run_iteration(const std::function<bool()>& should_continue);

  /// Whether the plane separates the rows, up to rounding.
  [[nodiscard]] bool is_separated() const { return min_margin_ > 0; }
  [[nodiscard]] bool is_intersecting() const { return get_squared_residual() < 1e-14; }
  [[nodiscard]] Hyperplane get_plane() const;
  [[nodiscard]] ConvexCombination get_combination() const;
  /// An upper bound on the margin of any hyperplane.
  [[nodiscard]] double get_margin_bound() const;

 private:
  struct ActiveRow {
    RowId row;
    double y;
    RowBuffer copy;
    RowView x;
    double weight = 0;
  };
  /// A vector of the same shape as the a's.
  struct AugmentedVector {
    WeightTable head;
    double last = 0;

    [[nodiscard]] double dot(const RowView& x, double y) const;
    void add(const ActiveRow& active, double step);
    [[nodiscard]] double squared_norm() const;
  };

  [[nodiscard]] double get_squared_residual() const { return residual_.squared_norm(); }
  /// The rate at which the row would reduce the residual; positive if it violates the margin.
  double compute_violation(RowId row) { return residual_.dot(rows_.read(row), rows_.sign(row)); }
  [[nodiscard]] std::vector<double> project(const AugmentedVector& vector) const;
  bool activate(RowId row);
  void solve_weights();
  void select_candidates();

  SignedRows& rows_;
  std::vector<ActiveRow> active_rows_;
  GramFactor factor_;
  AugmentedVector residual_;
  AugmentedVector scratch_;
  std::vector<RowId> candidates_;
  double min_margin_ = 0;
};

}  // namespace rosenblatt
