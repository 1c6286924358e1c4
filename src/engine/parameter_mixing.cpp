#include "rosenblatt/mixing.hpp"

#include <utility>

#include "algorithms/averaged/averaged_state.hpp"
#include "data/checks.hpp"
#include "data/classes.hpp"
#include "data/random.hpp"
#include "model/consistency.hpp"
#include "rosenblatt/predict.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

std::size_t get_feature_count(const StateDict& column_statistics) {
  return get_state_array(column_statistics, "scaler.count").size();
}

Scaler load_scaler(const StateDict& column_statistics) {
  return {get_feature_count(column_statistics), false, true, column_statistics};
}

double count_total_rows(const Model& model) {
  const auto shared = get_shared_state(model, false);
  if (!shared->scaler || shared->class_row_counts.empty()) throw_bad_state("class_rows");
  return shared->scaler->get_row_count();
}

/// A copy of the model's state, with dense weights.
std::shared_ptr<AveragedState> copy_state(const Model& model) {
  auto state =
      std::make_shared<AveragedState>(*get_typed_state<AveragedState>(model.states.at(0), model));
  state->weights.reshape(WeightLayout::vector_major, model.features);
  return state;
}

/// Makes an ordinary model of this state, which can be saved, resumed or streamed into.
Model replace_state(Model model, std::shared_ptr<AveragedState> state) {
  model.states = {std::move(state)};
  model.shared_state = get_shared_state(model, false);
  finalize_averaged_model(model);
  return model;
}

/// The options of one partition's pass. Class weights come from all the rows, not from its own.
Options make_partition_options(const Model& model, std::size_t partition) {
  Options options = model.options;
  options.max_iter = 1;
  options.calibrate = false;
  options.seed = static_cast<std::uint32_t>(options.seed + 1'000'003 * partition);
  if (std::exchange(options.class_weight.balanced, false)) {
    const auto counts = get_shared_state(model, false)->class_row_counts;
    const double total_row_count = count_total_rows(model);
    for (std::size_t k = 0; k < counts.size(); ++k) {
      options.class_weight.by_label[model.classes.names[k]] =
          compute_balanced_weight(counts[k], total_row_count, counts.size());
    }
  }
  return options;
}

}  // namespace

StateDict compute_column_statistics(const Matrix& x, const Execution& execution) {
  check_rows(x, execution);
  StateDict column_statistics;
  Scaler scaler = Scaler::fit(x);
  if (row_count(x) > 0) scaler.discount_outliers(x, make_row_indices(row_count(x)));
  scaler.export_arrays(column_statistics);
  return column_statistics;
}

StateDict merge_column_statistics(const StateDict& a, const StateDict& b) {
  if (get_feature_count(a) != get_feature_count(b)) {
    throw DataError(format_text("some partitions have {} features, and others {}",
                                get_feature_count(a), get_feature_count(b)));
  }
  Scaler scaler = load_scaler(a);
  scaler.merge(load_scaler(b));
  StateDict merged;
  scaler.export_arrays(merged);
  return merged;
}

Model start_mixing(const StateDict& column_statistics, const Classes& classes,
                   std::span<const double> class_rows, const Options& options) {
  validate(options);
  if (options.algorithm != Algorithm::averaged || options.multiclass != Multiclass::joint ||
      options.resample != Resample::none) {
    throw OptionError("mixing needs the algorithm averaged, multiclass 'joint' and no resampling");
  }
  if (classes.size() == 0 || class_rows.size() != classes.size()) {
    throw DataError("mixing needs a count of rows for each class");
  }
  require_two_classes(classes);
  Model model;
  model.options = options;
  model.classes = classes;
  model.features = get_feature_count(column_statistics);
  const auto shared = std::make_shared<SharedState>(column_statistics, model, false);
  shared->class_row_counts.assign_range(class_rows);
  model.shared_state = shared;
  model.runs.resize(1);
  model.states.resize(1);
  check_consistent(model);
  const auto state = std::make_shared<AveragedState>(
      WeightTable(count_problem_vectors(model), model.features, false, options.fit_intercept),
      classes.size());
  std::ranges::fill(state->is_seen, 1);
  return replace_state(std::move(model), state);
}

std::size_t choose_rounds(const Model& model, std::size_t partition_count) {
  if (model.options.max_iter) return *model.options.max_iter;
  // Mixing cancels noise, but gets no further than one partition's steps do.
  const auto rows = static_cast<std::size_t>(count_total_rows(model));
  const std::size_t partition_row_count =
      std::max<std::size_t>(rows / std::max<std::size_t>(partition_count, 1), 1);
  const std::size_t steps =
      std::min<std::size_t>(choose_averaged_epoch_count(rows, model.features) * rows, 100'000);
  return std::clamp<std::size_t>((steps + partition_row_count - 1) / partition_row_count, 1, 40);
}

StateDict train_partition(const Model& model, const Matrix& x, const Labels& y,
                          std::size_t partition, const Execution& execution) {
  const auto rows = static_cast<double>(row_count(x));
  const double row_fraction = rows / count_total_rows(model);
  const Model trained = resume(
      model, x, y, {.options = make_partition_options(model, partition), .execution = execution});
  const auto state = copy_state(trained);

  StateDict update{{"steps", {state->weights.step_count}},
                   {"total_weight", {state->total_row_weight}}};
  state->weights.current.export_arrays(update, "current");
  state->weights.compute_average().export_arrays(update, "average");
  for (auto& [name, values] : update) {
    for (double& value : values) value *= row_fraction;
  }
  const Epoch& epoch = trained.runs[0].epochs[0];
  update["sums"] = {rows, static_cast<double>(epoch.mistakes), static_cast<double>(epoch.updates),
                    epoch.loss * rows};
  return update;
}

StateDict merge_partition_updates(StateDict a, const StateDict& b) {
  for (auto& [name, values] : a) {
    std::ranges::transform(values, get_state_array(b, name, values.size()), values.begin(),
                           std::plus{});
  }
  return a;
}

Model finish_round(const Model& model, const StateDict& mixed) {
  const auto sums = get_state_array(mixed, "sums", 4);
  if (sums[0] != count_total_rows(model)) {
    throw DataError(format_text(
        "this round had {} rows, but the column statistics had {}; the data must not change",
        format_number(sums[0]), format_number(count_total_rows(model))));
  }
  const auto state = copy_state(model);
  state->weights.current = WeightTable(mixed, "current", model);
  state->weights.step_count = get_state_number(mixed, "steps");
  state->weights.set_average(WeightTable(mixed, "average", model));
  state->total_row_weight = get_state_number(mixed, "total_weight");

  Model next = model;
  const double loss = sums[3] / sums[0];
  Run& run = next.runs.at(0);
  run.epochs.push_back(
      {static_cast<std::uint64_t>(sums[1]), static_cast<std::uint64_t>(sums[2]), loss, loss, {}});
  run.updates += run.epochs.back().updates;
  next.rows_visited += static_cast<std::uint64_t>(sums[0]);
  state->epoch_count = run.epochs.size();
  return replace_state(std::move(next), state);
}

Model finish_mixing(Model model, const Matrix& x, const Labels& y) {
  if (!model.options.calibrate) return model;
  check_labels(y, row_count(x));
  const Labels labels = recode(y, model.classes);
  const auto class_weights =
      compute_class_weights(make_partition_options(model, 0).class_weight, labels, false);
  const auto score = [&](std::span<const RowId> rows, const auto& take_scores) {
    const Scores scores = decision_function(model, take_rows(x, rows), {1});
    for (std::size_t i = 0; i < scores.rows(); ++i) take_scores(scores.row(i));
  };
  const auto state = copy_state(model);
  state->calibrator.emplace(model.options, model.classes.size())
      .fit({labels, [&](RowId row) { return class_weights[labels.codes[row]]; }, score,
            model.features});
  return replace_state(std::move(model), state);
}

}  // namespace rosenblatt
