#pragma once

#include "cli/arguments.hpp"

namespace rosenblatt::cli {

/// What `predict` prints for one row.
struct RowPrediction {
  std::span<const std::int32_t> labels;  ///< the decision
  std::span<const std::int32_t> top;     ///< the likeliest classes, with --top
  /// The scores or probabilities that were requested: of `top` with --top, or else all.
  std::span<const double> values;
};

/// Formats each row's prediction as a line of tab-separated fields, of CSV, or of JSON.
class PredictionWriter {
 public:
  PredictionWriter(const Arguments& arguments, const Model& model);

  /// The lines of a batch. A skipped line gets an empty one, so that output and input align.
  std::string format_batch(const Table& table,
                           const std::function<RowPrediction(std::size_t)>& get_prediction);

 private:
  [[nodiscard]] std::string format_cell(std::string_view text) const;
  void write_header(const Table& table);
  void write_fields(const Table& table, std::size_t row, const RowPrediction& prediction);
  void write_json(const Table& table, std::size_t row, const RowPrediction& prediction);

  const Arguments& arguments_;
  const Model& model_;
  bool is_csv_;
  bool has_values_;
  std::size_t top_count_;                 // 0 without --top
  std::vector<std::string> label_cells_;  // for each class
  std::size_t column_count_ = 0;          // of CSV, once the header is written
  std::string text_;
};

}  // namespace rosenblatt::cli
