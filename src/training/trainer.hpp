#pragma once

#include <cstdint>
#include <span>

#include "data/rows.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt {

/// Sums over the rows of one epoch.
struct EpochStatistics {
  std::uint64_t rows = 0;
  std::uint64_t mistakes = 0;
  std::uint64_t updates = 0;
  double loss = 0;
  double objective = 0;
  /// If `estimated`, how far `objective` may be from the sum that left-to-right arithmetic gives.
  bool estimated = false;
  double objective_error = 0;
};

/// An update rule and its working state, for one problem. EpochLoop supplies the rows.
class Trainer {
 public:
  virtual ~Trainer() = default;

  virtual void learn(std::span<const RowId> rows, EpochStatistics& statistics) = 0;
  /// Throws `Overflow` if the weights are no longer finite, as `learn` may.
  virtual void end_epoch(EpochStatistics& statistics) = 0;
  /// Adds to `total` the weight of each row that the current model misclassifies.
  virtual void accumulate_weighted_errors(std::span<const RowId> rows, double& total) = 0;
  /// Whether this epoch suggests that nothing is left to learn. EpochLoop then checks every row.
  [[nodiscard]] virtual bool is_convergence_candidate(const EpochStatistics& /*statistics*/) const {
    return false;
  }
  /// Called on a plateau. A trainer that can lower its rate does so, and returns true to continue.
  virtual bool reduce_learning_rate() { return false; }
  [[nodiscard]] virtual WeightSummary get_summary() const = 0;
};

/// EpochLoop converts this into a DataError that names the epoch.
struct Overflow {};

}  // namespace rosenblatt
