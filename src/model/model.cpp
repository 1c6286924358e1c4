#include "rosenblatt/model.hpp"

#include <algorithm>
#include <array>

#include "model/consistency.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

constexpr std::array<std::string_view, 6> stop_reasons{"clean_pass",         "loss_plateau",
                                                       "validation_plateau", "max_iter",
                                                       "single_pass",        "line_search_failed"};

}  // namespace

std::string_view to_string(StopReason reason) {
  return stop_reasons.at(static_cast<std::size_t>(reason));
}

StopReason parse_stop_reason(std::string_view name) {
  const auto* found = std::ranges::find(stop_reasons, name);
  if (found == stop_reasons.end()) throw DataError("unknown stop reason: " + std::string(name));
  return static_cast<StopReason>(found - stop_reasons.begin());
}

std::size_t Model::epochs() const {
  std::size_t maximum = 0;
  for (const Run& run : runs) maximum = std::max(maximum, run.epochs.size());
  return maximum;
}

std::uint64_t Model::updates() const {
  std::uint64_t total = 0;
  for (const Run& run : runs) total += run.updates;
  return total;
}

StopReason Model::stop_reason() const {
  if (std::ranges::contains(runs, StopReason::line_search_failed, &Run::stop_reason)) {
    return StopReason::line_search_failed;
  }
  if (runs.empty() || std::ranges::count(runs, StopReason::max_iter, &Run::stop_reason) > 0) {
    return StopReason::max_iter;
  }
  return runs.front().stop_reason;
}

std::optional<double> Model::progressive_accuracy() const {
  if (rows_streamed == 0) return std::nullopt;
  return static_cast<double>(streamed_correct) / static_cast<double>(rows_streamed);
}

std::vector<double> get_weight_vector(const Model& model, std::size_t vector) {
  if (vector >= model.intercept.size() ||
      count_weights(model.coef) < (vector + 1) * model.features) {
    throw DataError(format_text("the model has no weight vector {}", vector));
  }
  std::vector<double> weights(model.features);
  std::visit(
      [&]<class Storage>(const Storage& coef) {
        if constexpr (std::is_same_v<Storage, SparseWeights>) {
          coef.for_each_weight([&](std::size_t v, std::size_t j, double weight) {
            if (v == vector) weights.at(j) = weight;
          });
        } else {
          std::copy_n(coef.begin() + vector * model.features, model.features, weights.begin());
        }
      },
      model.coef);
  return weights;
}

void drop_resume_state(Model& model) {
  if (model.intercept.empty()) return;
  std::ranges::fill(model.states, nullptr);
  model.shared_state.reset();
}

}  // namespace rosenblatt
