#pragma once

#include "rosenblatt/table.hpp"

namespace rosenblatt {

struct ColumnPredictiveness {
  ColumnKind kind = ColumnKind::ignored;  ///< if the table has no numeric or categorical column
  std::size_t index = 0;                  ///< among the numeric columns, or the string columns
  double accuracy = 0;
};

/// The column that, on its own, predicts the most labels. Each row is given the label of the other
/// rows with its value or, if it has none, of the row with the nearest number.
ColumnPredictiveness find_most_predictive_column(const Table& table, const Labels& y);

}  // namespace rosenblatt
