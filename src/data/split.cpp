#include "data/split.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include "data/classes.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

std::size_t count_test_rows(std::size_t rows, double fraction) {
  return static_cast<std::size_t>(std::ceil(fraction * static_cast<double>(rows)));
}

/// Allocates `draws` to classes by the largest remainder method, breaking ties at random.
std::vector<std::size_t> apportion(const std::vector<std::size_t>& sizes, std::size_t draws,
                                   Random& random) {
  const auto total = static_cast<double>(std::reduce(sizes.begin(), sizes.end()));
  std::vector<std::size_t> allocations;
  std::map<double, std::vector<RowId>, std::greater<>> by_remainder;
  for (RowId k = 0; k < sizes.size(); ++k) {
    const double quota = static_cast<double>(sizes[k]) / total * static_cast<double>(draws);
    allocations.push_back(static_cast<std::size_t>(quota));
    by_remainder[quota - std::floor(quota)].push_back(k);
  }
  std::size_t remaining = draws - std::reduce(allocations.begin(), allocations.end());
  for (auto& [remainder, tied] : by_remainder) {
    if (remaining == 0) break;
    random.shuffle(tied);
    for (std::size_t i = 0; i < tied.size() && remaining > 0; ++i, --remaining) {
      ++allocations[tied[i]];
    }
  }
  return allocations;
}

/// The rows of each class that has any.
std::vector<std::vector<RowId>> group_rows_by_stratum(const Labels& labels) {
  std::vector<std::vector<RowId>> members(labels.classes.size() + 1);
  const auto strata = assign_strata(labels);
  for (RowId row = 0; row < strata.size(); ++row) members[strata[row]].push_back(row);
  std::erase_if(members, [](const auto& rows) { return rows.empty(); });
  return members;
}

}  // namespace

std::vector<std::int32_t> assign_strata(const Labels& labels) {
  if (!labels.is_multilabel()) return labels.codes;
  const auto counts = count_classes(labels);
  std::vector<std::int32_t> strata(labels.get_row_count(), std::ssize(counts));
  for (std::size_t row = 0; row < strata.size(); ++row) {
    if (const auto codes = labels.get_row(row); !codes.empty()) {
      strata[row] = std::ranges::min(codes, {}, [&](std::int32_t k) { return counts[k]; });
    }
  }
  return strata;
}

Split shuffle_split(std::size_t rows, double test_fraction, Random& random) {
  const auto order = random.permutation(rows);
  const auto cut =
      order.begin() + static_cast<std::ptrdiff_t>(count_test_rows(rows, test_fraction));
  return {{cut, order.end()}, {order.begin(), cut}};
}

Split stratified_split(const Labels& labels, double test_fraction, Random& random) {
  if (labels.is_multilabel()) return shuffle_split(labels.get_row_count(), test_fraction, random);
  auto members = group_rows_by_stratum(labels);
  std::vector<std::size_t> sizes;
  for (const auto& rows : members) {
    if (rows.size() == 1) {
      throw DataError(format_text("class '{}' has only 1 row, too few for a stratified split",
                                  labels.classes.names[labels.codes[rows[0]]]));
    }
    sizes.push_back(rows.size());
  }
  const std::size_t test = count_test_rows(labels.codes.size(), test_fraction);
  const std::size_t train = labels.codes.size() - test;
  if (std::min(test, train) < members.size()) {
    throw DataError(
        format_text("a validation fraction of {} splits the rows into {} and {}, but each part "
                    "needs a row for each of the {} classes",
                    format_number(test_fraction), train, test, members.size()));
  }

  const auto train_counts = apportion(sizes, train, random);
  for (std::size_t k = 0; k < sizes.size(); ++k) sizes[k] -= train_counts[k];
  // The test counts are already determined, but ties advance the random stream as in scikit-learn.
  apportion(sizes, test, random);

  Split split;
  for (std::size_t k = 0; k < members.size(); ++k) {
    random.shuffle(members[k]);
    const auto cut = members[k].begin() + static_cast<std::ptrdiff_t>(train_counts[k]);
    split.train.insert(split.train.end(), members[k].begin(), cut);
    split.test.insert(split.test.end(), cut, members[k].end());
  }
  random.shuffle(split.train);
  random.shuffle(split.test);
  return split;
}

std::vector<RowId> assign_stratified_folds(const Labels& labels, std::size_t folds,
                                           Random& random) {
  auto members = group_rows_by_stratum(labels);
  std::ranges::sort(members, {}, [](const auto& rows) { return rows.front(); });
  // Folds are assigned round-robin, class after class, and then shuffled within each class.
  std::vector<RowId> row_folds(labels.get_row_count());
  std::size_t assigned_count = 0;
  for (const auto& rows : members) {
    std::vector<RowId> class_folds(rows.size());
    for (RowId& fold : class_folds) fold = static_cast<RowId>(assigned_count++ % folds);
    std::ranges::sort(class_folds);
    random.shuffle(class_folds);
    for (std::size_t i = 0; i < rows.size(); ++i) row_folds[rows[i]] = class_folds[i];
  }
  return row_folds;
}

}  // namespace rosenblatt
