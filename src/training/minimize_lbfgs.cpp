#include "training/minimize_lbfgs.hpp"

#include <LBFGS.h>

#include <exception>

namespace rosenblatt {

MinimizeStatus minimize_lbfgs(const Objective& objective, std::span<const double> start) {
  // Carries the objective's exception, if any, past the handlers for the solver's own.
  struct StopRequest {
    std::exception_ptr error;
  };
  auto evaluate = [&](const Eigen::VectorXd& point, Eigen::VectorXd& gradient) {
    try {
      const auto value = objective({point.data(), start.size()}, {gradient.data(), start.size()});
      if (value) return *value;
    } catch (...) {
      throw StopRequest{std::current_exception()};
    }
    throw StopRequest{};
  };

  LBFGSpp::LBFGSParam<double> settings;
  settings.m = start.size() > 100'000 ? 5 : 20;  // the history size; each entry costs a pass
  settings.epsilon = settings.epsilon_rel = 0;
  settings.linesearch = LBFGSpp::LBFGS_LINESEARCH_BACKTRACKING_STRONG_WOLFE;
  settings.max_linesearch = 60;
  Eigen::VectorXd point = Eigen::Map<const Eigen::VectorXd>(start.data(), std::ssize(start));
  double value = 0;
  try {
    // The default line search differs between LBFGS++ releases.
    LBFGSpp::LBFGSSolver<double, LBFGSpp::LineSearchBacktracking> solver(settings);
    solver.minimize(evaluate, point, value);
  } catch (const StopRequest& request) {
    if (request.error) std::rethrow_exception(request.error);
    return MinimizeStatus::ended_by_objective;
  } catch (const std::runtime_error&) {  // no step lowers the objective
    return MinimizeStatus::line_search_failed;
  } catch (const std::logic_error&) {  // the search direction is not a descent direction
    return MinimizeStatus::line_search_failed;
  }
  return MinimizeStatus::zero_gradient;
}

}  // namespace rosenblatt
