#include "rosenblatt/predict.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/checks.hpp"
#include "engine/registry.hpp"
#include "engine/row_blocks.hpp"
#include "model/consistency.hpp"
#include "model/linear_scores.hpp"
#include "model/problem.hpp"
#include "model/top_scores.hpp"
#include "model/trainer_state.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"
#include "simd/kernels.hpp"

namespace rosenblatt {
namespace {

/// A non-finite value in a row propagates to its scores, so only those are scanned.
void check_scores(const Scores& scores, const Matrix& x, std::size_t first_row = 0) {
  if (get_best_kernels().uniform<double>().all_finite(scores.values.data(), scores.values.size())) {
    return;
  }
  for (std::size_t at = 0; at < scores.values.size(); ++at) {
    if (std::isfinite(scores.values[at])) continue;
    check_row_finite(x, first_row + at / scores.columns);
    if (std::isnan(scores.values[at])) {
      throw DataError(format_text(
          "the score of row {} is undefined: it overflows, or the weights are not finite",
          first_row + at / scores.columns));
    }
  }
}

Scores to_class_scores(Scores scores, const Options& options, std::size_t classes,
                       const Matrix& x) {
  check_scores(scores, x);
  if (options.multiclass == Multiclass::ovo && classes > 2) return count_votes(scores, classes);
  return scores;
}

Scores compute_nonlinear_scores(const Model& model, const Matrix& x, Executor& executor) {
  const auto shared = get_shared_state(model, is_sparse(x));
  if (model.options.auto_scale && !shared->scaler) throw_bad_state("scaler.rows");
  const std::size_t vectors = count_vectors(model.options.multiclass, model.classes.size());
  Scores scores{std::vector<double>(row_count(x) * vectors), vectors};
  for (std::size_t p = 0; p < model.runs.size(); ++p) {
    const RowScorer scorer =
        get_descriptor(model.options.algorithm).make_scorer(model, p, is_sparse(x));
    // Slices are long, since each copies the scorer and its buffers.
    executor.run_slices(
        row_count(x), row_count(x) * scorer.row_cost / 16, [&](auto begin, auto end) {
          auto score = scorer.score;
          RowBuffer raw;
          RowBuffer scaled;
          for (std::size_t i = begin; i < end; ++i) {
            const RowView row = raw.read(x, i);
            score(shared->scaler ? shared->scaler->apply(row, scaled) : row,
                  std::span(scores.values).subspan(i * vectors + p, vectors / model.runs.size()));
          }
        });
  }
  return scores;
}

LinearView view_weights(const Model& model) {
  LinearView weights{{}, model.intercept, model.features};
  std::visit(
      [&](const auto& coef) {
        if constexpr (requires { std::span(coef); }) {
          weights.coef = std::span(coef);
        } else {
          weights.coef = &coef;
        }
      },
      model.coef);
  return weights;
}

}  // namespace

Scores decision_function(const LinearView& weights, const Options& options, std::size_t classes,
                         const Matrix& x, const Execution& execution) {
  const std::size_t vectors = count_vectors(options.multiclass, classes);
  const auto has_expected_shape = [&](auto coef) {
    if constexpr (std::is_pointer_v<decltype(coef)>) {
      return coef->get_vector_count() == vectors;
    } else {
      return coef.size() == vectors * weights.features;
    }
  };
  if (weights.intercept.size() != vectors || !std::visit(has_expected_shape, weights.coef)) {
    throw DataError(format_text("{} classes need {} rows of weights, and as many intercepts",
                                classes, vectors));
  }
  Executor executor(execution);
  check_width(weights.features, x, get_capabilities(options.algorithm).grows_in_streams);
  check_structure(x, executor);

  return to_class_scores(compute_linear_scores(weights, x, executor), options, classes, x);
}

Scores decision_function(const Model& model, const Matrix& x, const Execution& execution) {
  check_consistent(model);
  if (get_descriptor(model.options.algorithm).make_scorer == nullptr) {
    return decision_function(view_weights(model), model.options, model.classes.size(), x,
                             execution);
  }
  Executor executor(execution);
  check_width(model.features, x, false);
  check_rows(x, execution);
  return to_class_scores(compute_nonlinear_scores(model, x, executor), model.options,
                         model.classes.size(), x);
}

void for_each_score_block(const Model& model, const Matrix& x, const Execution& execution,
                          const std::function<void(std::size_t, const Scores&)>& visit) {
  const std::size_t class_count = model.classes.size();
  if (class_count <= 256 || model.intercept.size() != class_count) {
    return visit(0, decision_function(model, x, execution));
  }
  check_consistent(model);
  check_width(model.features, x, get_capabilities(model.options.algorithm).grows_in_streams);
  Executor executor(execution);
  check_structure(x, executor);
  check_finite(x, executor);
  const LinearView weights = view_weights(model);
  // Slices are long, since each allocates the scores of one row.
  const std::size_t cost =
      count_matrix_entries(x) * class_count / 64 + row_count(x) * class_count / 8;
  executor.run_slices(row_count(x), cost, [&](std::size_t begin, std::size_t end) {
    Scores scores{std::vector<double>(class_count), class_count};
    for (std::size_t row = begin; row < end; ++row) {
      compute_row_scores(weights, x, row, scores.values);
      check_scores(scores, x, row);
      visit(row, scores);
    }
  });
}

std::vector<std::int32_t> predict(const Model& model, const Matrix& x, const Execution& execution) {
  std::vector<std::int32_t> classes(row_count(x));
  for_each_score_block(model, x, execution, [&](std::size_t first_row, const Scores& scores) {
    for (std::size_t i = 0; i < scores.rows(); ++i) {
      classes[first_row + i] =
          model.is_multilabel() && scores.columns == 1 ? 0 : best_class(scores.row(i));
    }
  });
  return classes;
}

std::vector<std::int32_t> top_classes(std::span<const double> scores, std::size_t count) {
  if (scores.size() == 1) return top_classes(std::array{-scores[0], scores[0]}, count);
  std::vector<std::int32_t> top(std::min(count, scores.size()));
  select_top_scores(scores, top);
  return top;
}

}  // namespace rosenblatt
