#include "algorithms/auto/blend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rosenblatt {
namespace {

/// Keeps the factors finite if the scores separate the classes.
constexpr double penalty = 0.05;
constexpr std::size_t max_term_count = 6;
using Terms = std::array<double, max_term_count>;

struct Quadratic {
  double value = 0;
  Terms gradient{};
  std::array<Terms, max_term_count> hessian{};
};

class BlendObjective {
 public:
  BlendObjective(const TiledRows& rows, RowRange range, std::span<const ScoreView> candidates)
      : rows_(rows), range_(range), candidates_(candidates), log_priors(rows.class_count, 1) {
    for (std::size_t row = range.begin; row < range.end; ++row) {
      log_priors[rows.labels[row]] += rows.weights[row];
      total_weight += rows.weights[row];
    }
    for (double& prior : log_priors) {
      prior = std::log(prior * static_cast<double>(rows.class_count) / total_weight);
    }
    if (rows.class_count == 2) log_priors = {log_priors[1] - log_priors[0]};
    blend.logits.resize(range.size() * log_priors.size());
    blend.row_losses.resize(range.size());
  }

  /// Also sets the logits, losses and accuracy of `blend`.
  Quadratic evaluate(const Terms& factors) {
    Quadratic result;
    blend.accuracy = 0;
    for (std::size_t i = 0; i < range_.size(); ++i) add_row(i, factors, result);
    blend.log_loss = result.value / total_weight;
    blend.accuracy /= total_weight;
    for (std::size_t a = 0; a < term_count_; ++a) {
      result.value += penalty * factors[a] * factors[a];
      result.gradient[a] += 2 * penalty * factors[a];
      result.hessian[a][a] += 2 * penalty;
      for (std::size_t b = 0; b < a; ++b) result.hessian[b][a] = result.hessian[a][b];
    }
    return result;
  }

 private:
  /// With two classes, the first has the logit 0 and no terms.
  void add_row(std::size_t i, const Terms& factors, Quadratic& result) {
    const std::size_t width = log_priors.size();
    const double weight = rows_.weights[range_.begin + i];
    const std::int32_t vector = rows_.labels[range_.begin + i] - (width == 1 ? 1 : 0);
    float* logits = &blend.logits[i * width];
    float max_logit = width == 1 ? 0 : -INFINITY;
    for (std::size_t v = 0; v < width; ++v) {
      Terms& terms = terms_[v];
      terms[0] = log_priors[v];
      double logit = factors[0] * terms[0];
      for (std::size_t a = 1; a < term_count_; ++a) {
        logit += factors[a] * (terms[a] = candidates_[a - 1][i * width + v]);
      }
      max_logit = std::max(max_logit, logits[v] = static_cast<float>(logit));
    }
    float sum = width == 1 ? std::exp(-max_logit) : 0;
    for (std::size_t v = 0; v < width; ++v) {
      sum += exponentials_[v] = std::exp(logits[v] - max_logit);
    }
    const float label_logit = vector < 0 ? 0 : logits[vector];
    result.value += blend.row_losses[i] = weight * (std::log(sum) + max_logit - label_logit);
    const auto best = width == 1 ? (logits[0] > 0 ? 0 : -1)
                                 : std::find(logits, logits + width, max_logit) - logits;
    blend.accuracy += best == vector ? weight : 0;

    Terms means{};
    for (std::size_t v = 0; v < width; ++v) {
      const double probability = exponentials_[v] / sum;
      for (std::size_t a = 0; a < term_count_; ++a) {
        const double term = probability * terms_[v][a];
        means[a] += term;
        for (std::size_t b = 0; b <= a; ++b) result.hessian[a][b] += weight * term * terms_[v][b];
      }
    }
    for (std::size_t a = 0; a < term_count_; ++a) {
      result.gradient[a] += weight * (means[a] - (vector < 0 ? 0 : terms_[vector][a]));
      for (std::size_t b = 0; b <= a; ++b) result.hessian[a][b] -= weight * means[a] * means[b];
    }
  }

  const TiledRows& rows_;
  RowRange range_;
  std::span<const ScoreView> candidates_;
  std::size_t term_count_ = candidates_.size() + 1;  ///< the first is the log prior
  std::vector<Terms> terms_ = std::vector<Terms>(rows_.class_count);
  std::vector<float> exponentials_ = std::vector<float>(rows_.class_count);

 public:
  std::vector<double> log_priors;
  double total_weight = 0;
  Blend blend;
};

/// A Newton step, by coordinate descent that keeps all but the first factor non-negative. Returns
/// the new factors, and the decrease that the gradient predicts.
std::pair<Terms, double> minimize_quadratic(const Quadratic& quadratic, const Terms& start,
                                            std::size_t term_count) {
  Terms point = start;
  Terms gradient = quadratic.gradient;
  for (int sweep = 0; sweep < 200; ++sweep) {
    for (std::size_t a = 0; a < term_count; ++a) {
      double step = -gradient[a] / quadratic.hessian[a][a];
      if (a > 0) step = std::max(step, -point[a]);
      point[a] += step;
      for (std::size_t b = 0; b < term_count; ++b) gradient[b] += step * quadratic.hessian[a][b];
    }
  }
  double decrease = 0;
  for (std::size_t a = 0; a < term_count; ++a) {
    decrease -= quadratic.gradient[a] * (point[a] - start[a]);
  }
  return {point, decrease};
}

}  // namespace

Blend fit_blend(const TiledRows& rows, RowRange range, std::span<const ScoreView> candidates) {
  BlendObjective objective(rows, range, candidates);
  const std::size_t term_count = candidates.size() + 1;
  Terms factors{};
  std::fill_n(&factors[1], candidates.size(), 2.5 / static_cast<double>(candidates.size()));
  Quadratic current = objective.evaluate(factors);
  for (int iteration = 0; iteration < 12; ++iteration) {
    auto [next, decrease] = minimize_quadratic(current, factors, term_count);
    if (!(decrease > 1e-3 * current.value)) break;
    Quadratic trial = objective.evaluate(next);
    for (int halving = 0; halving < 10 && trial.value > current.value; ++halving) {
      for (std::size_t a = 0; a < term_count; ++a) next[a] = std::midpoint(next[a], factors[a]);
      trial = objective.evaluate(next);
    }
    std::tie(factors, current) = std::pair(next, trial);
  }
  Blend blend = std::move(objective.blend);
  blend.factors.assign_range(std::span(factors).subspan(1, candidates.size()));
  for (const double prior : objective.log_priors) blend.offsets.push_back(factors[0] * prior);
  return blend;
}

bool is_clearly_better(const Blend& rich, const Blend& simple) {
  double gain = 0;
  double squares = 0;
  double simple_loss = 0;
  // `rich` may cover only the last rows.
  const auto simple_losses = std::span(simple.row_losses).last(rich.row_losses.size());
  for (std::size_t i = 0; i < simple_losses.size(); ++i) {
    const double difference = simple_losses[i] - rich.row_losses[i];
    gain += difference;
    squares += difference * difference;
    simple_loss += simple_losses[i];
  }
  // The blend was fitted to these rows, and they trained each other's models, so one standard
  // error would often be exceeded by chance.
  return gain > std::max({3.0, 1.75 * std::sqrt(squares), 0.01 * simple_loss});
}

}  // namespace rosenblatt
