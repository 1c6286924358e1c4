#pragma once

#include "rosenblatt/validation.hpp"

namespace rosenblatt {

/// A row whose label is improbable to a model that never learned the row.
struct SuspectRow {
  std::size_t row = 0;  ///< an index into the table
  std::vector<std::string> labels;
  /// The likeliest other class, or the list with its improbable labels removed and added.
  std::vector<std::string> suggested_labels;
  double suspicion = 0;  ///< the probability that the label, or one in the list, is wrong
};

/// The `count` rows most likely to be mislabelled, from out-of-fold scores, most likely first.
std::vector<SuspectRow> audit(const Table& table, std::size_t count, const Recipe& recipe = {},
                              const Folds& folds = {});

}  // namespace rosenblatt
