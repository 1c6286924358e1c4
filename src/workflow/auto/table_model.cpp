#include "workflow/auto/table_model.hpp"

#include <map>
#include <ranges>

#include "features/transforms/conjunctions.hpp"

namespace rosenblatt {
namespace {

bool is_used(const TrainedCandidate& candidate) { return candidate.factor > 0; }

/// The used candidates' features, with only the sources that those read.
Conjunctions::Layout make_layout(const TiledRows& rows, const CandidateResults& results) {
  Conjunctions::Layout layout;
  std::map<std::size_t, std::uint32_t> new_indices;
  const auto add_source = [&](std::size_t source) {
    const auto [entry, is_new] = new_indices.try_emplace(source, layout.sources.size());
    if (is_new) layout.sources.push_back(rows.sources[source]);
    return entry->second;
  };
  for (const TrainedCandidate& candidate : results.candidates | std::views::filter(is_used)) {
    for (const CoarseBins& bins : candidate.perceptron->features.bins) {
      const std::uint32_t index = add_source(bins.source);
      if (!std::ranges::contains(layout.one_hot_sources, index)) {
        layout.one_hot_sources.push_back(index);
      }
    }
    for (Fern fern : candidate.perceptron->features.ferns) {
      for (BinTest& test : fern.tests) test.source = add_source(test.source);
      layout.ferns.push_back(std::move(fern));
    }
  }
  return layout;
}

}  // namespace

void assemble_model(const PreparedTable& prepared, const CandidateResults& results, Model& model) {
  const TiledRows& rows = prepared.rows;
  prepared.pipeline->find<Conjunctions>()->assign(make_layout(rows, results));
  model.pipeline = prepared.pipeline;
  model.features = prepared.pipeline->features();
  const std::size_t vector_count = rows.get_vector_count();
  auto& coef = model.coef.emplace<std::vector<double>>(vector_count * model.features);
  model.intercept = results.offsets;

  // The bins' candidate comes before those with ferns, as its features do.
  std::size_t next_feature = rows.dense_count;
  for (const TrainedCandidate& candidate : results.candidates | std::views::filter(is_used)) {
    const FeatureSet& features = candidate.perceptron->features;
    const MeanWeights weights = candidate.perceptron->compute_mean_weights();
    const auto add = [&](std::size_t feature, std::span<const double> source, std::size_t index,
                         double factor = 1) {
      for (std::size_t v = 0; v < vector_count; ++v) {
        coef[v * model.features + feature] +=
            candidate.factor * factor * source[index * vector_count + v];
      }
    };
    for (std::size_t v = 0; v < vector_count; ++v) {
      model.intercept[v] += candidate.factor * weights.bias[v];
    }
    for (std::size_t j = 0; j < rows.dense_count; ++j) add(j, weights.dense, j);
    for (std::size_t j = 0; j < rows.sparse_count; ++j) {
      add(model.features - rows.sparse_count + j, weights.sparse, j, prepared.sparse_factors[j]);
    }
    std::size_t index = 0;
    const auto have_same_source = [](const auto& a, const auto& b) { return a.source == b.source; };
    for (const auto resolutions : features.bins | std::views::chunk_by(have_same_source)) {
      const std::size_t bin_count = rows.sources[resolutions[0].source].get_bin_count();
      for (const CoarseBins& bins : resolutions) {
        for (std::size_t bin = 0; bin < bin_count; ++bin) {
          add(next_feature + bin, weights.indicators,
              index + bins.get_level(static_cast<std::uint8_t>(bin)));
        }
        index += bins.level_count;
      }
      next_feature += bin_count;
    }
    while (index * vector_count < weights.indicators.size()) {
      add(next_feature++, weights.indicators, index++);
    }
  }
  for (std::size_t v = 0; v < vector_count; ++v) {
    prepared.whitener.restore_weights(std::span(coef).subspan(v * model.features, rows.dense_count),
                                      model.intercept[v]);
  }

  Run& run = model.runs.emplace_back();
  run.epochs = std::ranges::max_element(results.candidates, {}, &TrainedCandidate::factor)
                   ->perceptron->epochs;
  for (const Epoch& epoch : run.epochs) run.updates += epoch.updates;
  model.states.resize(1);
  model.rows_visited = run.epochs.size() * rows.get_row_count();
}

}  // namespace rosenblatt
