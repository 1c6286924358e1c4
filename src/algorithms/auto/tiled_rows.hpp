#pragma once

#include "features/binned_column.hpp"
#include "runtime/buffer.hpp"

namespace rosenblatt {

/// Each candidate trains one model for each fold, on the rows of the other folds.
constexpr std::size_t fold_count = 8;

/// Rows [begin, end). To train or score them, `begin` must be the first row of a tile.
struct RowRange {
  std::size_t begin = 0;
  std::size_t end = 0;
  [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// The training rows of auto, in a random order and a compact form.
struct TiledRows {
  /// The vocabulary features of one tile, in CSR form.
  struct SparseTile {
    struct Entry {
      std::uint32_t feature;
      float value;
    };
    std::vector<Entry> entries;
    std::vector<std::uint32_t> offsets;
  };

  [[nodiscard]] std::size_t get_row_count() const { return labels.size(); }
  [[nodiscard]] std::size_t get_vector_count() const { return class_count == 2 ? 1 : class_count; }
  [[nodiscard]] const std::uint8_t* get_tile(std::size_t index) const {
    return reinterpret_cast<const std::uint8_t*>(bins.data()) + index * sources.size() * tile_size;
  }
  [[nodiscard]] std::uint8_t get_bin(std::size_t row, std::size_t source) const {
    return get_tile(row / tile_size)[source * tile_size + row % tile_size];
  }
  [[nodiscard]] std::span<const SparseTile::Entry> get_sparse_row(std::size_t row) const {
    if (sparse.empty()) return {};
    const auto& [entries, offsets] = sparse[row / tile_size];
    return {entries.data() + offsets[row % tile_size],
            entries.data() + offsets[row % tile_size + 1]};
  }

  std::size_t class_count = 0;
  std::vector<std::int32_t> labels;
  std::vector<float> weights;       ///< with a mean of 1
  std::vector<std::uint8_t> folds;  ///< stratified

  std::vector<BinnedColumn> sources;
  Buffer<UninitializedByte> bins;

  std::size_t dense_count = 0;
  Buffer<float> dense;             ///< row-major; centred, with a mean square of 1
  std::vector<float> dense_norms;  ///< squared
  std::size_t sparse_count = 0;
  std::vector<SparseTile> sparse;  ///< empty if `sparse_count` is 0
};

}  // namespace rosenblatt
