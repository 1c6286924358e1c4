// The averaged kernel perceptron: a linear model over a row's similarities to stored rows.
#include <utility>

#include "training/averaged_weights.hpp"
#include "training/online_trainer_base.hpp"
#include "training/scaler_setup.hpp"

namespace rosenblatt {
namespace {

class KernelFunction {
 public:
  KernelFunction(const Options& options, double gamma)
      : kind_(options.kernel), degree_(options.degree), gamma_(gamma), coef0_(options.coef0) {}

  /// The kernel of two rows, from their dot product and squared norms.
  double operator()(double dot, double squares_a, double squares_b) const {
    if (kind_ == Kernel::linear) return dot;
    if (kind_ == Kernel::rbf) {
      return std::exp(-gamma_ * std::max(squares_a + squares_b - 2 * dot, 0.0));
    }
    double power = 1;
    for (std::int64_t i = 0; i < degree_; ++i) power *= gamma_ * dot + coef0_;
    return power;
  }

  [[nodiscard]] double compute_diagonal(double squares) const {
    return (*this)(squares, squares, squares);
  }

 private:
  Kernel kind_;
  std::int64_t degree_;
  double gamma_;
  double coef0_;
};

/// Turns a row into its similarities to the stored rows.
class Similarities {
 public:
  explicit Similarities(const KernelFunction& kernel) : kernel_(kernel) {}

  RowView operator()(const StoredRows& rows, const RowView& x,
                     std::span<const double> known_dots = {}) {
    const auto values = rows.dots(x, scratch_, known_dots);
    const double squares = squared_norm(x, *kernels_);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = kernel_(values[i], rows.squared_norm(i), squares);
    }
    // They are given indices, since only a table for sparse rows can grow.
    while (indices_.size() < values.size()) {
      indices_.push_back(static_cast<std::int32_t>(indices_.size()));
    }
    return {values.data(), indices_.data(), values.size(), true};
  }

 private:
  KernelFunction kernel_;
  const Kernels* kernels_ = &get_best_kernels();
  StoredRows::Scratch scratch_;
  std::vector<std::int32_t> indices_;
};

struct KernelState final : TrainerState {
  explicit KernelState(const SubproblemContext& subproblem)
      : rows(subproblem.context.features, is_sparse(subproblem.context.x)),
        coefficients(
            {subproblem.problem().vectors, 0, true, subproblem.context.options.fit_intercept}) {}

  KernelState(const StateDict& arrays, const Model& model)
      : rows(model.features, arrays),
        coefficients(arrays, count_problem_vectors(model), rows.size(),
                     model.options.fit_intercept) {
    coefficients.reshape(WeightLayout::feature_major, rows.size());
  }

  void export_arrays(StateDict& arrays) const override {
    coefficients.export_arrays(arrays);
    rows.export_arrays(arrays);
  }

  StoredRows rows;
  AveragedWeights coefficients;
};

class KernelTrainer final : public RowTrainer {
  void learn_row(const Example& example, EpochStatistics& statistics) override {
    const RowView similarities = similarities_(rows_, example.x, known_dots_);
    coefficients_.current.score(similarities, scores_);
    const MarginResult result = compute_margin(problem_, scores_, example.label);
    record_row(statistics, result);
    if (result.margin <= 0) {
      const auto [row, coefficient] = project_row(example.x, similarities);
      coefficients_.add({&coefficient, &row, 1, true}, result, example.weight);
      ++statistics.updates;
    }
    ++coefficients_.step_count;
  }

  struct Term {
    std::int32_t row = 0;
    double coefficient = 0;
  };

  /// The row as a multiple of a stored one. It is stored itself if it is new and the budget allows;
  /// otherwise it is projected on the stored row that is closest in the kernel's feature space.
  Term project_row(const RowView& x, RowView similarities) {
    Term closest;
    double squared_projection = 0;
    for (std::int32_t i = 0; i < static_cast<std::int32_t>(similarities.size); ++i) {
      const double length = kernel_.compute_diagonal(rows_.squared_norm(i));
      const double coefficient = length > 0 ? similarities.values[i] / length : 0;
      if (coefficient * similarities.values[i] > squared_projection * (1 + 1e-9)) {
        squared_projection = coefficient * similarities.values[i];
        closest = {i, coefficient};
      }
    }
    const bool is_known =
        squared_projection >= kernel_.compute_diagonal(squared_norm(x, kernels_)) * (1 - 1e-12);
    if (rows_.size() > 0 && (is_known || std::cmp_greater_equal(rows_.size(), options_.budget))) {
      return closest;
    }
    rows_.append(x);
    coefficients_.reshape(WeightLayout::feature_major, rows_.size());
    return {static_cast<std::int32_t>(rows_.size() - 1), 1};
  }

 public:
  KernelTrainer(const SubproblemContext& subproblem, double gamma)
      : RowTrainer(subproblem), kernel_(options_, gamma), similarities_(kernel_) {
    if (subproblem.has_new_data) coefficients_.restart_average();
  }

  /// If the stored dense rows exceed the cache, their dot products with a block of rows are
  /// computed first, in parallel. Those of rows stored during the block are computed per row.
  void learn(std::span<const RowId> ids, EpochStatistics& statistics) override {
    const std::size_t width = subproblem_.context.features;
    if (is_sparse(subproblem_.context.x) || rows_.is_sparse() || rows_.get_entry_count() < 50'000) {
      return RowTrainer::learn(ids, statistics);
    }
    constexpr std::size_t group_size = 16;
    const std::size_t block_size = std::clamp<std::size_t>(100'000 / width, 1, 8 * group_size);
    for (; !ids.empty(); ids = ids.subspan(std::min(block_size, ids.size()))) {
      std::vector<Example> examples;
      block_.clear();
      for_each_unscaled(ids.first(std::min(block_size, ids.size())), [&](const Example& example) {
        const RowView x = scale_row(example.x);
        block_.insert(block_.end(), x.values, x.values + width);
        examples.push_back(example);
      });
      const std::size_t count = examples.size();
      const std::size_t known_count = rows_.size();
      block_dots_.resize(count * known_count);
      executor_.run((count + group_size - 1) / group_size, count * rows_.get_entry_count() / 8,
                    [&](std::size_t g) {
                      rows_.compute_block_dots(&block_[g * group_size * width],
                                               std::min(group_size, count - g * group_size),
                                               &block_dots_[g * group_size * known_count]);
                    });
      for (std::size_t r = 0; r < count; ++r) {
        examples[r].x = {&block_[r * width], nullptr, width, false};
        known_dots_ = std::span(block_dots_).subspan(r * known_count, known_count);
        learn_row(examples[r], statistics);
      }
      known_dots_ = {};
    }
  }

  [[nodiscard]] bool is_convergence_candidate(const EpochStatistics& statistics) const override {
    return statistics.mistakes == 0;
  }
  [[nodiscard]] WeightSummary get_summary() const override {
    return coefficients_.current.get_summary();
  }

 private:
  std::shared_ptr<TrainerState> finish_training() override { return state_; }
  void score_as_model(const RowView& x) override {
    coefficients_.score_average(similarities_(rows_, x), scores_, scratch_);
  }

  KernelFunction kernel_;
  Similarities similarities_;
  std::shared_ptr<KernelState> state_ = subproblem_.open_state<KernelState>();
  StoredRows& rows_ = state_->rows;
  AveragedWeights& coefficients_ = state_->coefficients;
  std::vector<double> scratch_ = scores_;

  Buffer<double> block_;
  Buffer<double> block_dots_;
  std::span<const double> known_dots_;
};

void train_kernel(TrainingContext& context, Model& model) {
  Subproblems subproblems(context, model);
  SharedState& shared = *subproblems.shared_state;
  if (!shared.gamma) shared.gamma = context.options.gamma;
  if (!shared.gamma) {  // 1 / the rows' mean squared distance from their mean
    const double variance = shared.scaler ? shared.scaler->compute_total_variance(true)
                                          : measure_columns(context).compute_total_variance(false);
    shared.gamma = variance > 0 ? 1 / variance : 1;
  }
  subproblems.train([&](const SubproblemContext& subproblem, Run& run) {
    return KernelTrainer(subproblem, *shared.gamma).train(run);
  });
}

RowScorer make_scorer(const Model& model, std::size_t problem_index, bool has_sparse_rows) {
  const auto state = get_typed_state<KernelState>(model.states[problem_index], model);
  const auto gamma = get_shared_state(model, has_sparse_rows)->gamma;
  if (!gamma) throw_bad_state("gamma");
  return {[state, similarities = Similarities({model.options, *gamma}),
           scratch = std::vector<double>(count_problem_vectors(model))](
              RowView x, std::span<double> scores) mutable {
            state->coefficients.score_average(similarities(state->rows, x), scores, scratch);
          },
          state->rows.get_entry_count() + 32 * state->rows.size()};
}

}  // namespace

namespace algorithms {
extern constexpr AlgorithmDescriptor kernel{
    .name = "kernel",
    .option_names = "shuffle multiclass auto_scale kernel degree gamma coef0 budget",
    .set_defaults = set_online_defaults,
    .make_default_grid = []() -> Grid { return {{"kernel", {"rbf", "poly", "linear"}}}; },
    .complexity_rank = 7,
    .train = train_kernel,
    .make_scorer = make_scorer};
}  // namespace algorithms

}  // namespace rosenblatt
