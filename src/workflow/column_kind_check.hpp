#pragma once

#include "features/pipeline.hpp"

namespace rosenblatt {

/// Throws DataError if a categorical or text column of `table` holds another kind of value than in
/// training. `source` names the rows in the message. Numeric columns are checked as they are
/// parsed.
void check_column_kinds(const Pipeline& pipeline, const Table& table, std::string_view source);

}  // namespace rosenblatt
