#include "data/checks.hpp"

#include <cmath>
#include <utility>

#include "data/limits.hpp"
#include "data/rows.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"
#include "simd/kernels.hpp"

namespace rosenblatt {
namespace {

std::string_view format_non_finite(double value) { return std::isnan(value) ? "NaN" : "infinity"; }

template <class T, class Index>
void check_offsets(const CsrView<T, Index>& x) {
  if (x.offsets.empty() || x.offsets.front() != 0) {
    throw DataError("the CSR row offsets must start with 0");
  }
  if (const auto drop = std::ranges::is_sorted_until(x.offsets); drop != x.offsets.end()) {
    throw DataError(format_text("the CSR row offsets decrease at row {}",
                                std::distance(x.offsets.begin(), drop) - 1));
  }
  const auto entries = static_cast<std::size_t>(x.offsets.back());
  if (entries > x.values.size() || entries > x.indices.size()) {
    throw DataError(format_text("the CSR row offsets end at {}, past the {} values and {} indices",
                                entries, x.values.size(), x.indices.size()));
  }
}

template <class T, class Index>
void check_indices(const CsrView<T, Index>& x, std::size_t begin, std::size_t end) {
  const auto all_below = get_best_kernels().index<Index>().all_below;
  if (all_below(x.indices.data() + x.offsets[begin], x.offsets[end] - x.offsets[begin],
                x.columns)) {
    return;
  }
  for (std::size_t i = begin; i < end; ++i) {
    const auto row = get_row_view(x, i);
    for (std::size_t k = 0; k < row.size; ++k) {
      if (row.column(k) >= x.columns) {
        throw DataError(format_text("row {} of X has column index {}, out of range for {} columns",
                                    i, row.indices[k], x.columns));
      }
    }
  }
}

template <class View>
bool rows_are_finite(const View& x, std::size_t begin, std::size_t end, const Kernels& kernels) {
  const auto* first = get_row_view(x, begin).values;
  const auto last = get_row_view(x, end - 1);
  return kernels.uniform<typename View::Value>().all_finite(first, last.values + last.size - first);
}

}  // namespace

void check_structure(const Matrix& x, Executor& executor) {
  if (row_count(x) > limits::rows || column_count(x) > limits::features) {
    throw DataError(format_text("X has {} rows and {} columns; the limits are {} and {}",
                                row_count(x), column_count(x), limits::rows, limits::features));
  }
  std::visit(
      [&]<class View>(const View& view) {
        if constexpr (RowOf<View>::sparse) {
          check_offsets(view);
          executor.run_slices(row_count(x), count_matrix_entries(x) / 4,
                              [&](auto begin, auto end) { check_indices(view, begin, end); });
        }
      },
      x);
}

void check_row_finite(const Matrix& x, std::size_t row) {
  const Kernels& kernels = get_best_kernels();
  std::visit(
      [&](const auto& view) {
        if (rows_are_finite(view, row, row + 1, kernels)) return;
        std::size_t i = 0;
        while (rows_are_finite(view, i, i + 1, kernels)) ++i;
        const auto bad = get_row_view(view, i);
        std::size_t k = 0;
        while (std::isfinite(bad.values[k])) ++k;
        throw DataError(format_text("X contains {} at row {}, column {}",
                                    format_non_finite(bad.values[k]), i, bad.column(k)));
      },
      x);
}

void check_finite(const Matrix& x, Executor& executor) {
  executor.run_slices(row_count(x), count_matrix_entries(x),
                      [&](std::size_t begin, std::size_t end) {
                        if (std::visit(
                                [&](const auto& view) {
                                  return rows_are_finite(view, begin, end, get_best_kernels());
                                },
                                x)) {
                          return;
                        }
                        for (std::size_t i = begin; i < end; ++i) check_row_finite(x, i);
                      });
}

void check_rows(const Matrix& x, const Execution& execution) {
  Executor executor(execution);
  check_structure(x, executor);
  check_finite(x, executor);
}

void check_finite(std::span<const double> values, std::string_view name) {
  if (get_best_kernels().uniform<double>().all_finite(values.data(), values.size())) return;
  const auto found = std::ranges::find_if(values, [](double v) { return !std::isfinite(v); });
  throw DataError(format_text("{} contains {} at position {}", name, format_non_finite(*found),
                              std::distance(values.begin(), found)));
}

void check_labels(const Labels& y, std::size_t rows) {
  if (rows == 0) throw DataError("X has no rows");
  if (y.is_multilabel()) {
    throw DataError("the rows have lists of labels, but this call takes one label for each row");
  }
  if (y.codes.size() != rows) {
    throw DataError(format_text("X and y have inconsistent numbers of samples: {} and {}", rows,
                                y.codes.size()));
  }
  if (y.classes.size() > limits::classes) {
    throw DataError(format_text("the labels have {} classes; the limit is {}", y.classes.size(),
                                limits::classes));
  }
  if (!get_best_kernels().index<std::int32_t>().all_below(y.codes.data(), rows, y.classes.size())) {
    throw DataError(format_text("a label code is out of range for {} classes", y.classes.size()));
  }
}

void check_label_lists(const Labels& y, std::size_t rows) {
  if (rows == 0) throw DataError("X has no rows");
  if (y.get_row_count() != rows) {
    throw DataError(format_text("X and y have inconsistent numbers of samples: {} and {}", rows,
                                y.get_row_count()));
  }
  if (y.offsets.front() != 0 || y.offsets.back() != std::ssize(y.codes) ||
      !std::ranges::is_sorted(y.offsets)) {
    throw DataError(
        format_text("the label offsets must rise from 0 to the {} codes", y.codes.size()));
  }
  if (y.classes.size() == 0) throw DataError("no row has a label");
  if (y.classes.size() > limits::classes) {
    throw DataError(
        format_text("there are {} labels; the limit is {}", y.classes.size(), limits::classes));
  }
  for (std::size_t row = 0; row < rows; ++row) {
    std::int32_t previous = -1;
    for (const std::int32_t code : y.get_row(row)) {
      if (code <= std::exchange(previous, code) || std::cmp_greater_equal(code, y.classes.size())) {
        throw DataError(format_text("the label codes of row {} must increase, and be below {}", row,
                                    y.classes.size()));
      }
    }
  }
}

void check_sample_weights(std::span<const double> weights, std::size_t rows) {
  if (weights.empty()) return;
  if (weights.size() != rows) {
    throw DataError(format_text("there are {} sample weights for {} rows", weights.size(), rows));
  }
  check_finite(weights, "sample_weight");
  if (const auto found = std::ranges::find_if(weights, [](double w) { return w < 0; });
      found != weights.end()) {
    throw DataError(format_text("the sample weight of row {} is negative ({})",
                                std::distance(weights.begin(), found), format_number(*found)));
  }
}

void check_weight_count(std::size_t vectors, std::size_t features) {
  if (vectors * features > limits::weights) {
    throw DataError(format_text("{} weight vectors of {} features exceed the limit of {} weights",
                                vectors, features, limits::weights));
  }
}

}  // namespace rosenblatt
