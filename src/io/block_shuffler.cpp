#include "io/block_shuffler.hpp"

#include <unistd.h>

#include <utility>

namespace rosenblatt {

BlockShuffler::BlockShuffler() : directory_(std::filesystem::temp_directory_path()) {
  file_.reset(fdopen(create_temporary_file(), "w+b"));
}

void BlockShuffler::add(const Block& block) {
  if (std::fwrite(block.text.data(), 1, block.text.size(), file_.get()) != block.text.size()) {
    throw_file_error("write a temporary file in", directory_);
  }
  if (!spans_.empty() && spans_.back().size < min_span_size_) {
    spans_.back().size += block.text.size();
    return;
  }
  // Joining neighbours keeps this list from growing with the file.
  constexpr std::size_t max_span_count = 1 << 20;
  if (spans_.size() == max_span_count) {
    for (std::size_t i = 0; i < max_span_count / 2; ++i) {
      spans_[i] = {spans_[2 * i].offset, spans_[2 * i].size + spans_[2 * i + 1].size,
                   spans_[2 * i].first_line};
    }
    spans_.resize(max_span_count / 2);
    min_span_size_ = spans_.back().offset / spans_.size();
  }
  spans_.push_back({spans_.empty() ? 0 : spans_.back().offset + spans_.back().size,
                    block.text.size(), block.first_line});
}

void BlockShuffler::start_pass(Random& random) {
  if (std::fflush(file_.get()) != 0) throw_file_error("write a temporary file in", directory_);
  order_ = random.permutation(spans_.size());
  next_span_ = 0;
}

std::vector<Block> BlockShuffler::read_blocks(std::size_t bytes) {
  std::vector<Block> blocks;
  for (std::size_t total = 0; total < bytes && next_span_ < order_.size();) {
    const auto [offset, size, first_line] = spans_[order_[next_span_++]];
    Block& block = blocks.emplace_back(Block{std::string(size, '\0'), first_line});
    if (std::cmp_not_equal(
            pread(fileno(file_.get()), block.text.data(), size, static_cast<off_t>(offset)),
            size)) {
      throw_file_error("read a temporary file in", directory_);
    }
    total += size;
  }
  return blocks;
}

}  // namespace rosenblatt
