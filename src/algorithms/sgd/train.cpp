// perceptron and sgd, with the same weights as scikit-learn.
#include <ranges>

#include "algorithms/sgd/make_trainer.hpp"
#include "algorithms/sgd/sgd_state.hpp"
#include "algorithms/sgd/speculative_filter.hpp"
#include "data/checks.hpp"
#include "data/classes.hpp"
#include "data/split.hpp"
#include "training/algorithm_descriptor.hpp"
#include "training/epoch_loop.hpp"

namespace rosenblatt {
namespace {

/// Bagging gives a third of the rows weight 0, so on small data every validation row may have it.
/// Then rows that have weight are held out instead or, if there are too few, none.
void replace_weightless_split(TrainingContext& context) {
  const auto has_weight = [&](RowId row) { return context.sample_weight(row) > 0; };
  if (std::ranges::any_of(context.validation_rows, has_weight)) return;
  Random random(static_cast<std::uint32_t>(context.options.seed));
  std::vector<RowId> held_out;
  for (auto& rows : group_rows_by_class(context.y)) {
    std::erase_if(rows, std::not_fn(has_weight));
    if (rows.size() < 2) continue;
    random.shuffle(rows);
    const auto count = static_cast<std::size_t>(
        std::ceil(context.options.validation_fraction * static_cast<double>(rows.size())));
    held_out.append_range(std::span(rows).first(std::min(count, rows.size() - 1)));
  }
  context.held_out.clear();
  context.hold_out(std::move(held_out));
}

/// Each problem's shuffle seed, and the validation split, drawn in scikit-learn's order.
std::vector<std::uint32_t> draw_randomness(TrainingContext& context) {
  const auto seed = static_cast<std::uint32_t>(context.options.seed);
  // Starting a generator takes longer than learning a row, so one that has no effect is skipped.
  const bool is_random = context.arguments.fill_random_bits || context.options.early_stopping ||
                         (context.options.shuffle && context.y.codes.size() > 1);
  if (!is_random) return std::vector<std::uint32_t>(context.problems.size());
  Random random(seed, context.arguments.fill_random_bits);
  const auto split = [&] {
    if (!context.options.early_stopping || !context.held_out.empty()) return;
    // An integer seed restarts for the split, while a generator continues.
    Random reseeded(seed);
    Random& stream = context.arguments.fill_random_bits ? random : reseeded;
    context.hold_out(stratified_split(context.y, context.options.validation_fraction, stream).test);
    replace_weightless_split(context);
  };
  const auto skip_unused_draw = [](Random& stream) { stream.draw_integer(0x7FFFFFFD); };

  if (context.problems.size() == 1) {
    skip_unused_draw(random);
    split();
    return {random.seed()};
  }
  split();
  std::vector<std::uint32_t> seeds;
  for (std::size_t p = 0; p < context.problems.size(); ++p) {
    Random problem_random(random.seed());
    skip_unused_draw(problem_random);
    seeds.push_back(problem_random.seed());
  }
  return seeds;
}

template <class To>
void copy_as(std::span<const double> from, To&& to) {
  std::ranges::transform(from, to.begin(), [](double value) {
    return static_cast<std::ranges::range_value_t<To>>(value);
  });
}

/// The weights that every problem starts from.
template <class T>
std::vector<T> make_initial_coef(const TrainingContext& context, const Model& start) {
  std::vector<T> coef;
  reserve_large(coef, context.problems.size() * context.features);
  const auto append = [&](const auto& source) {
    // A stream's sparse rows may have widened since `start`.
    const std::size_t width = source.size() / context.problems.size();
    for (std::size_t p = 0; p < context.problems.size(); ++p) {
      coef.insert(coef.end(), source.begin() + p * width, source.begin() + (p + 1) * width);
      coef.resize((p + 1) * context.features);
    }
  };
  if (!context.arguments.initial_coef.empty()) {
    append(context.arguments.initial_coef);
  } else if (const auto* floats = std::get_if<std::vector<float>>(&start.coef)) {
    append(*floats);
  } else if (const auto* doubles = std::get_if<std::vector<double>>(&start.coef)) {
    append(*doubles);
  } else {
    throw_bad_state("coef");
  }
  return coef;
}

/// False if the caller has assigned other weights since the average was returned.
template <class T>
bool is_saved_average(const SgdState& state, std::span<const T> weights) {
  return std::ranges::equal(state.weight_sum, weights, [&](double sum, T weight) {
    return static_cast<float>(sum / state.step_count) == static_cast<float>(weight);
  });
}

/// `raw` has the starting weights, and is changed in place.
template <class T>
SgdWeights<T> load_weights(const TrainingContext& context, const Model& start, std::size_t p,
                           const SgdSettings& settings, std::span<T> raw) {
  const std::size_t features = context.features;
  SgdWeights<T> weights;
  weights.raw = raw;
  if (!start.intercept.empty()) weights.bias = start.intercept[p];
  if (!context.arguments.initial_intercept.empty()) {
    weights.bias = context.arguments.initial_intercept[p];
  }
  if (context.mode != TrainingMode::partial_fit) weights.bias = static_cast<T>(weights.bias);

  const bool continues =
      context.mode == TrainingMode::partial_fit && !start.states.empty() && start.states[p];
  const auto state =
      continues ? get_typed_state<SgdState>(start.states[p], start.features) : nullptr;
  if (settings.has_l1_penalty) {
    weights.applied_penalty.resize(features);
    if (state && state->applied_penalty.size() == start.features) {
      copy_as(state->applied_penalty, weights.applied_penalty);
      weights.total_penalty = state->total_penalty;
    }
  }
  if (context.options.average > 0) {
    auto& average = weights.average.emplace(features);
    if (state && is_saved_average(*state, std::span<const T>(raw).first(start.features))) {
      copy_as(state->weight_sum, average.sum);
      average.bias_sum = state->bias_sum;
      average.step_count = state->step_count;
      copy_as(state->last_weights, weights.raw);
      weights.bias = state->last_bias;
    }
  }
  weights.tracks_norms =
      (settings.has_l2_penalty || settings.has_l1_penalty) && !settings.passive_aggressive;
  weights.exact_norms = settings.exact;
  if (weights.tracks_norms) weights.cached_norms = weights.recompute_norms();
  return weights;
}

template <class T>
void store_weights(SgdWeights<T>& weights, const TrainingContext& context, std::size_t p,
                   std::span<T> coef, Model& model) {
  weights.fold_scale();
  if (weights.raw.data() != coef.data()) std::ranges::copy(weights.raw, coef.begin());
  double bias = weights.bias;

  SgdState state;
  state.applied_penalty.assign_range(weights.applied_penalty);
  state.total_penalty = weights.total_penalty;
  const bool averaged = weights.average && weights.average->step_count > 0;
  if (averaged) {
    const auto& average = *weights.average;
    state.weight_sum.assign_range(average.sum);
    state.last_weights.assign_range(weights.raw);
    std::tie(state.bias_sum, state.step_count, state.last_bias) =
        std::tuple(average.bias_sum, average.step_count, weights.bias);
    std::ranges::transform(average.sum, coef.begin(),
                           [&](double sum) { return static_cast<T>(sum / average.step_count); });
    bias = average.bias_sum / average.step_count;
    check_finite(average.sum, "the sum of the weights overflowed: it");
  }
  if (averaged || !state.applied_penalty.empty()) {
    model.states[p] = std::make_shared<SgdState>(std::move(state));
  }
  model.intercept[p] = averaged || context.problems.size() > 1 ? static_cast<T>(bias) : bias;
}

/// The last epoch with the best validation score, if the final score is far below that. The last
/// weights are scikit-learn's result, so they are kept unless they are plainly worse.
std::optional<std::size_t> find_better_epoch(const Run& run) {
  constexpr double max_drop = 0.25;
  const auto epochs = run.epochs | std::views::reverse;
  const auto best = std::ranges::max_element(epochs, {}, &Epoch::validation_score);
  if (!(best->validation_score > epochs.front().validation_score.value_or(0) + max_drop)) {
    return std::nullopt;
  }
  return epochs.end() - best;
}

template <class View>
void train_problem(const TrainingContext& context, const Model& start, std::size_t p,
                   std::uint32_t seed, const QuantizedRows* quantized_rows, Model& model) {
  using T = View::Value;
  const std::size_t rows = context.y.codes.size();
  const auto coef = std::span(std::get<std::vector<T>>(model.coef))
                        .subspan(p * context.features, context.features);
  // An aligned copy is faster to work on, unless the rows touch few of the weights. A single pass
  // is never run again, so it need not keep the start.
  const bool in_place = context.mode == TrainingMode::partial_fit &&
                        count_matrix_entries(context.x) <= context.features;
  EpochLoop epoch_loop(context, p, context.options.max_iter.value_or(1));
  std::optional<Run> full_run;  // set if training is repeated up to a better epoch
  for (bool exact = false;;) {
    const SgdSettings settings(context, p, exact);
    Buffer<T> copy(coef.begin(), in_place ? coef.begin() : coef.end());
    auto weights = load_weights(context, start, p, settings, in_place ? coef : std::span(copy));
    const auto t = static_cast<double>(model.rows_visited + 1);
    const auto trainer = make_trainer<View>({context, settings, weights, quantized_rows, t});
    auto run =
        epoch_loop.run(*trainer, context.options.shuffle ? RowOrder::repeated_shuffle(rows, seed)
                                                         : RowOrder::as_given(rows));
    if (!run) {
      exact = true;
      continue;
    }
    // Only with an L2 penalty, where scikit-learn's validation is wrong and there is no parity to
    // keep.
    if (const auto epoch =
            settings.has_l2_penalty && !full_run ? find_better_epoch(*run) : std::nullopt) {
      epoch_loop.set_max_epochs(*epoch);
      full_run = std::move(run);
      continue;
    }
    model.runs[p] = std::move(full_run ? *full_run : *run);
    return store_weights(weights, context, p, coef, model);
  }
}

void train_sgd(TrainingContext& context, Model& model) {
  const Model& start = context.start;
  if (context.mode == TrainingMode::resume) model.rows_visited = 0;
  const auto seeds = draw_randomness(context);
  std::optional<QuantizedRows> quantized_rows;
  if (is_speculative_filter_profitable(context, SgdSettings(context, 0, false))) {
    quantized_rows.emplace(context.x, context.executor);
  }
  std::visit(
      [&]<class View>(const View&) {
        model.coef = make_initial_coef<typename View::Value>(context, start);
        model.intercept.resize(context.problems.size());
        context.for_each_problem([&](std::size_t p) {
          train_problem<View>(context, start, p, seeds[p],
                              quantized_rows ? &*quantized_rows : nullptr, model);
        });
      },
      context.x);
}

void validate_sgd_options(const Options& options) {
  const LearningRate rate = options.learning_rate;
  if (rate == LearningRate::optimal && options.alpha <= 0) {
    throw OptionError("alpha must be > 0 when learning_rate is 'optimal', which divides by it");
  }
  if ((rate == LearningRate::pa1 || rate == LearningRate::pa2) && options.loss != Loss::hinge) {
    throw OptionError("the learning rates pa1 and pa2 need the loss 'hinge'");
  }
}

constexpr Capabilities sgd_capabilities{
    .supports_streams = true, .restarts_on_resume = true, .accepts_initial_weights = true};

Grid make_penalty_grid() {
  return {{"penalty", {"l2", "l1"}}, {"alpha", {1e-5, 1e-4, 1e-3, 1e-2, 1e-1}}};
}

}  // namespace

namespace algorithms {
extern constexpr AlgorithmDescriptor perceptron{
    .name = "perceptron",
    .option_names =
        "shuffle eta0 tol n_iter_no_change early_stopping validation_fraction penalty alpha "
        "l1_ratio",
    .capabilities = sgd_capabilities,
    .set_defaults = [](Options& options) { options.tol = 1e-3; },
    .make_default_grid = make_penalty_grid,
    .complexity_rank = 3,
    .train = train_sgd};

extern constexpr AlgorithmDescriptor sgd{
    .name = "sgd",
    .option_names =
        "shuffle eta0 tol n_iter_no_change early_stopping validation_fraction penalty alpha "
        "l1_ratio learning_rate power_t loss epsilon average",
    .capabilities = sgd_capabilities,
    .set_defaults =
        [](Options& options) {
          options.tol = 1e-3;
          options.loss = Loss::hinge;
          options.penalty = Penalty::l2;
          options.learning_rate = LearningRate::optimal;
          options.eta0 = 0.01;
        },
    .validate_options = validate_sgd_options,
    .make_default_grid = make_penalty_grid,
    .max_comparison_rows = 0,
    .complexity_rank = 4,
    .train = train_sgd};
}  // namespace algorithms

}  // namespace rosenblatt
