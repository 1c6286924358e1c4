#pragma once

#include <optional>
#include <vector>

#include "io/read/parser.hpp"
#include "runtime/executor.hpp"

namespace rosenblatt {

/// An open data file whose format and columns are inferred.
class Reader {
 public:
  /// `trained` is as in `ReadRequest`. `configure` may set up the BlockReader before anything is
  /// read.
  Reader(const std::filesystem::path& path, const ReadOptions& options, const Schema* trained,
         bool requires_labels, const std::function<void(BlockReader&)>& configure = {},
         bool reads_all_rows = false);

  /// Blocks that hold about `bytes` together; none at the end.
  std::vector<Block> read_blocks(std::size_t bytes, std::size_t block_bytes = 1 << 18);

  /// Parses the blocks in parallel.
  [[nodiscard]] Table parse(std::span<const Block> blocks, Executor& executor) const;
  /// All the rows that are left.
  Table read_remaining_rows(Executor& executor);

  [[nodiscard]] const Schema& get_schema() const { return parser_->schema; }
  /// Call it after the last rows are parsed. Throws DataError for what no single line shows.
  void check_end_of_input() const { parser_->check_end_of_input(); }
  void report_progress() const;
  [[noreturn]] void throw_no_rows(std::size_t skipped) const;

  BlockReader input;
  std::uint64_t fingerprint = 0;  ///< of the first lines, to recognise the input on resume

 private:
  const ReadOptions& options_;
  std::unique_ptr<Parser> parser_;
};

}  // namespace rosenblatt
