// Logistic regression and the linear SVM.
#include <utility>

#include "algorithms/convex/dual_ascent.hpp"
#include "algorithms/convex/primal.hpp"
#include "training/minimize_lbfgs.hpp"
#include "training/scaler_setup.hpp"

namespace rosenblatt {
namespace {

void report_pass(const SubproblemContext& subproblem, const Run& run, std::size_t row_count,
                 bool is_last, const std::function<WeightSummary()>& summary) {
  const TrainingContext& context = subproblem.context;
  context.report({subproblem.index, context.problems.size(), run.epochs.size(),
                  static_cast<std::size_t>(*context.options.max_iter), row_count, run.epochs.back(),
                  is_last ? std::optional(run.stop_reason) : std::nullopt, summary});
}

/// Records a pass, and returns whether it is the last.
bool end_pass(const SubproblemContext& subproblem, Run& run, const EpochStatistics& statistics,
              bool converged) {
  const TrainingContext& context = subproblem.context;
  context.executor.throw_if_cancelled();
  const double scale = get_loss_factor(context.options) *
                       static_cast<double>(std::max<std::uint64_t>(statistics.rows, 1));
  run.epochs.push_back(
      {statistics.mistakes, 1, statistics.loss / scale, statistics.objective / scale, {}});
  ++run.updates;
  run.stop_reason = converged ? StopReason::loss_plateau : StopReason::max_iter;
  return converged || std::cmp_equal(run.epochs.size(), *context.options.max_iter);
}

void check_objective(const EpochStatistics& statistics) {
  if (!std::isfinite(statistics.objective)) {
    throw DataError("the objective overflowed; scale the features, or lower C");
  }
}

struct ConvexState final : TrainerState {
  explicit ConvexState(WeightTable solution) : weights(std::move(solution)) {}
  ConvexState(const StateDict& arrays, const Model& model) : weights(arrays, "current", model) {}
  void export_arrays(StateDict& arrays) const override { weights.export_arrays(arrays, "current"); }
  void append_weights(Model& model) const override { weights.append_to(model); }

  WeightTable weights;  ///< in the scaler's units
};

WeightTable solve_primal(const SubproblemContext& subproblem, PrimalLoss loss,
                         const Scaler& moments, Executor& executor, Run& run) {
  Primal primal(subproblem, loss, moments, executor);
  const Model& start = subproblem.context.start;
  const auto previous = subproblem.is_resuming() ? start.states[subproblem.index] : nullptr;
  std::vector<double> best =
      primal.make_starting_point(previous ? get_typed_state<ConvexState>(previous, start)->weights
                                          : subproblem.make_zero_weights());
  std::vector<double> best_objectives;  // after each pass that lowered the objective
  double squared_gradient = 0;          // at `best`
  double initial_squared_gradient = 0;
  std::size_t row_count = 0;
  const auto summary = [&] { return primal.convert_to_weights(best).get_summary(); };
  const auto& tol = subproblem.context.options.tol;
  const Objective objective = [&](std::span<const double> point,
                                  std::span<double> gradient) -> std::optional<double> {
    // A pass is reported once it is known whether it was the last.
    if (!run.epochs.empty()) report_pass(subproblem, run, row_count, false, summary);
    const EpochStatistics statistics = primal.evaluate(point, gradient);
    check_objective(statistics);
    row_count = statistics.rows;
    if (best_objectives.empty() || statistics.objective < best_objectives.back()) {
      best.assign(point.begin(), point.end());
      squared_gradient =
          get_best_kernels().uniform<double>().norms(gradient.data(), gradient.size()).squares;
      if (best_objectives.empty()) initial_squared_gradient = squared_gradient;
      best_objectives.push_back(statistics.objective);
    }
    // A slow descent has further to go than its last steps suggest, so the window grows.
    const std::size_t window = std::max<std::size_t>(best_objectives.size() / 8, 2);
    // Where the gradient is still steep, small gains are only the first trials of a line search.
    const bool has_plateaued =
        tol && best_objectives.size() > window + 2 && squared_gradient <= best_objectives.back() &&
        best_objectives.rbegin()[window] - best_objectives.back() <= *tol * best_objectives.back();
    // With no penalty, the objective of separable rows falls towards 0 without a plateau.
    const bool is_separated = tol && std::isinf(subproblem.context.options.c) &&
                              best_objectives.back() <= *tol * best_objectives.front();
    return end_pass(subproblem, run, statistics, has_plateaued || is_separated)
               ? std::nullopt
               : std::optional(statistics.objective);
  };

  // A failed line search is retried without the curvature estimate, for as long as that helps.
  MinimizeStatus status{};
  std::size_t improvement_count = 0;
  do {
    improvement_count = std::max(best_objectives.size(), 1UZ);
    status = minimize_lbfgs(objective, std::vector(best));
  } while (status == MinimizeStatus::line_search_failed &&
           best_objectives.size() > improvement_count);

  if (status != MinimizeStatus::ended_by_objective) {
    // The coordinates have a curvature of about 1, so a step could gain about the squared gradient.
    const bool is_stationary = squared_gradient <= 1e-8 * best_objectives.back() ||
                               squared_gradient <= 1e-16 * initial_squared_gradient;
    run.stop_reason = is_stationary ? StopReason::loss_plateau : StopReason::line_search_failed;
  }
  report_pass(subproblem, run, row_count, true, summary);
  return primal.convert_to_weights(best);
}

WeightTable solve_dual(const SubproblemContext& subproblem, Executor& executor, Run& run) {
  const TrainingContext& context = subproblem.context;
  SignedRows rows(context.x, context.y, subproblem.problem(), subproblem.scaler);
  std::vector<double> costs(rows.size());
  for (RowId row = 0; row < rows.size(); ++row) {
    costs[row] = context.options.c * context.weight(row);
  }
  DualAscent dual(rows, std::move(costs), context.options.fit_intercept, subproblem.seed);
  while (true) {
    const auto iteration = dual.run_iteration(executor);
    const EpochStatistics statistics{rows.size(), iteration.mistakes, 1, iteration.loss,
                                     iteration.primal};
    const bool converged = context.options.tol && iteration.primal - iteration.dual <=
                                                      *context.options.tol * iteration.primal;
    check_objective(statistics);
    const bool is_last = end_pass(subproblem, run, statistics, converged);
    report_pass(subproblem, run, statistics.rows, is_last,
                [&] { return dual.weights.get_summary(); });
    if (is_last) break;
  }
  return std::move(dual.weights);
}

/// Each pass of a solver over the rows is an epoch of its run.
template <PrimalLoss loss>
void train_convex(TrainingContext& context, Model& model) {
  Subproblems subproblems(context, model, true);  // the scaling is part of the objective
  const auto& scaler = subproblems.shared_state->scaler;
  const bool uses_dual = loss == PrimalLoss::squared_hinge &&
                         context.features > context.y.codes.size() &&
                         std::isfinite(context.options.c);
  const auto moments = scaler || uses_dual ? std::nullopt : std::optional(measure_columns(context));
  subproblems.train([&](const SubproblemContext& subproblem, Run& run) {
    const Execution execution = context.executor.make_nested_execution(context.problems.size());
    Executor executor(execution);
    return std::make_shared<ConvexState>(
        uses_dual ? solve_dual(subproblem, executor, run)
                  : solve_primal(subproblem, loss, scaler ? *scaler : *moments, executor, run));
  });
}

template <PrimalLoss loss>
constexpr AlgorithmDescriptor make_descriptor(std::string_view name, int complexity_rank) {
  constexpr bool is_logistic = loss == PrimalLoss::cross_entropy;
  return {.name = name,
          .option_names = "auto_scale tol C",
          .capabilities = {.needs_sorted_indices = true, .has_logit_scores = is_logistic},
          .set_defaults =
              [](Options& options) {
                options.tol = 1e-5;
                options.auto_scale = true;
                if (is_logistic) options.multiclass = Multiclass::joint;
              },
          .make_default_grid = []() -> Grid { return {{"C", {0.01, 0.1, 1.0, 10.0, 100.0}}}; },
          .complexity_rank = complexity_rank,
          .train = train_convex<loss>,
          .finalize_model = collect_linear_weights};
}

}  // namespace

namespace algorithms {
extern constexpr AlgorithmDescriptor logistic =
    make_descriptor<PrimalLoss::cross_entropy>("logistic", 1);
extern constexpr AlgorithmDescriptor svm = make_descriptor<PrimalLoss::squared_hinge>("svm", 2);
}  // namespace algorithms

}  // namespace rosenblatt
