#include "model/linear_scores.hpp"

#include <array>

#include "data/checks.hpp"
#include "data/prefetch.hpp"
#include "model/weight_table.hpp"

namespace rosenblatt {
namespace {

// Each `score_rows` writes the scores of the rows [begin, end) from `scores` on.

/// Passes a tile of rows as the kernel's vectors, so that each weight vector is loaded once per
/// tile.
template <class W, class T>
void score_rows(const LinearView& model, std::span<const W> coef, const DenseView<T>& x,
                std::size_t begin, std::size_t end, double* scores) {
  const Kernels& kernels = get_best_kernels();
  const auto dots = kernels.mixed<T, W>().dots;
  const std::size_t vectors = model.intercept.size();
  std::array<double, 64> sums{};
  const std::size_t tile =
      std::clamp<std::size_t>(2048 / (x.columns + 1) / 4 * 4, kernels.dot_batch_size, sums.size());
  for (std::size_t first = begin; first < end; first += tile) {
    const std::size_t rows = std::min(tile, end - first);
    // Each vector prefetches one part of the next tile.
    const std::size_t share = std::min(tile, end - first - rows) * x.columns / vectors;
    for (std::size_t v = 0; v < vectors; ++v) {
      if (vectors > 1 && share > 0) {
        prefetch(get_row_view(x, first + rows).values + v * share, share);
      }
      dots(get_row_view(x, first).values, rows, coef.data() + v * x.columns, x.columns,
           sums.data());
      for (std::size_t i = 0; i < rows; ++i) {
        scores[(first - begin + i) * vectors + v] = sums[i] + model.intercept[v];
      }
    }
  }
}

template <class W, class T, class Index>
void score_rows(const LinearView& model, std::span<const W> coef, const CsrView<T, Index>& x,
                std::size_t begin, std::size_t end, double* scores) {
  for (std::size_t i = begin; i < end; ++i) {
    const auto row = get_row_view(x, i);
    IncrementalPrefetcher fetch(get_row_view(x, std::min(i + 8, end - 1)));
    for (std::size_t v = 0; v < model.intercept.size(); ++v) {
      const W* weights = coef.data() + v * model.features;
      double sum = 0;
      if (x.columns <= model.features) {
        sum = ordered_dot(weights, row, fetch);
      } else {  // features that the model has never seen have no weight
        for (std::size_t k = 0; k < row.size; ++k) {
          sum += (row.column(k) < model.features ? weights[row.column(k)] : 0) * row.values[k];
        }
      }
      *scores++ = sum + model.intercept[v];
    }
  }
}

template <class View>
void score_rows(const LinearView& model, const SparseWeights* coef, const View& x,
                std::size_t begin, std::size_t end, double* scores) {
  RowBuffer buffer;
  for (std::size_t i = begin; i < end; ++i) {
    const auto row = get_row_view(x, i);
    buffer.indices.clear();
    buffer.values.clear();
    for (std::size_t k = 0; k < row.size; ++k) {
      if (row.values[k] == 0 || row.column(k) >= model.features) continue;
      buffer.indices.push_back(static_cast<std::int32_t>(row.column(k)));
      buffer.values.push_back(row.values[k]);
    }
    const auto row_scores =
        std::span(scores + (i - begin) * model.intercept.size(), model.intercept.size());
    coef->compute_scores(buffer.indices, buffer.values.data(), row_scores);
    std::ranges::transform(row_scores, model.intercept, row_scores.begin(), std::plus{});
  }
}

/// For many sparse rows it is faster to copy the weights to a feature-major layout.
void score_interleaved(const LinearView& model, const Matrix& x, Scores& scores,
                       Executor& executor) {
  const std::size_t vectors = scores.columns;
  WeightTable table(vectors, model.features, true, true);
  executor.run_slices(model.features, model.features * vectors, [&](auto begin, auto end) {
    table.assign(std::get<std::span<const double>>(model.coef), begin, end);
  });
  std::ranges::copy(model.intercept, table.bias.begin());
  executor.run_slices(
      row_count(x), count_matrix_entries(x) * 4, [&](std::size_t begin, std::size_t end) {
        RowBuffer buffer;
        std::visit(
            [&]<class View>(const View& view) {
              if constexpr (RowOf<View>::sparse) {
                for (std::size_t i = begin; i < end; ++i) {
                  table.prefetch_columns(get_row_view(view, std::min(i + 1, end - 1)));
                  table.score(buffer.read_as_stored(get_row_view(view, i)),
                              std::span(scores.values).subspan(i * vectors, vectors));
                }
              }
            },
            x);
      });
}

}  // namespace

Scores compute_linear_scores(const LinearView& model, const Matrix& x, Executor& executor) {
  const std::size_t vectors = model.intercept.size();
  // A NaN in a feature that has no stored weight would not show in the scores.
  if (std::holds_alternative<const SparseWeights*>(model.coef)) check_finite(x, executor);
  Scores scores{make_large_vector<double>(row_count(x) * vectors), vectors};
  if (is_sparse(x) && vectors > 2 && count_matrix_entries(x) >= 4 * model.features &&
      column_count(x) <= model.features &&
      std::holds_alternative<std::span<const double>>(model.coef)) {
    score_interleaved(model, x, scores, executor);
    return scores;
  }
  executor.run_slices(row_count(x), count_matrix_entries(x) * (vectors + 1) / 2,
                      [&](std::size_t begin, std::size_t end) {
                        std::visit(
                            [&](auto coef, const auto& view) {
                              score_rows(model, coef, view, begin, end,
                                         &scores.values[begin * vectors]);
                            },
                            model.coef, x);
                      });
  return scores;
}

void compute_row_scores(const LinearView& model, const Matrix& x, std::size_t row,
                        std::span<double> scores) {
  std::visit([&](auto coef,
                 const auto& view) { score_rows(model, coef, view, row, row + 1, scores.data()); },
             model.coef, x);
}

}  // namespace rosenblatt
