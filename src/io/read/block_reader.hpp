// Splits text into blocks of complete rows, which can then be parsed in any order.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "io/read/byte_stream.hpp"

namespace rosenblatt {

/// Every line of it ends in '\n', whatever the file used.
struct Block {
  std::string text;
  std::size_t first_line = 1;
  bool is_last = false;  ///< known to end the input
};

class BlockReader {
 public:
  BlockReader(const std::filesystem::path& path, const ReadOptions& options);

  /// Returns the size of the complete rows at the start of some complete lines.
  using RowMeasurer = std::function<std::size_t(std::string_view)>;

  /// The rows within about `bytes`, and at least one; nothing at the end.
  std::optional<Block> read_block(std::size_t bytes, const RowMeasurer& measure_complete_rows);
  /// The lines within about `bytes`, without consuming them.
  std::string_view peek(std::size_t bytes);
  void skip(std::size_t bytes);

  [[nodiscard]] std::size_t get_line_number() const { return line_; }
  /// Whether the last call returned early because the input was idle.
  [[nodiscard]] bool has_timed_out() const { return timed_out_; }
  /// Whether the input ends within the next `bytes`.
  [[nodiscard]] bool ends_within(std::size_t bytes) const {
    return ended_ && !stopped && get_unread().size() <= bytes;
  }
  [[nodiscard]] bool at_end() const { return ended_ && get_unread().empty(); }

  InputFile file;
  StreamStatus status;
  /// After a pipe is idle for this long, the buffered rows are returned. Unset, reads block.
  std::optional<int> idle_timeout_ms;
  /// From this time on, the buffered rows are returned whenever a read of a pipe would block.
  std::optional<std::chrono::steady_clock::time_point> deadline;
  /// Called between reads. If it returns false, the input ends at the last whole line.
  std::function<bool()> should_continue;
  bool stopped = false;

 private:
  [[nodiscard]] std::string_view get_unread() const {
    return std::string_view(buffer_).substr(begin_, end_ - begin_);
  }
  void fill_buffer(std::size_t bytes);
  void normalize_line_endings(std::size_t from);

  std::unique_ptr<ByteStream> stream_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t line_ = 1;
  std::size_t incomplete_row_size_ = 0;  // a prefix known to hold no complete row
  bool after_carriage_return_ = false;
  bool ended_ = false;
  bool timed_out_ = false;
};

}  // namespace rosenblatt
