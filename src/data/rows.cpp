#include "data/rows.hpp"

namespace rosenblatt {

std::size_t row_count(const Matrix& x) {
  return std::visit(
      []<class View>(const View& view) -> std::size_t {
        if constexpr (RowOf<View>::sparse) {
          return view.offsets.empty() ? 0 : view.offsets.size() - 1;
        } else {
          return view.rows;
        }
      },
      x);
}

std::size_t column_count(const Matrix& x) {
  return std::visit([](const auto& view) { return view.columns; }, x);
}

bool is_sparse(const Matrix& x) {
  return std::visit([]<class View>(const View&) { return RowOf<View>::sparse; }, x);
}

std::size_t count_matrix_entries(const Matrix& x) {
  return std::visit(
      []<class View>(const View& view) {
        if constexpr (RowOf<View>::sparse) {
          return view.values.size();
        } else {
          return view.rows * view.columns;
        }
      },
      x);
}

OwnedMatrix::operator Matrix() const {
  if (!offsets.empty()) return CsrView<double, std::int64_t>{values, indices, offsets, columns};
  return DenseView<double>{values.data(), columns == 0 ? 0 : values.size() / columns, columns};
}

OwnedMatrix empty_like(const Matrix& x) {
  OwnedMatrix empty;
  empty.columns = column_count(x);
  if (is_sparse(x)) empty.offsets.push_back(0);
  return empty;
}

std::size_t get_value_size(const Matrix& x) {
  return std::visit([](const auto& view) { return sizeof view.values[0]; }, x);
}

void append_row(OwnedMatrix& to, const Matrix& from, std::size_t i) {
  std::visit(
      [&]<class View>(const View& view) {
        const auto row = get_row_view(view, i);
        to.values.insert(to.values.end(), row.values, row.values + row.size);
        if constexpr (RowOf<View>::sparse) {
          to.indices.insert(to.indices.end(), row.indices, row.indices + row.size);
          to.offsets.push_back(std::ssize(to.values));
        }
      },
      from);
}

void append_rows(OwnedMatrix& to, const OwnedMatrix& from) {
  if (!from.offsets.empty()) {
    if (to.offsets.empty()) to.offsets.push_back(0);
    for (const auto end : std::span(from.offsets).subspan(1)) {
      to.offsets.push_back(std::ssize(to.values) + end);
    }
  }
  to.values.append_range(from.values);
  to.indices.append_range(from.indices);
  to.columns = std::max(to.columns, from.columns);
}

OwnedMatrix take_rows(const Matrix& x, std::span<const RowId> rows) {
  OwnedMatrix taken = empty_like(x);
  if (!is_sparse(x)) reserve_large(taken.values, rows.size() * taken.columns);
  for (const RowId i : rows) append_row(taken, x, i);
  return taken;
}

}  // namespace rosenblatt
