#pragma once

#include "data/rows.hpp"

namespace rosenblatt {

template <class T, std::size_t Groups>
struct ShortView : DenseView<T> {};

template <class T, std::size_t Groups>
ShortRow<T, Groups> get_row_view(const ShortView<T, Groups>& x, std::size_t i) {
  return {{x.values + i * x.columns, x.columns}};
}

/// Calls body(view) with a ShortView of `x` if it has at most `Groups` groups, or else with `x`.
template <std::size_t Groups, class View>
void with_short_rows(const View& x, auto body) {
  if constexpr (RowOf<View>::sparse || Groups == 0) {
    body(x);
  } else if (x.columns >= group_size && count_groups(x.columns) == Groups) {
    body(ShortView<typename View::Value, Groups>{x});
  } else {
    with_short_rows<Groups - 1>(x, body);
  }
}

}  // namespace rosenblatt
