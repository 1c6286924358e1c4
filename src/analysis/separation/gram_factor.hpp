#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "simd/kernels.hpp"

namespace rosenblatt {

/// The Cholesky factor L of a Gram matrix, updated as vectors are added and removed.
class GramFactor {
 public:
  /// b = L^-1 b
  void solve_lower(std::span<double> b) const {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      double dot = 0;
      kernels_.dots(rows_[i].data(), 1, {b.data(), i}, &dot);
      b[i] = (b[i] - dot) / rows_[i][i];
    }
  }

  /// b = L^-T b
  void solve_upper(std::span<double> b) const {
    for (std::size_t i = rows_.size(); i-- > 0;) {
      b[i] /= rows_[i][i];
      kernels_.add(b.data(), {rows_[i].data(), i}, -b[i]);
    }
  }

  /// `coordinates` are L^-1 times the new vector's dot products, and `distance` is its distance
  /// from the span of the others.
  void append(std::vector<double> coordinates, double distance) {
    rows_.emplace_back(std::move(coordinates)).push_back(distance);
  }

  /// Each later row is left with one extra entry, which a Givens rotation eliminates.
  void remove(std::size_t index) {
    rows_.erase(rows_.begin() + static_cast<std::ptrdiff_t>(index));
    for (std::size_t i = index; i < rows_.size(); ++i) {
      const double length = std::hypot(rows_[i][i], rows_[i][i + 1]);
      const double cosine = rows_[i][i] / length;
      const double sine = rows_[i][i + 1] / length;
      for (auto& row : std::span(rows_).subspan(i)) {
        const double first = row[i];
        row[i] = cosine * first + sine * row[i + 1];
        row[i + 1] = cosine * row[i + 1] - sine * first;
      }
      rows_[i].pop_back();
    }
  }

 private:
  const Kernels& kernels_ = get_best_kernels();
  std::vector<std::vector<double>> rows_;
};

}  // namespace rosenblatt
