#include "training/scaler_setup.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <ranges>

#include "data/classes.hpp"
#include "data/random.hpp"
#include "training/online_trainer_base.hpp"

namespace rosenblatt {
namespace {

/// A hash of the labels, the sample weights and some of the rows, the same dense or sparse.
double compute_fingerprint(const TrainingContext& context) {
  const std::size_t row_count = context.y.codes.size();
  std::vector<double> entries;
  RowBuffer buffer;
  for (std::size_t i = 0; i < row_count; i += row_count / 8 + 1) {
    const RowView row = buffer.read(context.x, i);
    for (std::size_t k = 0; k < row.size && entries.size() < 20'000; ++k) {
      if (row.values[k] != 0) {
        entries.insert(entries.end(), {static_cast<double>(row.column(k)), row.values[k]});
      }
    }
  }
  std::uint64_t hash = 0;
  for (const auto bytes :
       {std::as_bytes(std::span(context.y.codes)), std::as_bytes(context.sample_weights),
        std::as_bytes(std::span<const double>(entries))}) {
    hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
  }
  return static_cast<double>(hash >> 11);
}

Scaler observe_rows(const TrainingContext& context, std::span<const RowId> rows, bool may_centre) {
  Scaler scaler(context.features, is_sparse(context.x), may_centre, {});
  RowBuffer buffer;
  for (const auto block : rows | std::views::chunk(1024)) {
    context.executor.throw_if_cancelled();
    for_each_example(context, context.batch(block), buffer,
                     [&](const Example& example) { scaler.observe(example.x); });
  }
  return scaler;
}

Scaler fit_scaler(const TrainingContext& context) {
  auto rows = make_row_indices(context.y.codes.size());
  std::erase_if(rows, [&](RowId row) { return context.weight(row) == 0; });
  Scaler scaler = observe_rows(context, rows, context.options.fit_intercept);
  if (!rows.empty()) scaler.discount_outliers(context.x, rows);
  scaler.refresh();
  return scaler;
}

}  // namespace

Scaler measure_columns(const TrainingContext& context) {
  return observe_rows(context, make_row_indices(context.y.codes.size()), true);
}

bool prepare_scaler(const TrainingContext& context, SharedState& state, bool refits_scaler) {
  auto& scaler = state.scaler;
  const bool is_stream = context.mode == TrainingMode::partial_fit;
  // A stream's fingerprint matches no data.
  const auto previous =
      std::exchange(state.data_fingerprint, is_stream ? -1 : compute_fingerprint(context));
  const bool has_new_data = !is_stream && previous && previous != state.data_fingerprint;
  state.class_row_counts.clear();
  if (!context.options.auto_scale) {
    scaler.reset();
  } else if (is_stream) {
    // Centring needs a bias.
    if (!scaler) {
      scaler.emplace(0, is_sparse(context.x), context.options.fit_intercept, StateDict{});
    }
    scaler->widen(context.features);
  } else if (!scaler || (previous && refits_scaler)) {
    scaler = fit_scaler(context);
  } else if (previous) {
    // The weights are in scaled units, so they remain a good start if a column's unit has changed.
    const bool has_every_class = !std::ranges::contains(count_classes(context.y), 0UZ);
    return scaler->adopt_changed_columns(fit_scaler(context), has_every_class) || has_new_data;
  }
  return has_new_data;
}

}  // namespace rosenblatt
