// auto and averaged on lists of labels: each label against the rest, on scaled columns.
#include "algorithms/averaged/multilabel.hpp"

#include <cmath>
#include <ranges>

#include "data/classes.hpp"
#include "data/random.hpp"
#include "model/trainer_state.hpp"
#include "model/weight_storage.hpp"
#include "training/one_vs_rest/label_weights.hpp"
#include "training/one_vs_rest/validated_fit.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t max_sample_row_count = 10'000;

/// The learner's columns: (x - centre) * factor.
class ColumnScales {
 public:
  ColumnScales(const Matrix& x, const Options& options)
      : centres_(column_count(x)), factors_(column_count(x), 1), rarities_(factors_) {
    if (!options.auto_scale) return;
    scaler_.emplace(column_count(x), is_sparse(x), options.fit_intercept, StateDict{});
    std::vector<double> counts(column_count(x));
    RowBuffer buffer;
    for (std::size_t i = 0; i < row_count(x); ++i) {
      const RowView row = buffer.read(x, i);
      scaler_->observe(row);
      for (std::size_t k = 0; k < row.size; ++k) {
        counts[row.column(k)] += row.values[k] != 0 ? 1 : 0;
      }
    }
    scaler_->discount_outliers(x, make_row_indices(row_count(x)));
    scaler_->refresh();
    // As in TF-IDF, a column that is mostly zero counts for more where it is not.
    for (std::size_t j = 0; j < counts.size(); ++j) {
      rarities_[j] = 1 + std::log(static_cast<double>(row_count(x) + 1) / (counts[j] + 1));
      centres_[j] = scaler_->column(j).centre;
      factors_[j] = scaler_->column(j).factor * rarities_[j];
    }
  }

  [[nodiscard]] CompactRows encode(const Matrix& x, std::span<const RowId> rows) const {
    CompactRows compact{.column_count = column_count(x)};
    RowBuffer raw;
    RowBuffer scaled;
    for (const RowId i : rows) {
      const RowView row = scaler_ ? scaler_->apply(raw.read(x, i), scaled) : raw.read(x, i);
      for (std::size_t k = 0; k < row.size; ++k) {
        if (row.values[k] == 0) continue;
        compact.add_entry(row.column(k), row.values[k] * rarities_[row.column(k)]);
      }
      compact.finish_row();
    }
    return compact;
  }

  /// The weights of `model` for the learner's columns, without the calibration `offsets`.
  [[nodiscard]] std::vector<SparseVector> scale_weights(const Model& model,
                                                        std::span<const double> offsets) const {
    std::vector<SparseVector> vectors(model.intercept.size());
    for (std::size_t v = 0; v < vectors.size(); ++v) {
      vectors[v].bias = model.intercept[v] - offsets[v];
    }
    for_each_model_weight(model, [&](std::size_t v, std::size_t j, double weight) {
      vectors[v].bias += weight * centres_[j];
      if (factors_[j] == 0) return;
      vectors[v].features.push_back(static_cast<std::uint32_t>(j));
      vectors[v].weights.push_back(static_cast<float>(weight / factors_[j]));
    });
    return vectors;
  }

  /// Converts weights for the learner's columns to the units of the input.
  void unscale_weights(Model& model) const {
    if (!scaler_) return;
    model.weight_steps.clear();
    update_weights(model, [&](std::size_t v, std::size_t j, double& weight) {
      weight *= factors_[j];
      model.intercept[v] -= weight * centres_[j];
    });
  }

 private:
  std::optional<Scaler> scaler_;
  std::vector<double> centres_;
  std::vector<double> factors_;   ///< including `rarities_`
  std::vector<double> rarities_;  ///< applied after `scaler_`
};

std::vector<double> get_label_offsets(const Model& model) {
  if (!model.states[0]) return std::vector<double>(model.classes.size());
  const auto arrays = serialize_state(model.states[0]);
  return {std::from_range, get_state_array(*arrays, label_offsets_key, model.classes.size())};
}

}  // namespace

void train_multilabel(const Model& start, const Matrix& x, const Labels& y,
                      const TrainArguments& arguments, Model& model, Executor& executor) {
  const Options& options = model.options;
  const auto [row_weights, label_weights] =
      compute_label_weights(y, options.class_weight, arguments.sample_weights);
  const ColumnScales scales(x, options);
  const CompactRows rows = scales.encode(x, make_row_indices(row_count(x)));
  OneVsRestProblem problem{rows, y, row_weights, label_weights};

  OneVsRestSettings settings = make_one_vs_rest_settings(options, arguments);
  const double relative_cost = options.aggressiveness / Options(options.algorithm).aggressiveness;
  settings.cost *= std::min(relative_cost, 1e6);
  // Rounding makes the weights sparse, which only a large model needs.
  if (y.classes.size() * model.features > 1 << 21) settings.weight_step = 0.01;

  if (!start.runs.empty()) {
    // The model may have learned any of these rows, so none can recalibrate it.
    const auto offsets = get_label_offsets(start);
    const auto start_vectors = scales.scale_weights(start, offsets);
    problem.start = start_vectors;
    settings.cost /= 3;
    store_result(train_one_vs_rest(problem, settings, executor), offsets, model);
    model.runs[0].updates += start.runs[0].updates;
  } else if (relative_cost != 1) {
    fit_validated(problem, {settings, {y.classes.size(), true}}, false, model, executor);
  } else {
    const SelectionSample sample =
        draw_selection_sample(y, row_weights, label_weights, max_sample_row_count, settings.seed);
    const CompactRows sample_rows = scales.encode(x, sample.rows);
    const OneVsRestProblem sampled{sample_rows, sample.y, sample.row_weights, sample.label_weights};
    fit_validated(problem,
                  tune_regularization(sampled, run_trial(sampled, settings, executor), executor),
                  sample.is_complete, model, executor);
  }
  scales.unscale_weights(model);
}

}  // namespace rosenblatt
