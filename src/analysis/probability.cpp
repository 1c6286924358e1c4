#include "rosenblatt/probability.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

void normalize(std::span<double> weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) {
    weight = total > 0 ? weight / total : 1 / static_cast<double>(weights.size());
  }
}

void softmax(std::span<double> logits) {
  const double max_logit = std::ranges::max(logits);
  for (double& logit : logits) logit = logit == max_logit ? 1 : std::exp(logit - max_logit);
  normalize(logits);
}

/// Applies convert(row) to each row's class scores.
Scores convert_rows(const Scores& scores, auto convert) {
  const std::size_t class_count = std::max<std::size_t>(scores.columns, 2);
  Scores result{std::vector<double>(scores.rows() * class_count), class_count};
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    const auto row = std::span(result.values).subspan(i * class_count, class_count);
    std::ranges::copy(scores.row(i), row.end() - std::ssize(scores.row(i)));
    if (scores.columns == 1) row[0] = -row[1];  // a binary score s represents the pair -s, s
    convert(row);
    // Saturation and rounding can tie an earlier class with the predicted one.
    const std::int32_t best = best_class(scores.row(i));
    if (best_class(row) != best) row[best] = std::nextafter(std::ranges::max(row), 1.0);
  }
  return result;
}

}  // namespace

bool has_probabilities(const Model& model) {
  return model.logit_scale || model.options.loss == Loss::log_loss ||
         model.options.loss == Loss::modified_huber;
}

Scores probabilities(Loss loss, const Scores& scores) {
  if (loss == Loss::modified_huber) {
    return convert_rows(scores, [](std::span<double> row) {
      for (double& score : row) score = (std::clamp(score, -1.0, 1.0) + 1) / 2;
      normalize(row);
    });
  }
  if (loss != Loss::log_loss) {
    throw OptionError("this model has no probabilities: train it with calibration enabled");
  }
  // Normalizes the sigmoids in log space, so that none underflows.
  return convert_rows(scores, [](std::span<double> row) {
    for (double& score : row) score = std::min(score, 0.0) - std::log1p(std::exp(-std::abs(score)));
    softmax(row);
  });
}

Scores probabilities(const Model& model, const Scores& scores) {
  if (model.is_multilabel()) {
    Scores result = scores;
    for (double& value : result.values) {
      value = 1 / (1 + std::exp(-value * model.logit_scale.value_or(1)));
    }
    return result;
  }
  if (!model.logit_scale) return probabilities(model.options.loss, scores);
  return convert_rows(scores, [&](std::span<double> row) {
    for (double& score : row) score *= *model.logit_scale;
    softmax(row);
  });
}

}  // namespace rosenblatt
