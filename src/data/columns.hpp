// Resolves columns by an option's value, or against a model's schema.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rosenblatt/table.hpp"

namespace rosenblatt {

bool is_feature(ColumnKind kind);

/// Where an incoming column goes in a Table.
struct Slot {
  ColumnKind kind = ColumnKind::ignored;
  std::size_t index = 0;   ///< among the numeric columns, or among the string columns
  std::size_t column = 0;  ///< in the schema
};

/// The slot of each of the schema's own columns.
std::vector<Slot> get_slots(const Schema& schema);

/// The slots of the schema's columns of one kind.
std::vector<Slot> find_slots(const Schema& schema, ColumnKind kind);

/// The column with this name, in any letter case, or with this number. Throws OptionError.
std::size_t find_column(std::string_view column_name, std::span<const std::string> header,
                        std::size_t width);

/// How many of the schema's columns the cells name.
std::size_t count_named_columns(const Schema& schema, std::span<const std::string> cells);

/// Whether `match_columns` goes by position.
inline bool matches_by_position(const Schema& schema, std::span<const std::string> header) {
  return !schema.named || header.empty();
}

/// The slots of `width` incoming columns: by name if both sides have names, and otherwise by
/// position. `label` says where the label is, if the user did. Throws DataError if they do not fit.
std::vector<Slot> match_columns(const Schema& schema, std::span<const std::string> header,
                                std::size_t width, std::optional<std::size_t> label);

/// A schema of plain numeric columns, to read a table for a model that was trained on LIBSVM rows.
Schema add_default_columns(Schema schema);

}  // namespace rosenblatt
