// Statistics of one column of a table's sample, and the inferences from them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "io/read/layout.hpp"

namespace rosenblatt {

struct ColumnProfile {
  ColumnProfile(const Layout& layout, std::size_t column, const Schema& schema);

  [[nodiscard]] std::size_t count_distinct_cells() const;
  [[nodiscard]] bool has_only_integers() const { return integers.size() == cells.size(); }
  /// Whether the column has few distinct values that each recur, as a label column does.
  [[nodiscard]] bool is_class_like() const;
  [[nodiscard]] double compute_words_per_string() const {
    return word_count / static_cast<double>(strings.size());
  }

  std::string_view name;                  ///< empty if the header has none
  std::vector<std::string_view> cells;    ///< all but the missing ones
  std::vector<std::string_view> strings;  ///< the cells that are not numbers
  std::vector<std::int64_t> integers;     ///< complete only if `has_only_integers`
  std::size_t distinct_string_count = 0;
  double word_count = 0;

 private:
  mutable std::optional<std::size_t> distinct_cell_count_;
};

/// Whether the name is one that only a label column has.
bool is_label_name(std::string_view name);

/// The likeliest label column. If others could be the label too, appends a note that names them.
std::size_t infer_label_column(std::span<const Field> columns,
                               std::span<const ColumnProfile> profiles,
                               std::vector<std::string>& notes);

/// Whether the name is one that exports give to a row index, such as "index" or "Unnamed: 0".
bool is_index_name(std::string_view name);
/// Whether the name is that of an index or a key, such as "user_id".
bool is_identifier_name(std::string_view name);

/// Whether a column of integers counts or names the rows.
bool is_row_number(const ColumnProfile& profile, const Layout& layout, std::size_t column);

/// Makes a categorical column an identifier, and removes its cells, if they hardly ever recur.
void drop_if_identifier(Table& table, std::size_t column);

}  // namespace rosenblatt
