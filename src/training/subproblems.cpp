#include "training/subproblems.hpp"

#include "data/checks.hpp"
#include "data/classes.hpp"
#include "model/consistency.hpp"
#include "training/scaler_setup.hpp"

namespace rosenblatt {

Subproblems::Subproblems(const TrainingContext& context, Model& model, bool refits_scaler)
    : context_(context), model_(model) {
  check_finite(context.x, context.executor);
  const auto previous = get_shared_state(context.start, is_sparse(context.x));
  const bool is_exclusive = previous != context.start.shared_state ||
                            (context.may_reuse_start && previous.use_count() == 2);
  model.shared_state = shared_state = is_exclusive ? std::const_pointer_cast<SharedState>(previous)
                                                   : std::make_shared<SharedState>(*previous);
  has_new_data_ = prepare_scaler(context, *shared_state, refits_scaler);
}

void Subproblems::train(
    const std::function<std::shared_ptr<TrainerState>(const SubproblemContext&, Run&)>& solve) {
  QuantizedRowCache quantized_rows;
  const bool may_filter = QuantizedRows::is_profitable(context_.x, context_.estimate_pass_count());
  auto seed = static_cast<std::uint32_t>(context_.options.seed);
  if (context_.arguments.fill_random_bits) context_.arguments.fill_random_bits({&seed, 1});

  const bool is_pairwise = context_.problems[0].negative != Problem::every;
  const auto class_rows =
      is_pairwise ? group_rows_by_class(context_.y) : std::vector<std::vector<RowId>>{};
  context_.for_each_problem([&](std::size_t p) {
    std::vector<RowId> subset;
    if (is_pairwise) {
      std::ranges::merge(class_rows[context_.problems[p].positive],
                         class_rows[context_.problems[p].negative], std::back_inserter(subset));
      if (subset.empty()) throw DataError("one-vs-one needs rows of every class");
    }
    Scaler* scaler = shared_state->scaler ? &*shared_state->scaler : nullptr;
    model_.states[p] = solve({context_, p, subset, model_, scaler,
                              may_filter ? &quantized_rows : nullptr, seed, has_new_data_},
                             model_.runs[p]);
  });
}

void collect_linear_weights(Model& model) {
  model.coef = std::vector<double>();
  model.intercept.clear();
  for (const auto& state : model.states) state->append_weights(model);
  check_consistent(model);

  auto* sparse = std::get_if<SparseWeights>(&model.coef);
  auto* dense = std::get_if<std::vector<double>>(&model.coef);
  if (model.options.auto_scale) {
    const Scaler& scaler = dynamic_cast<const SharedState&>(*model.shared_state).scaler.value();
    const auto unscale = [&](std::size_t v, std::size_t j, double& weight) {
      scaler.unscale_weight(j, weight, model.intercept[v]);
    };
    if (sparse != nullptr) sparse->for_each_weight(unscale);
    for (std::size_t v = 0; dense != nullptr && v < model.intercept.size(); ++v) {
      for (std::size_t j = 0; j < model.features; ++j) {
        unscale(v, j, (*dense)[v * model.features + j]);
      }
    }
  }
  check_finite(dense != nullptr ? *dense : sparse->get_values(), "the weights overflowed: coef");
  check_finite(model.intercept, "the weights overflowed: intercept");
}

}  // namespace rosenblatt
