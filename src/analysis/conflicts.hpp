#pragma once

#include "data/rows.hpp"
#include "rosenblatt/labels.hpp"

namespace rosenblatt {

/// Each set of identical rows with more than one label, ordered by first row index.
std::vector<std::vector<RowId>> find_conflicts(const Matrix& x, const Labels& y);

}  // namespace rosenblatt
