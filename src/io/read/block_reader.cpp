#include "io/read/block_reader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "data/limits.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"
#include "simd/kernels.hpp"

namespace rosenblatt {

BlockReader::BlockReader(const std::filesystem::path& path, const ReadOptions& options)
    : file(path), stream_(open_stream(file, options, status)) {}

void BlockReader::normalize_line_endings(std::size_t from) {
  char* to = &buffer_[from];
  std::string_view new_bytes(to, end_ - from);
  while (!new_bytes.empty()) {
    if (std::exchange(after_carriage_return_, false) && new_bytes[0] == '\n') {
      new_bytes.remove_prefix(1);
    }
    const std::string_view run = new_bytes.substr(0, new_bytes.find('\r'));
    if (to != run.data()) std::memmove(to, run.data(), run.size());
    to += run.size();
    new_bytes.remove_prefix(run.size());
    if (new_bytes.empty()) break;
    *to++ = '\n';
    after_carriage_return_ = true;
    new_bytes.remove_prefix(1);
  }
  end_ = to - buffer_.data();
}

void BlockReader::fill_buffer(std::size_t bytes) {
  constexpr std::size_t max_read_size = 1 << 18;
  timed_out_ = false;
  int idle_ms = 0;
  while (!ended_ && get_unread().size() < bytes) {
    if (should_continue && !should_continue()) {
      ended_ = stopped = true;
      end_ = begin_ + (get_unread().rfind('\n') + 1);
      return;
    }
    // The read size doubles, so that a small file needs a small buffer.
    const std::size_t read_size =
        std::clamp<std::size_t>(status.consumed_bytes, 1 << 13, max_read_size);
    if (buffer_.size() <= end_ + read_size) {
      std::memmove(buffer_.data(), get_unread().data(), get_unread().size());
      end_ -= std::exchange(begin_, 0);
      buffer_.resize(std::max(buffer_.size(), end_ + read_size + 1));
    }
    const auto count = stream_->read({&buffer_[end_], read_size});
    ended_ = !count;
    const std::size_t from = std::exchange(end_, end_ + count.value_or(0));
    normalize_line_endings(from);
    if (ended_ && !get_unread().empty() && get_unread().back() != '\n') buffer_[end_++] = '\n';

    idle_ms = count == 0 ? idle_ms + ByteStream::poll_timeout_ms : 0;
    const bool is_idle = !ended_ && file.size == 0 &&
                         ((idle_timeout_ms && idle_ms >= *idle_timeout_ms) ||
                          (deadline && std::chrono::steady_clock::now() >= *deadline)) &&
                         !file.is_ready(0);
    if (is_idle && get_unread().find('\n', incomplete_row_size_) != std::string_view::npos) {
      timed_out_ = true;
      return;
    }
  }
}

std::string_view BlockReader::peek(std::size_t bytes) {
  for (;; bytes *= 2) {
    fill_buffer(bytes);
    const std::string_view start = get_unread().substr(0, bytes);
    const std::size_t lines = start.rfind('\n') + 1;
    if (lines > incomplete_row_size_ || (ended_ && start.size() == get_unread().size())) {
      return start.substr(0, lines);
    }
    if (start.size() >= limits::line_bytes) {
      throw DataError(format_text(
          "{}, line {}: the row is longer than the limit of {} MiB (is a quote left open?)",
          file.name, line_, limits::line_bytes >> 20));
    }
  }
}

void BlockReader::skip(std::size_t bytes) {
  line_ += get_best_kernels().count_newlines(get_unread().data(), bytes);
  begin_ += bytes;
}

std::optional<Block> BlockReader::read_block(std::size_t bytes,
                                             const RowMeasurer& measure_complete_rows) {
  while (true) {
    const std::string_view lines = peek(bytes);
    std::size_t size = measure_complete_rows(lines);
    if (size == 0 && ended_ && lines.size() == get_unread().size() && !stopped) size = lines.size();
    if (size > 0) {
      Block block{std::string(lines.substr(0, size)), line_, ends_within(size)};
      skip(size);
      incomplete_row_size_ = 0;
      return block;
    }
    if (ended_ && lines.size() == get_unread().size()) return std::nullopt;
    incomplete_row_size_ = lines.size();
    bytes = std::max(bytes, std::min(2 * lines.size(), limits::line_bytes));
  }
}

}  // namespace rosenblatt
