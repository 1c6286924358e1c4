#include "analysis/top_labels.hpp"

#include <cmath>

#include "data/rows.hpp"
#include "engine/row_blocks.hpp"
#include "model/top_scores.hpp"
#include "rosenblatt/probability.hpp"
#include "simd/block_kernels.hpp"

namespace rosenblatt {
namespace {

/// Above this many classes, only the probabilities of the top classes are computed one by one.
constexpr std::size_t max_full_softmax_size = 256;

void write_probabilities(const Model& model, std::span<const double> scores,
                         std::span<const std::int32_t> top, double* output) {
  if (model.is_multilabel()) {
    for (const std::int32_t k : top) {
      *output++ = 1 / (1 + std::exp(-scores[k] * model.logit_scale.value_or(1)));
    }
  } else if (const double scale = model.logit_scale.value_or(0), maximum = scores[top[0]];
             scores.size() > max_full_softmax_size && scale > 0 && std::isfinite(maximum)) {
    const double total = sum_exponentials(scores.data(), scores.size(), maximum, scale);
    for (const std::int32_t k : top) *output++ = std::exp((scores[k] - maximum) * scale) / total;
  } else {
    const Scores all = probabilities(model, {{std::from_range, scores}, scores.size()});
    for (const std::int32_t k : top) *output++ = all.values[k];
  }
}

TopLabels allocate_labels(std::size_t row_count, std::size_t count, bool with_probabilities) {
  const std::size_t size = row_count * count;
  return {count, std::vector<std::int32_t>(size), std::vector<double>(size),
          std::vector<double>(with_probabilities ? size : 0)};
}

void write_block(const Model& model, std::size_t first_row, const Scores& scores, TopLabels& top) {
  const std::size_t count = top.count;
  const bool with_probabilities = !top.probabilities.empty();
  const bool is_binary = scores.columns < model.classes.size();
  const bool has_few_classes = scores.columns <= max_full_softmax_size && !model.is_multilabel();
  const Scores all =
      with_probabilities && has_few_classes ? probabilities(model, scores) : Scores{};
  for (std::size_t i = 0; i < scores.rows() && count > 0; ++i) {
    const std::array pair{-scores.row(i)[0], scores.row(i)[0]};
    const auto row = is_binary ? pair : scores.row(i);
    const std::size_t offset = (first_row + i) * count;
    const auto classes = std::span(top.classes).subspan(offset, count);
    select_top_scores(row, classes);
    for (std::size_t rank = 0; rank < count; ++rank) {
      top.scores[offset + rank] = row[classes[rank]];
      if (!all.values.empty()) top.probabilities[offset + rank] = all.row(i)[classes[rank]];
    }
    if (with_probabilities && !has_few_classes) {
      write_probabilities(model, row, classes, &top.probabilities[offset]);
    }
  }
}

}  // namespace

TopLabels select_top_labels(const Model& model, const Scores& scores, std::size_t count,
                            bool with_probabilities) {
  TopLabels top =
      allocate_labels(scores.rows(), std::min(count, model.classes.size()), with_probabilities);
  write_block(model, 0, scores, top);
  return top;
}

TopLabels predict_top_k(const Model& model, const Matrix& x, std::size_t count,
                        bool with_probabilities, const Execution& execution) {
  TopLabels top =
      allocate_labels(row_count(x), std::min(count, model.classes.size()), with_probabilities);
  for_each_score_block(model, x, execution, [&](std::size_t first_row, const Scores& scores) {
    write_block(model, first_row, scores, top);
  });
  return top;
}

}  // namespace rosenblatt
