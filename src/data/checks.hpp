// Checks on matrices and weights. Each throws DataError naming the index, counted from 0.
#pragma once

#include <span>
#include <string_view>

#include "rosenblatt/labels.hpp"
#include "rosenblatt/matrix.hpp"
#include "runtime/executor.hpp"

namespace rosenblatt {

/// Passes only if every row can be read, and indexes no further than the columns.
void check_structure(const Matrix& x, Executor& executor);

/// Refuses NaN and infinity. Loops that multiply every value anyway save this pass over memory,
/// and call `check_row_finite` when a result is not finite. Both name the first bad value in X.
void check_finite(const Matrix& x, Executor& executor);
void check_row_finite(const Matrix& x, std::size_t row);

/// `check_structure` and then `check_finite`.
void check_rows(const Matrix& x, const Execution& execution = {});

void check_finite(std::span<const double> values, std::string_view name);
/// Refuses lists of labels.
void check_labels(const Labels& y, std::size_t rows);
void check_label_lists(const Labels& y, std::size_t rows);
void check_sample_weights(std::span<const double> weights, std::size_t rows);
void check_weight_count(std::size_t vectors, std::size_t features);

}  // namespace rosenblatt
