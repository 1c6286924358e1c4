#include "data/row_view.hpp"

#include <algorithm>

namespace rosenblatt {

RowView RowBuffer::sort_and_merge(const RowView& row) {
  std::vector<std::pair<std::int32_t, double>> entries;
  entries.reserve(row.size);
  for (std::size_t k = 0; k < row.size; ++k) entries.emplace_back(row.indices[k], row.values[k]);
  std::ranges::sort(entries);
  indices.clear();
  values.clear();
  for (const auto& [index, value] : entries) {
    if (!indices.empty() && indices.back() == index) {
      values.back() += value;
    } else {
      indices.push_back(index);
      values.push_back(value);
    }
  }
  return {values.data(), indices.data(), indices.size(), true};
}

OwnedMatrix sort_row_indices(const Matrix& x) {
  OwnedMatrix ordered = empty_like(x);
  reserve_large(ordered.values, count_matrix_entries(x));
  reserve_large(ordered.indices, count_matrix_entries(x));
  RowBuffer buffer;
  for (std::size_t i = 0, rows = row_count(x); i < rows; ++i) {
    const RowView row = buffer.read(x, i);
    ordered.values.insert(ordered.values.end(), row.values, row.values + row.size);
    ordered.indices.insert(ordered.indices.end(), row.indices, row.indices + row.size);
    ordered.offsets.push_back(std::ssize(ordered.values));
  }
  return ordered;
}

bool has_sorted_indices(const Matrix& x) {
  return std::visit(
      [rows = row_count(x)]<class View>(const View& view) {
        if constexpr (RowOf<View>::sparse) {
          for (std::size_t i = 0; i < rows; ++i) {
            if (!is_strictly_increasing(get_row_view(view, i).indices,
                                        get_row_view(view, i).size)) {
              return false;
            }
          }
        }
        return true;
      },
      x);
}

}  // namespace rosenblatt
