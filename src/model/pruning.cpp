#include "model/pruning.hpp"

#include <cmath>

#include "data/row_view.hpp"
#include "model/weight_storage.hpp"

namespace rosenblatt {

Pruner::Pruner(const Model& model, const Matrix& x)
    : model_(model), feature_scales_(model.features), feature_means_(model.features) {
  std::vector<double> counts(model.features);
  std::vector<double> squares(model.features);
  const auto rows = static_cast<double>(row_count(x));
  RowBuffer buffer;
  for (std::size_t i = 0; i < row_count(x); ++i) {
    const RowView row = buffer.read(x, i);
    for (std::size_t k = 0; k < row.size; ++k) {
      counts[row.column(k)] += row.values[k] != 0 ? 1 : 0;
      feature_means_[row.column(k)] += row.values[k] / rows;
      squares[row.column(k)] += row.values[k] * row.values[k];
    }
  }
  const double mean_square = std::ranges::fold_left(squares, 0.0, std::plus{}) /
                             std::max(std::ranges::fold_left(counts, 0.0, std::plus{}), 1.0);
  for (std::size_t j = 0; j < model.features; ++j) {
    // The intercept absorbs the mean. A rare feature is decisive where it occurs, so its frequency
    // counts for less than it does in the variance.
    const double variance =
        counts[j] == 0
            ? mean_square
            : std::max(squares[j] - feature_means_[j] * feature_means_[j] * rows, 0.0) / counts[j];
    feature_scales_[j] = std::sqrt(variance * std::sqrt((counts[j] + 1) / rows));
  }
  for_each_model_weight(model, [&](std::size_t, std::size_t j, double weight) {
    const double effect = get_effect(j, weight);
    max_effect_ = std::max(max_effect_, effect);
    max_scale_ = std::max(max_scale_, feature_scales_[j]);
  });
}

Model Pruner::prune(double threshold) const {
  const double min_effect = threshold * max_effect_;
  // No weight's rounding error has more effect than a pruned weight.
  double step = std::min(threshold, 0.05) * max_effect_ / max_scale_;
  if (!std::isnormal(step)) step = 1;
  if (!model_.weight_steps.empty()) {
    step = model_.weight_steps[0] * std::max(1.0, std::floor(step / model_.weight_steps[0]));
  }
  double max_weight = 0;
  for_each_model_weight(model_, [&](auto, auto, double weight) {
    max_weight = std::max(max_weight, std::abs(weight));
  });
  step = std::max(step, max_weight * 0x1p-30);
  const auto round_weight = [&](std::size_t j, double weight) {
    return get_effect(j, weight) < min_effect ? 0 : std::rint(weight / step) * step;
  };

  Model model = model_;
  drop_resume_state(model);
  if (model.is_multilabel()) model.states = model_.states;  // its calibration
  std::vector<std::uint32_t> sizes(model.features);
  for_each_model_weight(model_, [&](std::size_t, std::size_t j, double weight) {
    sizes[j] += round_weight(j, weight) != 0 ? 1 : 0;
  });
  SparseWeights coef(model.intercept.size(), sizes);
  for_each_model_weight(model_, [&](std::size_t v, std::size_t j, double weight) {
    const double rounded = round_weight(j, weight);
    if (rounded != 0) coef.append(v, j, rounded);
    if (model.options.fit_intercept) model.intercept[v] += (weight - rounded) * feature_means_[j];
  });
  model.coef = std::move(coef);
  model.weight_steps.assign(model.intercept.size(), step);
  prune_vocabulary(model);
  model.coef = choose_weight_storage(std::get<SparseWeights>(std::move(model.coef)));
  return model;
}

void Pruner::prune_vocabulary(Model& model) const {
  const Vocabulary& vocabulary = model_.pipeline->vocabulary;
  const std::size_t fixed_count = model.features - vocabulary.keys.size();
  std::vector<bool> is_kept(model.features);
  // Rows of unit norm depend on every feature.
  std::fill_n(
      is_kept.begin(),
      model_.pipeline->options.scale == Scale::unit ? model.features : std::max(fixed_count, 1UZ),
      true);
  for_each_model_weight(model, [&](auto, std::size_t j, double) { is_kept[j] = true; });
  const std::size_t kept_count = std::ranges::count(is_kept, true);
  const auto is_named =
      find_largest_features(model, std::min(kept_count / 20, 2000UZ) / model.intercept.size() + 5);

  const auto pipeline = std::make_shared<Pipeline>(*model_.pipeline);
  Vocabulary& kept = pipeline->vocabulary = {};
  for (std::size_t v = 0; v < vocabulary.keys.size(); ++v) {
    if (!is_kept[fixed_count + v]) continue;
    Vocabulary::Entry& entry = kept.insert(vocabulary.keys[v]);
    const bool is_term = vocabulary.is_term(v);
    kept.factors.back() =
        is_term ? Vocabulary::round_factor(vocabulary.factors[v]) : vocabulary.factors[v];
    if (!is_term || is_named[fixed_count + v]) kept.set_name(entry, vocabulary.names[v]);
  }
  keep_features(model, is_kept);
  model.pipeline = pipeline;
}

std::size_t count_nonzero_weights(const Model& model) {
  std::size_t count = 0;
  for_each_model_weight(model, [&](auto, auto, double) { ++count; });
  return count;
}

}  // namespace rosenblatt
