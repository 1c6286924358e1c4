#pragma once

#include <bitset>

#include "features/binned_column.hpp"

namespace rosenblatt {

using BinSet = std::bitset<max_bin_count>;

/// Such as "age" or "created (hour)".
std::string format_source_name(const BinnedColumn& column, const Pipeline& pipeline);

/// The condition that a row is in one of these bins, such as "age > 52" or "plan = basic". Those of
/// an ordered column must be consecutive. Empty if they are all its bins.
std::string format_condition(const BinnedColumn& column, const Pipeline& pipeline,
                             const BinSet& bins);

/// A value of a numeric column, as a date if it is one.
std::string format_value(double value, const Field& field);

}  // namespace rosenblatt
