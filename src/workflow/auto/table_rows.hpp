#pragma once

#include "algorithms/auto/tiled_rows.hpp"
#include "features/pipeline.hpp"
#include "features/whitener.hpp"

namespace rosenblatt {

/// A table as auto's candidates learn it, with the steps that made it.
struct PreparedTable {
  std::shared_ptr<Pipeline> pipeline;  ///< its Conjunctions have no features yet
  Whitener whitener;                   ///< from its fixed features to `rows.dense`
  std::vector<float> sparse_factors;   ///< from its vocabulary features to `rows.sparse`
  TiledRows rows;
};

/// Leaves out the rows of weight 0; the other weights must have a mean of 1.
/// `labels` replace those of the table.
PreparedTable prepare_table(const Table& table, const Labels& labels,
                            std::span<const double> row_weights, const Recipe& recipe,
                            Executor& executor);

}  // namespace rosenblatt
