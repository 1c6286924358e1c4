// The voted perceptron (Freund and Schapire, 1999): every weight vector that training passes
// through votes, as many times as the rows that it lasted. The model stores the updates, from
// which each vector's score follows by a running sum.
#include <unordered_map>

#include "training/online_trainer_base.hpp"

namespace rosenblatt {
namespace {

struct Update {
  std::size_t stored_row;
  MarginResult result;
  double step;
  double votes;  ///< of the weights that this update made
};
constexpr std::size_t numbers_per_update = 5;

std::vector<Update> import_updates(const StateDict& state, std::size_t rows, std::size_t vectors) {
  const auto numbers = get_state_array(state, "updates");
  if (numbers.size() % numbers_per_update != 0) throw_bad_state("updates");
  const auto vector = [&](double saved) {
    return static_cast<std::int32_t>(to_state_index(saved + 1, vectors + 1, "updates")) - 1;
  };
  std::vector<Update> updates;
  for (std::size_t offset = 0; offset < numbers.size(); offset += numbers_per_update) {
    updates.push_back({to_state_index(numbers[offset], rows, "updates"),
                       {0, vector(numbers[offset + 1]), vector(numbers[offset + 2])},
                       numbers[offset + 3],
                       numbers[offset + 4]});
  }
  return updates;
}

struct VotedState final : TrainerState {
  explicit VotedState(const SubproblemContext& subproblem)
      : weights(subproblem.make_zero_weights()),
        rows(subproblem.context.features, is_sparse(subproblem.context.x)) {}
  VotedState(const StateDict& arrays, const Model& model)
      : weights(arrays, "current", model),
        rows(model.features, arrays),
        updates(import_updates(arrays, rows.size(), weights.vectors())) {}

  void export_arrays(StateDict& arrays) const override {
    weights.export_arrays(arrays, "current");
    rows.export_arrays(arrays);
    auto& numbers = arrays["updates"];
    for (const auto& [row, result, step, votes] : updates) {
      numbers.insert(numbers.end(),
                     {static_cast<double>(row), static_cast<double>(result.promoted_index),
                      static_cast<double>(result.demoted_index), step, votes});
    }
  }

  WeightTable weights;
  StoredRows rows;
  std::vector<Update> updates;
};

class VotedTrainer final : public RowTrainer {
  void learn_row(const Example& example, EpochStatistics& statistics) override {
    weights_.score_with_exact_sign(example.x, scores_);
    const MarginResult result = compute_margin(problem_, scores_, example.label);
    record_row(statistics, result);
    if (result.margin <= 0 || updates_.empty()) {
      result.apply(example.weight,
                   [&](std::size_t v, double step) { weights_.add(example.x, v, step); });
      const auto [stored, is_new] = stored_indices_.try_emplace(example.row, rows_.size());
      if (is_new) rows_.append(example.x);
      updates_.push_back({stored->second, result, example.weight, 0});
      ++statistics.updates;
    }
    ++updates_.back().votes;
    ++total_votes_;
  }

 public:
  explicit VotedTrainer(const SubproblemContext& subproblem) : RowTrainer(subproblem) {
    weights_.set_layout(subproblem.get_layout());
    for (Update& update : updates_) {
      if (subproblem.has_new_data) update.votes = 0;
      total_votes_ += update.votes;
    }
  }

  /// Once the last weights hold most of the votes, the model predicts as they do.
  [[nodiscard]] bool is_convergence_candidate(const EpochStatistics& statistics) const override {
    return statistics.mistakes == 0 &&
           (updates_.empty() || 2 * updates_.back().votes > total_votes_);
  }
  [[nodiscard]] WeightSummary get_summary() const override { return weights_.get_summary(); }

 private:
  std::shared_ptr<TrainerState> finish_training() override { return state_; }
  void score_as_model(const RowView& x) override { weights_.score_with_exact_sign(x, scores_); }

  std::shared_ptr<VotedState> state_ = subproblem_.open_state<VotedState>();
  WeightTable& weights_ = state_->weights;
  StoredRows& rows_ = state_->rows;
  std::vector<Update>& updates_ = state_->updates;
  std::unordered_map<RowId, std::size_t> stored_indices_;
  double total_votes_ = 0;
};

/// Each class's fraction of the votes; with one vector, the votes for less the votes against.
void count_update_votes(std::span<const Update> updates, std::span<const double> dots,
                        double bias_input, std::span<double> fractions) {
  std::ranges::fill(fractions, 0);
  double total = 0;
  if (fractions.size() == 1) {
    double score = 0;
    double net_votes = 0;
    for (const auto& [row, result, step, votes] : updates) {
      score += (result.promoted_index - result.demoted_index) * step * (dots[row] + bias_input);
      net_votes += to_sign(score > 0) * votes;
      total += votes;
    }
    fractions[0] = net_votes;
  } else {
    std::vector<double> scores(fractions.size());
    for (const Update& update : updates) {
      update.result.apply(update.step * (dots[update.stored_row] + bias_input),
                          [&](std::size_t v, double change) { scores[v] += change; });
      fractions[best_class(scores)] += update.votes;
      total += update.votes;
    }
  }
  for (double& fraction : fractions) fraction /= std::max(total, 1.0);
}

RowScorer make_scorer(const Model& model, std::size_t problem_index, bool /*has_sparse_rows*/) {
  const auto state = get_typed_state<VotedState>(model.states[problem_index], model);
  const double bias_input = model.options.fit_intercept ? 1 : 0;
  return {
      [=, scratch = StoredRows::Scratch{}](const RowView& x, std::span<double> fractions) mutable {
        count_update_votes(state->updates, state->rows.dots(x, scratch), bias_input, fractions);
      },
      state->rows.get_entry_count() + 8 * state->updates.size() * state->weights.vectors()};
}

}  // namespace

namespace algorithms {
extern constexpr AlgorithmDescriptor voted{
    .name = "voted",
    .option_names = "shuffle multiclass auto_scale",
    .set_defaults = set_online_defaults,
    .max_comparison_rows = 10'000,  // prediction replays every update, so the time is quadratic
    .complexity_rank = 6,
    .train = train_online<VotedTrainer>,
    .make_scorer = make_scorer};
}  // namespace algorithms

}  // namespace rosenblatt
