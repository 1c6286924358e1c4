#include "algorithms/averaged/averaged_state.hpp"

#include "model/weight_storage.hpp"

namespace rosenblatt {
namespace {

/// Sparse if dense weights would be large, and the rows can fill only a small part of them.
WeightLayout choose_layout(const SubproblemContext& subproblem) {
  const TrainingContext& context = subproblem.context;
  const std::size_t weight_count = subproblem.problem().vectors * context.features;
  const bool has_low_fill =
      is_sparse(context.x) && subproblem.problem().vectors >= 8 &&
      weight_count >= std::max(1UZ << 23, 4 * count_matrix_entries(context.x));
  return has_low_fill ? WeightLayout::sparse : subproblem.get_layout();
}

WeightTable make_zero_weights(const SubproblemContext& subproblem) {
  return {subproblem.problem().vectors, subproblem.context.features, choose_layout(subproblem),
          subproblem.context.options.fit_intercept};
}

/// The table of a joint problem, for a stream in which class k now has the index `new_indices[k]`.
WeightTable reindex_classes(const WeightTable& table, std::span<const std::int32_t> new_indices,
                            const SubproblemContext& subproblem) {
  WeightTable result = make_zero_weights(subproblem);
  const auto copy_weight = [&](std::size_t v, double weight, auto get_target) {
    if (weight == 0) return;
    if (new_indices.size() > 2) {
      get_target(new_indices[v]) = weight;
    } else if (new_indices.size() == 2) {
      // The single vector of two classes is the difference of two opposite joint vectors.
      get_target(new_indices[0]) = weight * -0.5;
      get_target(new_indices[1]) = weight * 0.5;
    }
  };
  table.for_each_weight([&](std::size_t v, std::size_t j, double weight) {
    copy_weight(v, weight, [&](std::size_t k) -> double& { return result.at(k, j); });
  });
  for (std::size_t v = 0; v < table.vectors(); ++v) {
    copy_weight(v, table.bias[v], [&](std::size_t k) -> double& { return result.bias[k]; });
  }
  return result;
}

/// The start model's weights for this subproblem, in the units of the scaler.
WeightTable copy_start_weights(const SubproblemContext& subproblem) {
  const TrainingContext& context = subproblem.context;
  const Model& start = context.start;
  if (start.intercept.empty() ||
      (context.options.auto_scale && context.mode == TrainingMode::partial_fit)) {
    throw DataError("the model does not contain the state that is needed to resume");
  }
  const std::size_t vector_count = count_problem_vectors(start);
  const std::size_t first = subproblem.index * vector_count;
  const bool stays_sparse =
      is_sparse(context.x) && vector_count >= 8 && vector_count * start.features >= 1UZ << 23;
  WeightTable table(vector_count, start.features,
                    stays_sparse ? WeightLayout::sparse : subproblem.get_layout(),
                    context.options.fit_intercept);
  std::ranges::copy(std::span(start.intercept).subspan(first, vector_count), table.bias.begin());
  for_each_model_weight(start, [&](std::size_t v, std::size_t j, double weight) {
    if (v < first || v >= first + vector_count) return;
    if (subproblem.scaler != nullptr) {
      const auto column = subproblem.scaler->column(j);
      table.bias[v - first] += weight * column.centre;
      weight = column.factor != 0 ? weight / column.factor : 0;
    }
    table.at(v - first, j) = weight;
  });
  return table;
}

}  // namespace

std::shared_ptr<AveragedState> open_averaged_state(const SubproblemContext& subproblem) {
  const Model& start = subproblem.context.start;
  if (!subproblem.is_resuming() || start.states[subproblem.index]) {
    return subproblem.open_state<AveragedState>(subproblem.context.may_reuse_start);
  }
  WeightTable weights = copy_start_weights(subproblem);
  auto state = std::make_shared<AveragedState>(
      WeightTable(weights.vectors(), start.features, weights.get_layout(),
                  start.options.fit_intercept),
      start.classes.size());
  state->weights.current = std::move(weights);
  std::ranges::fill(state->is_seen, 1);
  state->keeps_calibration = start.logit_scale.has_value();
  return state;
}

AveragedState::AveragedState(const SubproblemContext& subproblem)
    : AveragedState(make_zero_weights(subproblem), subproblem.model.classes.size()) {
  const Options& options = subproblem.context.options;
  if (uses_calibrator(options, is_seen.size())) calibrator.emplace(options, is_seen.size());
}

AveragedState::AveragedState(const StateDict& arrays, const Model& model)
    : weights(arrays, model), total_row_weight(get_state_number(arrays, "total_weight")) {
  for (const double flag : get_state_array(arrays, "seen", model.classes.size())) {
    is_seen.push_back(flag != 0 ? 1 : 0);
  }
  keeps_calibration = arrays.contains("keeps_calibration");
  if (arrays.contains("calibration.scale")) {
    calibrator.emplace(model.options, list_seen_classes().size(), arrays);
  }
}

void AveragedState::export_arrays(StateDict& arrays) const {
  weights.export_arrays(arrays);
  arrays["seen"] = is_seen;
  arrays["total_weight"] = {total_row_weight};
  if (keeps_calibration) arrays["keeps_calibration"] = {1};
  if (calibrator) calibrator->export_arrays(arrays);
}

std::vector<std::int32_t> AveragedState::list_seen_classes() const {
  std::vector<std::int32_t> classes;
  for (std::int32_t k = 0; k < std::ssize(is_seen); ++k) {
    if (is_seen[k] != 0) classes.push_back(k);
  }
  return classes;
}

void AveragedState::prepare_resume(const SubproblemContext& subproblem) {
  const TrainingContext& context = subproblem.context;
  const Classes& classes = subproblem.model.classes;
  bool is_reordered = false;
  if (classes != context.start.classes) {
    const auto new_indices = find_classes(classes, context.start.classes.names);
    if (std::ranges::contains(new_indices, -1)) throw_bad_state("classes");
    // The first label that is not a number changes the order of the classes.
    is_reordered = !std::ranges::is_sorted(new_indices);
    const auto old_flags = std::exchange(is_seen, std::vector<double>(classes.size()));
    for (std::size_t k = 0; k < old_flags.size(); ++k) is_seen[new_indices[k]] = old_flags[k];
    if (subproblem.problem().is_joint()) {
      weights.current = reindex_classes(weights.current, new_indices, subproblem);
      weights.weighted_update_sum =
          reindex_classes(weights.weighted_update_sum, new_indices, subproblem);
    }
  }
  // A batch says little about the fill, so a layout that suits sparse rows is kept.
  const WeightLayout layout = weights.current.get_layout();
  const bool keeps_layout = is_sparse(context.x) && layout != WeightLayout::vector_major;
  weights.reshape(keeps_layout ? layout : choose_layout(subproblem), context.features);

  if (subproblem.has_new_data) {
    weights.restart_average();
    total_row_weight = 0;
    calibrator.reset();
  }
  keeps_calibration = keeps_calibration && context.mode != TrainingMode::partial_fit;
  if (keeps_calibration || !uses_calibrator(context.options, classes.size())) {
    return calibrator.reset();
  }
  const std::size_t seen_class_count = std::ranges::count(is_seen, 1);
  if (!calibrator) {
    calibrator.emplace(context.options,
                       subproblem.has_new_data ? classes.size() : seen_class_count);
    if (const auto scale = context.start.logit_scale) {
      calibrator->set_scale(*scale * (context.start.classes.size() == 2 ? 2 : 1));
    }
  }
  if (is_reordered) calibrator->restart_stream(weights.step_count, seen_class_count);
}

void finalize_averaged_model(Model& model) {
  collect_linear_weights(model);
  const auto& state = dynamic_cast<const AveragedState&>(*model.states[0]);
  if (state.calibrator) state.calibrator->apply_to_model(model, state.list_seen_classes());
}

}  // namespace rosenblatt
