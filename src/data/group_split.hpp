// Splits that keep groups together, or that follow time.
#pragma once

#include "data/split.hpp"

namespace rosenblatt {

/// The rows that share each distinct key.
using RowGroups = std::vector<std::vector<RowId>>;

/// Whole groups, drawn at random, as near to `test_fraction` of the rows as they come. Needs two
/// groups.
Split split_groups(const RowGroups& groups, double test_fraction, Random& random);

/// Each row's fold. The groups that share a majority stratum are spread evenly over the folds.
/// Needs as many groups as folds.
std::vector<RowId> assign_group_folds(const RowGroups& groups, std::span<const std::int32_t> strata,
                                      std::size_t fold_count, Random& random);

/// Each row's period, for groups in time order. Every period after the first has as near to
/// `period_size` rows as whole groups allow. Needs as many groups as periods.
std::vector<RowId> assign_periods(const RowGroups& groups, std::size_t period_count,
                                  std::size_t period_size);

}  // namespace rosenblatt
