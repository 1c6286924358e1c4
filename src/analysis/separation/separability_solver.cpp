#include <chrono>
#include <ranges>

#include "algorithms/convex/dual_ascent.hpp"
#include "analysis/conflicts.hpp"
#include "analysis/separation/hull_search.hpp"
#include "data/checks.hpp"
#include "data/classes.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/separation.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// Decides the separability of one class. Solvers propose certificates, which `accept` verifies.
class SeparabilitySolver {
 public:
  SeparabilitySolver(const Matrix& x, const Labels& y, Problem problem, Executor& executor,
                     Seconds timeout)
      : y_(y),
        problem_(problem),
        executor_(executor),
        timeout_(timeout),
        raw_(x, y, problem, nullptr) {
    result.label = y.classes.names[problem.positive];
  }

  void run(const std::vector<std::vector<RowId>>& conflicts, const Scaler& scaler) {
    for (const auto& rows : conflicts) {
      const auto is_opposite = [&](RowId row) { return raw_.sign(row) != raw_.sign(rows[0]); };
      const auto other = std::ranges::find_if(rows, is_opposite);
      if (other != rows.end() && accept(ConvexCombination{{rows[0], 1}, {*other, 1}})) return;
    }
    if (column_count(raw_.x) > std::max<std::size_t>(raw_.size(), 500)) run_dual_ascent();
    // Scaling preserves separability and improves conditioning, but changes the margin.
    if (!result.separable) search_hulls(&scaler);
    if (result.separable != false && !result.margin_is_best) search_hulls(nullptr);
  }

  Separation result;

 private:
  bool should_continue() {
    executor_.throw_if_cancelled();
    return Clock::now() - start_ < timeout_;
  }

  bool accept(const ConvexCombination& combination) {
    const auto verified = verify_hull_intersection(raw_, combination);
    if (!verified) return false;
    result.separable = false;
    result.rows.assign_range(std::views::keys(*verified));
    result.weights.assign_range(std::views::values(*verified));
    return true;
  }

  void accept(Hyperplane plane, double upper_bound = infinity) {
    const auto margin = verify_margin(raw_, plane);
    if (margin && *margin > result.margin) {
      result.separable = true;
      result.margin = *margin;
      result.coef = std::move(plane.weights);
      result.intercept = plane.bias;
    }
    result.margin_is_best = result.margin_is_best || result.margin * 1.001 >= upper_bound;
  }

  void run_dual_ascent() {
    constexpr int max_iterations = 40;
    DualAscent dual(raw_, std::vector(raw_.size(), infinity), true, 0);
    for (int i = 0; i < max_iterations && !result.margin_is_best && should_continue(); ++i) {
      const auto statistics = dual.run_iteration(executor_);
      const double upper_bound = statistics.norm / statistics.multiplier_sum;
      if (statistics.min_margin <= 0) continue;
      accept({dual.weights.flatten(), dual.weights.bias[0]}, upper_bound);
    }
  }

  void search_hulls(const Scaler* scaler) {
    SignedRows rows(raw_.x, y_, problem_, scaler);
    HullSearch search(rows);
    for (bool is_improving = true; is_improving && should_continue();) {
      is_improving = search.run_iteration([&] { return should_continue(); });
      if (search.is_separated()) {
        Hyperplane plane = search.get_plane();
        if (scaler == nullptr) {
          accept(std::move(plane), search.get_margin_bound());
          continue;
        }
        for (std::size_t j = 0; j < plane.weights.size(); ++j) {
          scaler->unscale_weight(j, plane.weights[j], plane.bias);
        }
        accept(std::move(plane));
        if (result.separable) return;
      }
      if (!result.separable && search.is_intersecting() && accept(search.get_combination())) return;
    }
  }

  const Labels& y_;
  Problem problem_;
  Executor& executor_;
  Seconds timeout_;
  SignedRows raw_;
  Clock::time_point start_ = Clock::now();
};

/// The limit is on work, not time, so that the counts are the same on every machine.
void run_classic(const Matrix& x, const Labels& y, Problem problem, std::size_t problem_count,
                 const Execution& execution, Separation& result) {
  Labels binary_labels{{{"rest", "class"}}, y.codes};
  for (std::int32_t& code : binary_labels.codes) code = code == problem.positive ? 1 : 0;
  Options options(Algorithm::classic);
  const std::size_t epoch_cost = problem_count * (count_matrix_entries(x) + 32 * y.codes.size());
  options.max_iter = std::clamp<std::size_t>(6'000'000'000 / epoch_cost, 5, 500'000);
  const Model model = fit(x, binary_labels, options, {.execution = execution});
  result.updates = model.updates();
  result.epochs = model.epochs();
  result.converged = model.stop_reason() == StopReason::clean_pass;
}

}  // namespace

std::vector<Separation> separate(const Matrix& x, const Labels& y, double seconds,
                                 const Execution& execution) {
  if (!(seconds > 0)) throw OptionError("time budget must be positive: " + format_number(seconds));
  const auto start = Clock::now();
  Executor executor(execution);
  check_rows(x, execution);
  check_labels(y, row_count(x));
  require_two_classes(y.classes);
  const auto problems = plan_problems(Multiclass::ovr, y.classes.size());
  check_weight_count(problems.size(), column_count(x));

  const auto conflicts = find_conflicts(x, y);
  const Scaler scaler = Scaler::fit(x);
  double max_squared_norm = 0;
  RowBuffer buffer;
  const Kernels& kernels = get_best_kernels();
  for (std::size_t row = 0; row < y.codes.size(); ++row) {
    max_squared_norm = std::max(max_squared_norm, squared_norm(buffer.read(x, row), kernels));
  }

  std::vector<Separation> results(problems.size());
  const std::size_t cost = 1000 * problems.size() * count_matrix_entries(x);
  const auto threads = static_cast<double>(executor.get_thread_count());
  executor.run(problems.size(), cost, [&](std::size_t p) {
    // Divides the remaining time, so that a hard class cannot use that of later ones.
    const Seconds remaining = Seconds(seconds) - (Clock::now() - start);
    const double fraction = std::min(threads / static_cast<double>(problems.size() - p), 1.0);
    SeparabilitySolver solver(x, y, problems[p], executor, remaining * fraction);
    solver.run(conflicts, scaler);
    results[p] = std::move(solver.result);
  });
  executor.run(problems.size(), cost, [&](std::size_t p) {
    Separation& result = results[p];
    if (result.separable != true) return;
    result.radius = std::sqrt(max_squared_norm + 1);
    run_classic(x, y, problems[p], problems.size(), executor.make_nested_execution(problems.size()),
                result);
  });
  return results;
}

}  // namespace rosenblatt
