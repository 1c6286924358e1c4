#include "model/stored_rows.hpp"

#include "data/state_access.hpp"

namespace rosenblatt {

double squared_norm(const RowView& x, const Kernels& kernels) {
  double sum = 0;
  kernels.dots(x.values, 1, x.as_dense(), &sum);
  return sum;
}

StoredRows::StoredRows(std::size_t column_count, const StateDict& arrays)
    : column_count_(column_count), sparse_(arrays.contains("rows.indices")) {
  const auto values = get_state_array(arrays, "rows.values");
  values_.assign(values.begin(), values.end());
  if (sparse_) {
    for (const double index : get_state_array(arrays, "rows.indices", values.size())) {
      indices_.push_back(
          static_cast<std::int32_t>(to_state_index(index, column_count, "rows.indices")));
    }
  }
  for (const double end : get_state_array(arrays, "rows.ends")) {
    const std::size_t begin = offsets_.back();
    offsets_.push_back(to_state_index(end, values.size() + 1, "rows.ends"));
    if (sparse_ ? offsets_.back() < begin : offsets_.back() != begin + column_count) {
      throw_bad_state("rows.ends");
    }
    squared_norms_.push_back(rosenblatt::squared_norm(row(size()), *kernels_));
  }
  if (offsets_.back() != values.size()) throw_bad_state("rows.ends");
}

void StoredRows::export_arrays(StateDict& arrays) const {
  arrays["rows.values"].assign(values_.begin(), values_.end());
  arrays["rows.ends"].assign(offsets_.begin() + 1, offsets_.end());
  if (sparse_) arrays["rows.indices"].assign(indices_.begin(), indices_.end());
}

void StoredRows::append(const RowView& x) {
  if (!sparse_) values_.resize(values_.size() + column_count_);
  for (std::size_t k = 0; k < x.size; ++k) {
    if (!sparse_) {
      values_[offsets_.back() + x.column(k)] = x.values[k];
    } else if (x.values[k] != 0) {
      values_.push_back(x.values[k]);
      indices_.push_back(static_cast<std::int32_t>(x.column(k)));
    }
  }
  offsets_.push_back(values_.size());
  squared_norms_.push_back(rosenblatt::squared_norm(row(size()), *kernels_));
}

RowView StoredRows::row(std::size_t i) const {
  return {values_.data() + offsets_[i], sparse_ ? indices_.data() + offsets_[i] : nullptr,
          offsets_[i + 1] - offsets_[i], sparse_};
}

std::span<double> StoredRows::dots(const RowView& x, Scratch& scratch,
                                   std::span<const double> known_dots) const {
  scratch.dots.resize(size());
  std::ranges::copy(known_dots, scratch.dots.begin());
  const std::size_t first = known_dots.size();
  const double* dense = x.values;
  if (x.sparse) {
    scratch.dense_row.resize(column_count_);
    for (std::size_t k = 0; k < x.size; ++k) scratch.dense_row[x.indices[k]] = x.values[k];
    dense = scratch.dense_row.data();
  }
  if (sparse_) {
    for (std::size_t i = first; i < size(); ++i) {
      scratch.dots[i] = ordered_dot(dense, row(i).as_sparse());
    }
  } else {
    kernels_->dots(values_.data() + first * column_count_, size() - first,
                   DenseRow<double>{dense, column_count_}, scratch.dots.data() + first);
  }
  if (x.sparse) {
    for (std::size_t k = 0; k < x.size; ++k) scratch.dense_row[x.indices[k]] = 0;
  }
  return scratch.dots;
}

void StoredRows::compute_block_dots(const double* block, std::size_t count, double* out) const {
  const std::size_t tile =
      std::max<std::size_t>(4096 / column_count_ / 4 * 4, 4);  // fits the L1 cache
  for (std::size_t first = 0; first < size(); first += tile) {
    for (std::size_t r = 0; r < count; ++r) {
      kernels_->dots(&values_[first * column_count_], std::min(tile, size() - first),
                     DenseRow<double>{block + r * column_count_, column_count_},
                     out + r * size() + first);
    }
  }
}

}  // namespace rosenblatt
