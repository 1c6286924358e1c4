// Recognises rows of totals or averages under a table.
#pragma once

#include <tsl/robin_set.h>

#include <span>
#include <string>
#include <vector>

#include "io/read/layout.hpp"

namespace rosenblatt {

class SummaryRowDetector {
 public:
  /// The most summary rows that a table may end with.
  static constexpr std::size_t max_row_count = 3;

  /// `rows` are the first data rows of the table.
  explicit SummaryRowDetector(std::span<const SampleRow> rows);

  void add_row(const SampleRow& row);

  /// Whether `cells` summarise `row_count` rows. Sums past the sample are estimated.
  [[nodiscard]] bool is_summary(std::span<const std::string> cells, std::size_t row_count) const;

 private:
  struct ColumnSums {
    double count = 0;
    double sum = 0;
    double max_magnitude = 0;
    bool has_keyword = false;
    tsl::robin_set<std::string, StringHash> strings;  ///< the distinct cells that are not numbers
  };

  std::vector<ColumnSums> columns_;
  std::size_t sample_row_count_ = 0;
};

/// Removes summary rows from the end of a sample that has every row, and returns the first's line.
std::optional<std::size_t> remove_summary_rows(Layout& layout, std::string_view line_noun);

std::string describe_summary_row(std::string_view line_noun, std::size_t line);

}  // namespace rosenblatt
