// Ranks a model's columns and rules by how far they move its scores.

#include <cmath>
#include <map>
#include <ranges>

#include "model/weight_storage.hpp"
#include "rosenblatt/explain.hpp"
#include "workflow/explain/conjunction_effects.hpp"
#include "workflow/explain/linear_terms.hpp"

namespace rosenblatt {
namespace {

/// The variance of each column's plain features, summed over the weight vectors.
std::map<std::size_t, double> compute_plain_variances(const Model& model,
                                                      const LinearTerms& terms) {
  const auto deviations = compute_feature_deviations(model);
  const Pipeline& pipeline = *terms.pipeline;
  std::map<std::size_t, double> variances;
  for_each_model_weight(model, [&](std::size_t, std::size_t feature, double weight) {
    if (feature < pipeline.input_count) {
      variances[terms.get_column(feature)] += std::pow(weight * deviations[feature], 2);
    }
  });
  // A column's categories exclude each other.
  std::map<std::size_t, std::vector<std::pair<std::size_t, double>>> categories;
  for (const auto& entry : terms.means) {
    if (entry.first >= terms.first_hashed) {
      categories[terms.get_column(entry.first)].push_back(entry);
    }
  }
  for (const auto& [column, frequencies] : categories) {
    for (std::size_t v = 0; v < model.intercept.size(); ++v) {
      double mean = 0;
      for (const auto& [feature, frequency] : frequencies) {
        const double weight = get_weight(model, v, feature);
        mean += frequency * weight;
        variances[column] += frequency * weight * weight;
      }
      variances[column] -= mean * mean;
    }
  }
  return variances;
}

/// For each bin of a whole column, its plain feature and a typical value of that.
std::vector<std::pair<std::size_t, double>> list_plain_features(const BinnedColumn& source,
                                                                const LinearTerms& terms) {
  const Pipeline& pipeline = *terms.pipeline;
  std::vector<std::pair<std::size_t, double>> features(source.get_bin_count());
  for (std::size_t k = 0; k < source.keys.size(); ++k) {
    const auto entry = pipeline.vocabulary.entries.find(source.keys[k]);
    if (entry != pipeline.vocabulary.entries.end()) {
      features[k + 1] = {terms.first_hashed + entry->second.index, 1};
    }
  }
  const auto& edges = source.edges;
  if (source.kind != BinnedColumn::Kind::number || edges.empty()) return features;
  std::vector<double> inputs(pipeline.input_count);
  for (std::size_t bin = 0; bin < features.size(); ++bin) {
    // The outer bins are taken to be as wide as their neighbours.
    const std::size_t count = edges.size();
    const double top =
        count > 1 ? edges[count - 1] + (edges[count - 1] - edges[count - 2]) : edges[0] + 1;
    inputs[source.index] = bin == 0       ? (pipeline.has_sparse_inputs() ? 0 : NAN)
                           : bin <= count ? edges[bin - 1]
                                          : top;
    for (const auto& transform : pipeline.transforms) transform->transform_inputs(inputs);
    features[bin] = {source.index, inputs[source.index]};
  }
  return features;
}

/// Replaces the variances of the columns that conjunctions test, and returns the rules.
std::vector<RuleEffect> add_conjunction_effects(const Model& model, const LinearTerms& terms,
                                                std::map<std::size_t, double>& variances) {
  const Conjunctions::Layout& layout = terms.conjunctions->get_layout();
  std::vector<std::vector<std::pair<std::size_t, double>>> plain_features;
  for (const BinnedColumn& source : layout.sources) {
    plain_features.push_back(list_plain_features(source, terms));
    if (source.kind <= BinnedColumn::Kind::category) variances[source.column] = 0;
  }
  std::vector<RuleEffect> rules;
  for (std::size_t v = 0; v < model.intercept.size(); ++v) {
    const auto weights = get_weight_vector(model, v);
    ConjunctionEffects effects(layout,
                               std::span(weights).subspan(terms.conjunctions->get_first_feature()));
    for (auto [source, curve, features] :
         std::views::zip(layout.sources, effects.curves, plain_features)) {
      for (auto [value, feature] : std::views::zip(curve, features)) {
        value += weights[feature.first] * feature.second;
      }
      variances[source.column] += std::pow(compute_deviation(source, curve), 2);
    }
    for (const PairRule& rule : effects.rules) {
      for (const std::size_t s : rule.sources) {
        variances[layout.sources[s].column] += rule.deviation * rule.deviation / 2;
      }
      rules.push_back({format_rule(rule, *terms.pipeline),
                       static_cast<std::int32_t>(model.classes.size() == 2 ? 1 : v), rule.weight,
                       rule.deviation});
    }
  }
  return rules;
}

}  // namespace

Effects rank_effects(const Model& model) {
  const LinearTerms terms(model);
  auto variances = compute_plain_variances(model, terms);
  Effects effects;
  if (terms.conjunctions != nullptr) {
    effects.rules = add_conjunction_effects(model, terms, variances);
  }
  for (const auto& [column, variance] : variances) {
    effects.columns.push_back(
        {terms.get_column_name(column),
         std::sqrt(std::max(variance, 0.0) / static_cast<double>(model.intercept.size()))});
  }
  std::ranges::stable_sort(effects.columns, std::greater{}, &ColumnEffect::effect);
  std::ranges::stable_sort(effects.rules, std::greater{}, &RuleEffect::effect);
  return effects;
}

}  // namespace rosenblatt
