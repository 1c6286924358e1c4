#include "workflow/auto/table_rows.hpp"

#include <cmath>
#include <numeric>

#include "data/random.hpp"
#include "features/transforms/text_ngrams.hpp"

namespace rosenblatt {
namespace {

/// The rows that fit the bins and the transforms.
constexpr std::size_t max_sample_size = 8192;
constexpr std::size_t chunk_size = 8 * tile_size;

/// The rows that show each category twice, and so give it its feature and its name. Products and
/// terms may be new in any row.
std::vector<RowId> select_vocabulary_rows(const Table& table, const FeatureOptions& options,
                                          std::span<const RowId> order) {
  const bool needs_all_rows = table.schema.count(ColumnKind::text) > 0 ||
                              ((options.poly > 1 || !options.cross.empty()) &&
                               (!table.string_columns.empty() || table.schema.columns.empty()));
  if (needs_all_rows) return {std::from_range, order};
  std::vector<std::uint8_t> is_selected(table.rows);
  for (const StringColumn& column : table.string_columns) {
    std::vector<std::uint8_t> counts(column.dictionary.size());
    for (std::size_t i = 0, remaining = 2 * counts.size(); remaining > 0 && i < order.size(); ++i) {
      if (std::uint8_t& count = counts[column.codes[order[i]]]; count < 2) {
        ++count;
        --remaining;
        is_selected[order[i]] = 1;
      }
    }
  }
  std::vector<RowId> rows{order[0]};
  std::ranges::copy_if(order.subspan(1), std::back_inserter(rows),
                       [&](RowId row) { return is_selected[row] != 0; });
  return rows;
}

/// Calls add_sparse(vocabulary index, value), and returns the row's fixed features.
const double* split_row(const OwnedMatrix& x, std::size_t row, std::vector<double>& dense,
                        auto add_sparse) {
  if (x.offsets.empty()) return x.values.data() + row * x.columns;
  std::ranges::fill(dense, 0);
  for (std::int64_t k = x.offsets[row]; k < x.offsets[row + 1]; ++k) {
    const auto feature = static_cast<std::size_t>(x.indices[k]);
    if (feature < dense.size()) {
      dense[feature] = x.values[k];
    } else {
      add_sparse(feature - dense.size(), x.values[k]);
    }
  }
  return dense.data();
}

Whitener fit_whitener(const Pipeline& pipeline, const Table& sample) {
  const std::size_t row_count = std::min(sample.rows, 2048UZ);
  const OwnedMatrix x = RangeEncoder(pipeline, sample).encode(0, row_count);
  std::vector<double> dense(x.columns - pipeline.vocabulary.keys.size());
  std::vector<double> values;
  values.reserve(row_count * dense.size());
  for (std::size_t row = 0; row < row_count; ++row) {
    values.append_range(std::span(split_row(x, row, dense, [](auto...) {}), dense.size()));
  }
  return {values, dense.size()};
}

void assign_labels(TiledRows& rows, const Labels& labels, std::span<const double> row_weights,
                   std::span<const RowId> order) {
  rows.class_count = labels.classes.size();
  std::vector<std::size_t> next_folds(rows.class_count);
  std::ranges::iota(next_folds, 0);
  for (const RowId row : order) {
    rows.labels.push_back(labels.codes[row]);
    rows.weights.push_back(row_weights.empty() ? 1 : static_cast<float>(row_weights[row]));
    rows.folds.push_back(next_folds[labels.codes[row]]++ % fold_count);
  }
}

/// `chunk` holds the rows from `first_row` on.
void store_chunk(const Table& chunk, std::size_t first_row, PreparedTable& prepared) {
  TiledRows& rows = prepared.rows;
  const BinEncoder bin_encoder(rows.sources, *prepared.pipeline, chunk);
  const RangeEncoder encoder(*prepared.pipeline, chunk);
  std::vector<double> dense(rows.dense_count);
  for (std::size_t t = 0; t < count_tiles(chunk.rows); ++t) {
    const std::size_t tile = first_row / tile_size + t;
    bin_encoder.encode_tile(
        t, reinterpret_cast<std::uint8_t*>(&rows.bins[tile * rows.sources.size() * tile_size]));
    const OwnedMatrix x = encoder.encode(t * tile_size, std::min((t + 1) * tile_size, chunk.rows));
    TiledRows::SparseTile sparse{{}, {0}};
    for (std::size_t r = 0, count = std::min(tile_size, chunk.rows - t * tile_size); r < count;
         ++r) {
      const double* values = split_row(x, r, dense, [&](std::size_t feature, double value) {
        sparse.entries.emplace_back(
            feature, std::clamp(value * prepared.sparse_factors[feature], -1e6, 1e6));
      });
      sparse.offsets.push_back(sparse.entries.size());
      const std::size_t row = tile * tile_size + r;
      rows.dense_norms[row] =
          prepared.whitener.transform(values, rows.dense.data() + row * rows.dense_count);
    }
    sparse.entries.shrink_to_fit();
    if (rows.sparse_count > 0) rows.sparse[tile] = std::move(sparse);
  }
}

}  // namespace

PreparedTable prepare_table(const Table& table, const Labels& labels,
                            std::span<const double> row_weights, const Recipe& recipe,
                            Executor& executor) {
  std::vector<RowId> order =
      Random(static_cast<std::uint32_t>(recipe.options.seed)).permutation(table.rows);
  if (!row_weights.empty()) std::erase_if(order, [&](RowId row) { return row_weights[row] == 0; });
  const Table sample =
      take_rows(table, std::span(order).first(std::min(order.size(), max_sample_size)));

  const auto pipeline = std::make_shared<Pipeline>();
  pipeline->has_conjunctions = true;
  fit_transforms(*pipeline, sample, recipe.features);
  grow_pipeline(*pipeline, take_rows(table, select_vocabulary_rows(table, recipe.features, order)),
                executor);
  TiledRows rows;
  rows.sources = list_binnable_columns(*pipeline);
  std::optional<Whitener> whitener;
  executor.run(rows.sources.size() + 2, 200 * sample.rows * rows.sources.size(),
               [&](std::size_t task) {
                 if (task == 0) return assign_labels(rows, labels, row_weights, order);
                 if (task == 1) return void(whitener = fit_whitener(*pipeline, sample));
                 fit_bins(rows.sources[task - 2], *pipeline, sample);
               });

  const Vocabulary& vocabulary = pipeline->vocabulary;
  rows.sparse_count = vocabulary.keys.size();
  rows.dense_count = pipeline->features() - rows.sparse_count;
  rows.bins.resize(count_tiles(order.size()) * tile_size * rows.sources.size());
  rows.dense.resize(order.size() * rows.dense_count);
  rows.dense_norms.resize(order.size());
  if (rows.sparse_count > 0) rows.sparse.resize(count_tiles(order.size()));
  // Together, a row's terms should weigh as much as its other columns.
  const auto term_factor = static_cast<float>(std::sqrt(static_cast<double>(rows.sources.size())) /
                                              TextNgrams::term_norm);
  std::vector<float> sparse_factors;
  sparse_factors.reserve(rows.sparse_count);
  for (std::size_t v = 0; v < rows.sparse_count; ++v) {
    sparse_factors.push_back(vocabulary.is_term(v) ? term_factor : 1);
  }

  PreparedTable prepared{pipeline, std::move(*whitener), std::move(sparse_factors),
                         std::move(rows)};
  // Taking rows costs a pass over each dictionary, so a chunk is not much shorter than those.
  std::size_t size = chunk_size;
  for (const StringColumn& column : table.string_columns) {
    while (size < column.dictionary.size() / 16) size *= 2;
  }
  executor.run((order.size() + size - 1) / size, 100 * order.size() * prepared.rows.sources.size(),
               [&](std::size_t chunk) {
                 const auto remaining = std::span(order).subspan(chunk * size);
                 store_chunk(take_rows(table, remaining.first(std::min(size, remaining.size()))),
                             chunk * size, prepared);
               });
  return prepared;
}

}  // namespace rosenblatt
