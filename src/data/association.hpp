// Significance tests of whether a property of the rows is associated with their labels.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace rosenblatt {

/// The number of rows of each class in a group.
using ClassCounts = std::vector<double>;

/// Whether a chi-squared statistic exceeds about its 99.9th percentile.
inline bool is_significant(double statistic, double degrees_of_freedom) {
  return statistic > degrees_of_freedom + 4.4 * std::sqrt(degrees_of_freedom) + 5.5;
}

/// A G-test of whether two groups have different class distributions. `test_count` is the number of
/// such tests among which any positive result counts.
inline bool differ_significantly(std::span<const double> first, std::span<const double> second,
                                 double test_count = 1) {
  const auto entropy_term = [](double count) { return count > 0 ? count * std::log(count) : 0; };
  double first_total = 0;
  double second_total = 0;
  double half_statistic = 0;
  double class_count = 0;
  for (std::size_t k = 0; k < first.size(); ++k) {
    first_total += first[k];
    second_total += second[k];
    half_statistic +=
        entropy_term(first[k]) + entropy_term(second[k]) - entropy_term(first[k] + second[k]);
    class_count += first[k] + second[k] > 0 ? 1 : 0;
  }
  half_statistic += entropy_term(first_total + second_total) - entropy_term(first_total) -
                    entropy_term(second_total);
  return is_significant(2 * (half_statistic - std::log(test_count)),
                        std::max(class_count - 1, 1.0));
}

}  // namespace rosenblatt
