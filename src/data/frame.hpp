// From columns that a program holds to a Table.
#pragma once

#include <span>

#include "data/cell_array.hpp"
#include "data/columns.hpp"
#include "rosenblatt/execution.hpp"

namespace rosenblatt {

/// A column in one or more chunks of the same type.
class FrameColumn {
 public:
  FrameColumn() = default;
  FrameColumn(FrameColumn&&) = default;
  FrameColumn& operator=(FrameColumn&&) = default;
  FrameColumn(const FrameColumn&) = delete;
  FrameColumn& operator=(const FrameColumn&) = delete;
  ~FrameColumn() = default;

  void append_chunk(std::unique_ptr<CellArray> chunk);

  [[nodiscard]] std::size_t size() const { return chunks_.empty() ? 0 : chunks_.back().end; }
  [[nodiscard]] CellType get_type() const {
    return chunks_.empty() ? CellType::mixed : chunks_[0].cells->type;
  }
  /// As `CellArray::format_cell`, without surrounding spaces.
  std::string_view format_cell(std::size_t row, char decimal, std::string& buffer) const;
  /// As `CellArray::copy_numbers`.
  void copy_numbers(std::size_t begin, std::size_t end, double* out, std::size_t stride) const;

  struct Chunk {
    std::unique_ptr<CellArray> cells;
    std::size_t begin;  ///< in the rows of the column
    std::size_t end;
  };
  [[nodiscard]] std::span<const Chunk> get_chunks() const { return chunks_; }

 private:
  [[nodiscard]] const Chunk* find_chunk(std::size_t row) const;

  std::vector<Chunk> chunks_;  ///< none is empty
};

struct Frame {
  std::vector<std::shared_ptr<const void>> owners;  ///< of the memory that the columns view
  std::vector<FrameColumn> columns;
  std::vector<std::string> names;  ///< empty if the columns have none

  /// Throws DataError if the columns differ in length.
  [[nodiscard]] std::size_t count_rows() const;
  /// Throws DataError with the row, the column and `cause`.
  [[noreturn]] void throw_cell_error(std::size_t row, std::size_t column,
                                     std::string_view cause) const;
};

/// Sets the rows, numbers and string columns of a table that has its schema.
void fill_table(Table& table, const Frame& frame, std::span<const Slot> slots,
                const Execution& execution);

/// Rows for a model whose training table had this schema.
Table make_table(const Schema& schema, const Frame& frame, const Execution& execution = {});

}  // namespace rosenblatt
