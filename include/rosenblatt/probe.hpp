// Diagnoses a table: its linear separability, and what limits a perceptron on it.
#pragma once

#include <map>

#include "rosenblatt/options.hpp"
#include "rosenblatt/separation.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

struct Finding {
  std::string kind;      ///< scale, imbalance, conflicts, leak, seeds, curvature or hard_rows
  bool matters = false;  ///< whether it is worth acting on
  std::string text;
  std::string option{};  ///< the remedy as name=value, if it matters
  std::string python{};  ///< the same in Python
  std::map<std::string, double> numbers{};
  std::vector<std::uint32_t> rows{};
};

struct ProbeOptions {
  FeatureOptions features{};
  std::uint32_t seed = 0;
  double time_budget = 20;  ///< seconds, for the separability test
  /// Whether messages are for a user of the command, who counts rows from 1, or of Python.
  bool for_command = false;
  Execution execution{};
};

/// Rows are counted from 0, except in messages for the command.
struct Probe {
  ProbeOptions options;
  std::size_t rows = 0;
  std::size_t features = 0;
  std::size_t sampled_rows = 0;  ///< on which the accuracies were cross-validated
  Classes classes;
  std::vector<Separation> separations;
  std::vector<Finding> findings;

  /// Whether every class can be separated from the rest.
  [[nodiscard]] std::optional<bool> separable() const;
};

Probe probe(const Table& table, const ProbeOptions& options = {});

}  // namespace rosenblatt
