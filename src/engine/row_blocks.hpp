#pragma once

#include "rosenblatt/predict.hpp"

namespace rosenblatt {

/// Calls visit(first row, scores) for consecutive blocks of rows, from any thread. With many
/// classes the blocks are short, so the memory does not grow as rows x classes.
void for_each_score_block(const Model& model, const Matrix& x, const Execution& execution,
                          const std::function<void(std::size_t, const Scores&)>& visit);

}  // namespace rosenblatt
