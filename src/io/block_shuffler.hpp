#pragma once

#include <cstdio>
#include <memory>
#include <vector>

#include "data/random.hpp"
#include "io/read/block_reader.hpp"

namespace rosenblatt {

/// Keeps blocks in a temporary file, under TMPDIR, and returns them in random order.
class BlockShuffler {
 public:
  BlockShuffler();

  void add(const Block& block);
  void start_pass(Random& random);
  /// Blocks that hold about `bytes` together; none at the end of the pass.
  std::vector<Block> read_blocks(std::size_t bytes);
  [[nodiscard]] double get_fraction_done() const {
    return static_cast<double>(next_span_) / static_cast<double>(spans_.size());
  }

 private:
  struct Span {
    std::size_t offset;
    std::size_t size;
    std::size_t first_line;
  };

  std::string directory_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::vector<Span> spans_;
  std::size_t min_span_size_ = 0;
  std::vector<RowId> order_;
  std::size_t next_span_ = 0;
};

}  // namespace rosenblatt
