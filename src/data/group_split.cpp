#include "data/group_split.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace rosenblatt {
namespace {

std::size_t count_rows(const RowGroups& groups) {
  return std::ranges::fold_left(groups | std::views::transform(std::ranges::size), 0UZ,
                                std::plus{});
}

std::int32_t find_majority_stratum(std::span<const RowId> rows,
                                   std::span<const std::int32_t> strata) {
  std::map<std::int32_t, std::size_t> counts;
  for (const RowId row : rows) ++counts[strata[row]];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

}  // namespace

Split split_groups(const RowGroups& groups, double test_fraction, Random& random) {
  const double test_size = test_fraction * static_cast<double>(count_rows(groups));
  const auto order = random.permutation(groups.size());
  std::vector<bool> is_test(groups.size());
  std::size_t test_row_count = 0;
  std::size_t test_group_count = 0;
  for (const RowId group : order) {
    // The group is taken if that brings the test rows nearer to `test_size`.
    if (static_cast<double>(2 * test_row_count + groups[group].size()) < 2 * test_size &&
        ++test_group_count < groups.size()) {
      is_test[group] = true;
      test_row_count += groups[group].size();
    }
  }
  if (test_row_count == 0) {
    is_test[std::ranges::min(order, {}, [&](RowId group) { return groups[group].size(); })] = true;
  }
  Split split;
  for (const auto [group, rows] : std::views::enumerate(groups)) {
    (is_test[group] ? split.test : split.train).append_range(rows);
  }
  std::ranges::sort(split.train);
  std::ranges::sort(split.test);
  return split;
}

std::vector<RowId> assign_group_folds(const RowGroups& groups, std::span<const std::int32_t> strata,
                                      std::size_t fold_count, Random& random) {
  std::map<std::int32_t, std::vector<RowId>> groups_by_stratum;
  for (const RowId group : random.permutation(groups.size())) {
    groups_by_stratum[find_majority_stratum(groups[group], strata)].push_back(group);
  }
  std::vector<RowId> row_folds(strata.size());
  // For each fold: its rows from the current stratum's groups, and all its rows.
  std::vector<std::pair<std::size_t, std::size_t>> loads(fold_count);
  for (auto& members : groups_by_stratum | std::views::values) {
    std::ranges::fill(loads | std::views::keys, 0);
    std::ranges::stable_sort(members, std::greater{},
                             [&](RowId group) { return groups[group].size(); });
    for (const RowId group : members) {
      const auto lightest = std::ranges::min_element(loads);
      lightest->first += groups[group].size();
      lightest->second += groups[group].size();
      for (const RowId row : groups[group]) row_folds[row] = lightest - loads.begin();
    }
  }
  return row_folds;
}

std::vector<RowId> assign_periods(const RowGroups& groups, std::size_t period_count,
                                  std::size_t period_size) {
  std::vector<RowId> row_periods(count_rows(groups));
  std::size_t group_count = groups.size();  // not yet assigned
  std::size_t later_row_count = 0;
  for (std::size_t period = period_count - 1; period > 0; --period) {
    const std::size_t target_row_count = (period_count - period) * period_size;
    // A period takes one group, and more while they leave one for each earlier period.
    do {
      for (const RowId row : groups[--group_count]) row_periods[row] = period;
      later_row_count += groups[group_count].size();
    } while (group_count > period &&
             2 * later_row_count + groups[group_count - 1].size() <= 2 * target_row_count);
  }
  return row_periods;
}

}  // namespace rosenblatt
