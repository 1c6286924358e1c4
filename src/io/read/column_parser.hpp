// What the formats with columns share: the schema, and the conversion of a cell for its column.
#pragma once

#include "io/read/layout.hpp"

namespace rosenblatt {

class ColumnParser : public Parser {
 public:
  void finalize_table(Table& table) const override;

 protected:
  explicit ColumnParser(const ReadRequest& request);

  /// Infers the schema, or matches the columns to the model's. Takes the layout's header.
  void resolve_columns(const ReadRequest& request, Layout& layout);
  /// Infers the decimal marks, and takes the layout's notes. Call it after `resolve_columns`.
  void resolve_notation(const ReadRequest& request, Layout& layout);

  /// Makes a column of an inferred schema `ignored`.
  void ignore_column(std::size_t column);

  /// Appends space for a row's numeric cells, and returns it.
  double* append_numbers(Output& out) const;
  /// Stores the cell of `out.column`. `is_plain_number` is set if the format itself marks the cell
  /// as a number, whose decimal mark is then a point.
  void store_cell(std::string_view cell, double* numbers, Output& out,
                  bool is_plain_number = false) const;

  std::vector<Slot> slots_;
  std::optional<std::size_t> weight_column_;

 private:
  void infer_schema(const ReadRequest& request, Layout& layout);
  void match_model(const ReadOptions& options, Layout& layout);
  void adapt_date_formats(const Layout& layout);
  [[nodiscard]] double parse_weight(std::string_view cell, bool is_plain_number) const;

  std::size_t numeric_count_ = 0;
  char weight_decimal_ = '.';
  std::vector<std::size_t> suspected_identifiers_;
};

}  // namespace rosenblatt
