#pragma once

#include <functional>

#include "rosenblatt/workflow.hpp"

namespace rosenblatt {

/// Takes consecutive rows of a table, their scores, and the index of the first.
using ScoreBlockCallback = std::function<void(const Table&, const Scores&, std::size_t)>;

/// Scores the table in order, in blocks that are small however many classes the model has.
void score_blocks(const Model& model, const Table& table, const Execution& execution,
                  const ScoreBlockCallback& on_block);

}  // namespace rosenblatt
