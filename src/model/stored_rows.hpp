#pragma once

#include <span>
#include <vector>

#include "data/row_view.hpp"
#include "rosenblatt/state_dict.hpp"
#include "simd/kernels.hpp"

namespace rosenblatt {

double squared_norm(const RowView& x, const Kernels& kernels);

/// Copies of rows, kept for their dot products with rows to come.
class StoredRows {
 public:
  StoredRows(std::size_t column_count, bool sparse)
      : column_count_(column_count), sparse_(sparse) {}
  StoredRows(std::size_t column_count, const StateDict& arrays);
  void export_arrays(StateDict& arrays) const;

  void append(const RowView& x);
  [[nodiscard]] std::size_t size() const { return squared_norms_.size(); }
  [[nodiscard]] std::size_t get_entry_count() const { return values_.size(); }
  [[nodiscard]] RowView row(std::size_t i) const;
  [[nodiscard]] double squared_norm(std::size_t i) const { return squared_norms_[i]; }

  /// What one thread needs for `dots`.
  struct Scratch {
    Buffer<double> dots;
    Buffer<double> dense_row;  // all zero between calls
  };
  /// The dot product of `x` with each stored row, of which the first are `known_dots` already.
  std::span<double> dots(const RowView& x, Scratch& scratch,
                         std::span<const double> known_dots = {}) const;
  /// The same for the `count` dense rows in `block`, if the stored ones are dense too. Each stored
  /// row then comes from memory once for them all. Row r's products start at out[r * size()].
  void compute_block_dots(const double* block, std::size_t count, double* out) const;
  [[nodiscard]] bool is_sparse() const { return sparse_; }

 private:
  const Kernels* kernels_ = &get_best_kernels();
  std::size_t column_count_;
  bool sparse_;
  Buffer<double> values_;
  std::vector<std::int32_t> indices_;
  std::vector<std::size_t> offsets_{0};
  std::vector<double> squared_norms_;
};

}  // namespace rosenblatt
