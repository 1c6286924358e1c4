#pragma once

#include <optional>

#include "io/block_shuffler.hpp"
#include "io/read/reader.hpp"
#include "rosenblatt/stream.hpp"

namespace rosenblatt {

/// `offset` is a line number or, if the input is shuffled, a batch count.
struct StreamPosition {
  std::uint64_t pass = 0;
  std::uint64_t offset = 0;
};

struct StreamBatch {
  Table table;
  std::optional<StreamPosition> next;  ///< unset if the input cannot be resumed from here
  bool is_first_pass;
  std::size_t bytes_done;  ///< over all passes
};

/// The batches of every pass over an input, in the order in which they are to be learned.
class BatchSource {
 public:
  BatchSource(const std::filesystem::path& path, const ReadOptions& read,
              const StreamOptions& stream, const Options& options, const Execution& execution);

  /// Skips the input before `position`. Call it before `next`.
  void resume_at(StreamPosition position) {
    position_ = position;
    skips_rows_ = true;
  }
  /// Nothing at the end. A pipe cannot be read again, so the rows before a malformed line, and rows
  /// that were spooled before a stop, are returned first.
  std::optional<StreamBatch> next();

  [[nodiscard]] bool was_stopped() const { return stopped_ || reader_->input.stopped; }
  [[nodiscard]] bool is_pipe() const { return is_pipe_; }
  [[nodiscard]] const Reader& reader() const { return *reader_; }
  void cancel() { cancelled_ = true; }

 private:
  void open();
  std::vector<Block> read_blocks(std::size_t block_bytes);
  /// In a pipe, cuts `blocks` at a malformed line and defers its error.
  Table parse(std::vector<Block>& blocks);
  [[nodiscard]] bool should_continue() const;
  void detect_sorted_labels();
  void spool_input();
  std::optional<StreamBatch> next_in_order();
  std::optional<StreamBatch> next_shuffled();

  const std::filesystem::path& path_;
  const ReadOptions& read_;
  const StreamOptions& stream_;
  const Options& options_;
  const Execution& execution_;
  std::optional<Reader> reader_;
  std::vector<Block> first_blocks_;
  std::optional<BlockShuffler> shuffler_;
  StreamPosition position_;
  std::exception_ptr deferred_error_;
  bool skips_rows_ = false;
  bool is_pipe_ = false;
  bool started_ = false;
  bool pass_started_ = false;
  bool stopped_ = false;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace rosenblatt
