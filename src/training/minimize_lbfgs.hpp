#pragma once

#include <functional>
#include <optional>
#include <span>

namespace rosenblatt {

/// Writes the gradient at `point` and returns the value, or std::nullopt to stop the search.
using Objective =
    std::function<std::optional<double>(std::span<const double> point, std::span<double> gradient)>;

enum class MinimizeStatus {
  ended_by_objective,
  zero_gradient,
  line_search_failed  ///< also the result of convergence to rounding error
};

/// L-BFGS, from LBFGS++.
MinimizeStatus minimize_lbfgs(const Objective& objective, std::span<const double> start);

}  // namespace rosenblatt
