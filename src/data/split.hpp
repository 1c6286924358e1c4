// Splits that pick the same rows as scikit-learn's.
#pragma once

#include <vector>

#include "data/random.hpp"
#include "rosenblatt/labels.hpp"

namespace rosenblatt {

struct Split {
  std::vector<RowId> train;
  std::vector<RowId> test;
};

/// Each row's class or, for lists of labels, its rarest one; the class count for an empty list.
std::vector<std::int32_t> assign_strata(const Labels& labels);

/// As `train_test_split`.
Split shuffle_split(std::size_t rows, double test_fraction, Random& random);

/// As the first split of `StratifiedShuffleSplit`. Lists of labels are not stratified.
Split stratified_split(const Labels& labels, double test_fraction, Random& random);

/// Each row's fold, as in a shuffled `StratifiedKFold` on `assign_strata`.
std::vector<RowId> assign_stratified_folds(const Labels& labels, std::size_t folds, Random& random);

}  // namespace rosenblatt
