// The first lines of JSON Lines as a table.
#pragma once

#include "io/read/layout.hpp"

namespace rosenblatt {

struct JsonSample {
  /// The header has every key of the sample. The rows are those that the equal CSV's sample has.
  Layout layout;
  std::vector<std::vector<bool>> is_number;  ///< for each cell of `layout.rows`
  std::vector<bool> has_unreadable_lists;    ///< for each column: lists of numbers, or nested ones
};

/// Passes over malformed lines, but throws DataError if there is no other.
JsonSample sample_json(const ReadRequest& request, const Block& sample);

/// Appends a column of missing values.
void append_column(JsonSample& sample, const std::string& key);

}  // namespace rosenblatt
