// The limits that docs/input.md states.
#pragma once

#include <cstddef>

namespace rosenblatt::limits {

constexpr std::size_t rows = (std::size_t{1} << 31) - 1;  // in one call
constexpr std::size_t features = (std::size_t{1} << 31) - 1;
constexpr std::size_t weights = std::size_t{1} << 31;  // features x weight vectors
// Up to this many features, `weights` counts only the weights that a sparse model stores.
constexpr std::size_t sparse_weight_features = std::size_t{1} << 25;
constexpr std::size_t network_weights = std::size_t{1} << 28;
constexpr std::size_t classes = 100'000;
constexpr std::size_t pairwise_classes = 1000;
constexpr std::size_t columns = 2'000'000;                       // in a table
constexpr std::size_t polynomial_terms = 1'000'000;              // in a row
constexpr std::size_t polynomial_values = std::size_t{1} << 30;  // in all rows
constexpr std::size_t line_bytes = std::size_t{1} << 27;

}  // namespace rosenblatt::limits
