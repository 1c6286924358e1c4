#include "algorithms/convex/primal.hpp"

#include <bit>

#include "data/random.hpp"
#include "training/losses.hpp"

namespace rosenblatt {

void Primal::compute_derivatives(std::int32_t label, double weight, std::span<double> scores,
                                 EpochStatistics& statistics) const {
  const Problem& problem = subproblem_.problem();
  const auto loss = is_svm_ ? squared_hinge : cross_entropy;
  const double cost = get_loss_factor(subproblem_.context.options) * weight;
  ++statistics.rows;
  statistics.mistakes += is_prediction_correct(problem, scores, label) ? 0 : 1;
  statistics.loss += cost * loss(problem, scores, label);
  statistics.updates += scores[0] != 0 ? 1 : 0;  // the rows that a filter could not skip
  for (double& derivative : scores) derivative *= cost;
}

EpochStatistics Primal::sum_by_rows(Slice& slice, std::span<const RowId> rows) const {
  std::vector<double> scores(raw_weights_.vectors());
  const bool misses_cache = is_sparse(subproblem_.context.x) && scores.size() > 1 &&
                            columns_.size() * scores.size() >= 1 << 18;
  RowBuffer buffer;
  EpochStatistics statistics;
  for_each_example(subproblem_.context, subproblem_.context.batch(rows), buffer,
                   [&](const Example& example) {
                     raw_weights_.score(example.x, scores);
                     if (misses_cache) slice.gradient.prefetch_columns(example.x.as_sparse());
                     compute_derivatives(example.label, example.weight, scores, statistics);
                     slice.gradient.add_to_each(example.x, scores);
                   });
  return statistics;
}

EpochStatistics Primal::sum_filtered(Slice& slice) const {
  MarginFilter& filter = slice.filter;
  filter.set_weights(raw_weights_);
  std::vector<RowId> uncertain_rows;
  for (std::size_t k = 0;
       (k += filter.count_rows_above_margin(slice.rows.subspan(k), 1)) < slice.rows.size(); ++k) {
    uncertain_rows.push_back(slice.rows[k]);
  }
  EpochStatistics statistics = sum_by_rows(slice, uncertain_rows);
  statistics.rows += slice.rows.size() - uncertain_rows.size();
  return statistics;
}

template <class T>
EpochStatistics Primal::sum_by_tiles(Slice& slice, const DenseView<T>& x) const {
  const TrainingContext& context = subproblem_.context;
  const std::size_t vectors = raw_weights_.vectors();
  std::vector<double> scores(tile_row_count * vectors);
  Buffer<double> values(tile_row_count * x.columns);
  EpochStatistics statistics;
  for (auto remaining_rows = slice.rows; !remaining_rows.empty();) {
    const auto rows = remaining_rows.first(std::min(tile_row_count, remaining_rows.size()));
    remaining_rows = remaining_rows.subspan(rows.size());
    // The alignment of the copy outweighs its cost.
    std::copy_n(get_row_view(x, rows[0]).values, rows.size() * x.columns, values.data());
    raw_weights_.score_tile(values.data(), scores);
    for (std::size_t i = 0; i < tile_row_count; ++i) {
      const auto row_scores = std::span(scores).subspan(i * vectors, vectors);
      if (i < rows.size() && context.weight(rows[i]) != 0) {
        compute_derivatives(context.y.codes[rows[i]], context.weight(rows[i]), row_scores,
                            statistics);
      } else {
        std::ranges::fill(row_scores, 0);
      }
    }
    slice.gradient.add_tile(values.data(), scores);
  }
  return statistics;
}

void Primal::sum_slice(Slice& slice) const {
  // Tiles are faster if the weights and their gradient exceed the L1 cache.
  const std::size_t vectors = raw_weights_.vectors();
  const bool tiled = vectors >= 4 && vectors * columns_.size() >= 3072;
  slice.gradient.clear();
  slice.statistics = std::visit(
      [&]<class View>(const View& x) {
        if constexpr (!RowOf<View>::sparse) {
          if (tiled) return sum_by_tiles(slice, x);
          if (slice.filter.should_filter(slice.statistics, 1024)) return sum_filtered(slice);
        }
        return sum_by_rows(slice, slice.rows);
      },
      subproblem_.context.x);
}

Primal::Primal(const SubproblemContext& subproblem, PrimalLoss loss, const Scaler& moments,
               Executor& executor)
    : subproblem_(subproblem),
      is_svm_(loss == PrimalLoss::squared_hinge),
      executor_(executor),
      columns_(subproblem.context.features),
      rows_(make_row_indices(subproblem.context.y.codes.size())),
      raw_weights_(subproblem.make_zero_weights()) {
  const TrainingContext& context = subproblem.context;
  // The loss's typical curvature near the optimum is a guess, which affects only the speed.
  const double curvature =
      0.003 * get_loss_factor(context.options) * static_cast<double>(rows_.size());
  const double penalty_factor = get_penalty_factor(context.options);
  if (context.options.fit_intercept) bias_unit_ = 1 / std::sqrt(penalty_factor + curvature);
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    const auto [mean, variance, centre, factor] = moments.column(j);
    Column& column = columns_[j];
    if (context.options.fit_intercept) column.mean = mean;
    if (subproblem.scaler != nullptr) {
      if (factor == 0) continue;
      column.inverse = 1 / factor;
      column.centre = centre;
    }
    const double squares = variance + (mean - column.mean) * (mean - column.mean);
    const double total_curvature =
        penalty_factor * column.inverse * column.inverse + curvature * squares;
    if (total_curvature > 0) column.unit = 1 / std::sqrt(total_curvature);
  }

  const std::size_t work = count_matrix_entries(context.x) + 32 * rows_.size();
  // Each slice costs a gradient. A second one halves the time, so it has a lower threshold.
  const std::size_t max_count_by_memory =
      std::max<std::size_t>(work / (8 * context.features), work >= 8 * context.features ? 2 : 1);
  const std::size_t max_count_by_work =
      work / std::max<std::size_t>(200'000 / subproblem.problem().vectors, 1);
  const std::size_t slices =
      std::min(rows_.size(), std::bit_floor(std::clamp<std::size_t>(
                                 std::min(max_count_by_memory, max_count_by_work), 1, 32)));
  for (std::size_t s = 0; s < slices; ++s) {
    const std::size_t first = rows_.size() * s / slices;
    slices_.push_back(
        {std::span(rows_).subspan(first, rows_.size() * (s + 1) / slices - first),
         raw_weights_,
         MarginFilter(is_svm_ ? subproblem.quantized_rows : nullptr, context, subproblem.problem()),
         {}});
  }
}

void Primal::set_raw_weights(std::span<const double> point) {
  const std::size_t vectors = raw_weights_.vectors();
  for (std::size_t v = 0; v < vectors; ++v) {
    raw_weights_.bias[v] = point[columns_.size() * vectors + v] * bias_unit_;
  }
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    for (std::size_t v = 0; v < vectors; ++v) {
      const double weight = raw_weights_.at(v, j) = point[j * vectors + v] * columns_[j].unit;
      raw_weights_.bias[v] -= weight * columns_[j].mean;
    }
  }
}

EpochStatistics Primal::evaluate(std::span<const double> point, std::span<double> gradient) {
  const std::size_t vectors = raw_weights_.vectors();
  set_raw_weights(point);
  executor_.run(slices_.size(),
                (count_matrix_entries(subproblem_.context.x) + 64 * rows_.size()) * vectors,
                [&](std::size_t s) { sum_slice(slices_[s]); });
  WeightTable& derivatives = slices_[0].gradient;
  EpochStatistics total = slices_[0].statistics;
  for (const Slice& slice : std::span(slices_).subspan(1)) {
    derivatives.add_table(slice.gradient, 1);
    total.rows += slice.statistics.rows;
    total.mistakes += slice.statistics.mistakes;
    total.loss += slice.statistics.loss;
  }

  double penalty = 0;
  std::vector<double> penalised_bias(vectors);
  const double penalty_factor = get_penalty_factor(subproblem_.context.options);
  if (is_svm_ && penalty_factor > 0) penalised_bias = convert_to_weights(point).bias;
  for (std::size_t v = 0; v < vectors; ++v) {
    penalty += penalised_bias[v] * penalised_bias[v];
    derivatives.bias[v] += penalised_bias[v];
    gradient[columns_.size() * vectors + v] = derivatives.bias[v] * bias_unit_;
  }
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    const auto [mean, unit, inverse, centre] = columns_[j];
    for (std::size_t v = 0; v < vectors; ++v) {
      const double weight = raw_weights_.at(v, j) * inverse * penalty_factor;
      penalty += weight * weight;
      gradient[j * vectors + v] = unit * (derivatives.at(v, j) + weight * inverse +
                                          penalised_bias[v] * centre - derivatives.bias[v] * mean);
    }
  }
  total.objective = total.loss + penalty / 2;
  return total;
}

std::vector<double> Primal::make_starting_point(const WeightTable& weights) const {
  const std::size_t vectors = weights.vectors();
  std::vector<double> point((columns_.size() + 1) * vectors);
  std::vector<double> centred_bias = weights.bias;
  weights.for_each_weight([&](std::size_t v, std::size_t j, double weight) {
    const auto [mean, unit, inverse, centre] = columns_[j];
    if (unit == 0 || weight == 0) return;
    point[j * vectors + v] = weight / inverse / unit;
    centred_bias[v] += weight / inverse * (mean - centre);
  });
  for (std::size_t v = 0; bias_unit_ > 0 && v < vectors; ++v) {
    point[columns_.size() * vectors + v] = centred_bias[v] / bias_unit_;
  }
  return point;
}

WeightTable Primal::convert_to_weights(std::span<const double> point) const {
  WeightTable weights = subproblem_.make_zero_weights();
  const std::size_t vectors = weights.vectors();
  for (std::size_t v = 0; v < vectors; ++v) {
    double bias = point[columns_.size() * vectors + v] * bias_unit_;
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      const auto [mean, unit, inverse, centre] = columns_[j];
      const double raw = point[j * vectors + v] * unit;
      weights.at(v, j) = raw * inverse;
      bias += raw * (centre - mean);
    }
    weights.bias[v] = bias;
  }
  return weights;
}

}  // namespace rosenblatt
