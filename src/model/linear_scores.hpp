#pragma once

#include "rosenblatt/predict.hpp"
#include "runtime/executor.hpp"

namespace rosenblatt {

/// X times the weights, plus the intercepts. A row's scores do not depend on the rows around it.
Scores compute_linear_scores(const LinearView& model, const Matrix& x, Executor& executor);

/// The same for one row, into `scores`.
void compute_row_scores(const LinearView& model, const Matrix& x, std::size_t row,
                        std::span<double> scores);

}  // namespace rosenblatt
