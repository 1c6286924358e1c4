// The multilayer perceptron: ReLU hidden layers, trained on cross-entropy by backpropagation.

#include "algorithms/mlp/layer.hpp"
#include "data/checks.hpp"
#include "data/limits.hpp"
#include "runtime/format.hpp"
#include "training/losses.hpp"
#include "training/online_trainer_base.hpp"

namespace rosenblatt {
namespace {

/// The number of inputs, the units of each hidden layer, and the number of outputs.
std::vector<std::size_t> get_layer_widths(const Options& options, std::size_t features,
                                          std::size_t output_count) {
  std::vector<std::size_t> widths{features};
  widths.insert(widths.end(), options.hidden_layer_sizes.begin(), options.hidden_layer_sizes.end());
  widths.push_back(output_count);
  std::size_t weights = 0;
  for (std::size_t l = 1; l < widths.size(); ++l) weights += widths[l - 1] * widths[l];
  if (weights > limits::network_weights) {
    throw DataError(format_text("the network would have {} weights; the limit is {}", weights,
                                limits::network_weights));
  }
  return widths;
}

std::string format_layer_name(std::size_t layer) { return format_text("layer{}", layer); }

template <class T>
void apply_relu(std::span<T> values) {
  for (T& value : values) value = value < 0 ? 0 : value;
}

struct MlpState final : TrainerState {
  MlpState() = default;
  MlpState(const StateDict& arrays, const Model& model) {
    const auto widths =
        get_layer_widths(model.options, model.features, count_problem_vectors(model));
    for (std::size_t l = 0; l + 1 < widths.size(); ++l) {
      layers.emplace_back(arrays, format_layer_name(l), widths[l + 1], widths[l], true)
          .set_layout(WeightLayout::vector_major);
    }
  }
  void export_arrays(StateDict& arrays) const override {
    for (std::size_t l = 0; l < layers.size(); ++l) {
      layers[l].export_arrays(arrays, format_layer_name(l));
    }
  }

  std::vector<WeightTable> layers;
};

class MlpTrainer final : public OnlineTrainerBase {
  void learn_batch(EpochStatistics& statistics) {
    const auto rows = std::ssize(batch_);
    read_batch();
    const FloatBlock outputs = forward(rows);
    for (std::ptrdiff_t i = 0; i < rows; ++i) {
      const std::int32_t label = subproblem_.context.y.codes[batch_[i]];
      const double row_weight =
          subproblem_.context.weight(batch_[i]) / static_cast<double>(batch_size_);
      std::copy_n(outputs.row(i), scores_.size(), scores_.begin());
      ++statistics.rows;
      statistics.mistakes += compute_margin(problem_, scores_, label).margin > 0 ? 0 : 1;
      statistics.loss += cross_entropy(problem_, scores_, label);
      std::ranges::transform(scores_, outputs.row(i), [row_weight](double slope) {
        return std::abs(slope) < 1e-12 ? 0 : static_cast<float>(slope * row_weight);
      });
    }
    ++step_count_;
    const double bias_correction =
        std::sqrt(1 - std::pow(0.999, step_count_)) / (1 - std::pow(0.9, step_count_));
    const AdamStep step{static_cast<float>(options_.eta0 * bias_correction),
                        static_cast<float>(options_.alpha / static_cast<double>(batch_size_))};
    for (std::size_t l = layers_.size(); l-- > 0;) {
      if (l > 0) layers_[l].backward(layers_[l - 1].get_output_gradients(rows));
      layers_[l].learn(rows, step, executor_);
    }
    ++statistics.updates;
    batch_.clear();
  }

  void read_batch() {
    const TrainingContext& context = subproblem_.context;
    // Sparse rows must be set in order.
    const std::size_t cost = is_sparse(context.x) ? 0 : 8 * batch_.size() * context.features;
    executor_.run_slices(batch_.size(), cost, [&](std::size_t begin, std::size_t end) {
      RowBuffer raw;
      RowBuffer buffer;
      for_each_example(context, context.batch(std::span(batch_).subspan(begin, end - begin)), raw,
                       [&](const Example& example) {
                         layers_[0].set_row(begin++, scale_row(example.x, buffer));
                       });
    });
  }

  /// Returns the scores, in the buffer that their gradients will overwrite.
  FloatBlock forward(std::ptrdiff_t rows) {
    for (std::size_t l = 1; l < layers_.size(); ++l) {
      const FloatBlock hidden = layers_[l].get_dense_inputs(rows);
      layers_[l - 1].forward(hidden, executor_);
      for (std::ptrdiff_t i = 0; i < rows; ++i) {
        apply_relu(std::span(hidden.row(i), hidden.columns));
      }
    }
    layers_.back().forward(layers_.back().get_output_gradients(rows), executor_);
    return layers_.back().get_output_gradients(rows);
  }

 public:
  explicit MlpTrainer(const SubproblemContext& subproblem)
      : OnlineTrainerBase(subproblem),
        batch_size_(std::min<std::size_t>(options_.batch_size, subproblem.context.y.codes.size())) {
    const auto widths = get_layer_widths(options_, subproblem.context.features, problem_.vectors);
    Random random(subproblem.seed);
    const Model& start = subproblem.context.start;
    const auto previous =
        subproblem.is_resuming() ? get_typed_state<MlpState>(start.states[0], start) : nullptr;
    for (std::size_t l = 0; l + 1 < widths.size(); ++l) {
      Layer& layer =
          layers_.emplace_back(widths[l], widths[l + 1], batch_size_,
                               l == 0 && is_sparse(subproblem.context.x), options_.fit_intercept);
      previous ? layer.import_weights(previous->layers[l]) : layer.randomize(random);
    }
  }

  void learn(std::span<const RowId> rows, EpochStatistics& statistics) override {
    for (const RowId row : rows) {
      if (subproblem_.context.weight(row) != 0) batch_.push_back(row);
      if (batch_.size() == batch_size_) learn_batch(statistics);
    }
  }

  void end_epoch(EpochStatistics& statistics) override {
    if (!batch_.empty()) learn_batch(statistics);
    OnlineTrainerBase::end_epoch(statistics);
  }

  [[nodiscard]] bool is_convergence_candidate(const EpochStatistics& statistics) const override {
    return statistics.mistakes == 0 &&
           statistics.loss <= 0.01 * static_cast<double>(statistics.rows);
  }
  [[nodiscard]] WeightSummary get_summary() const override {
    const auto weights = layers_.back().weights();
    return summarize_weights(std::vector<double>(weights.begin(), weights.end()), weights.back());
  }

 private:
  [[nodiscard]] std::size_t choose_epoch_count(std::size_t row_count) const override {
    return std::clamp<std::size_t>(2000 / ((row_count - 1) / options_.batch_size + 1), 10, 1000);
  }

  std::shared_ptr<TrainerState> finish_training() override {
    auto state = std::make_shared<MlpState>();
    for (const Layer& layer : layers_) {
      const WeightTable& weights = state->layers.emplace_back(layer.export_weights());
      check_finite(weights.get_values(), "the weights overflowed: a layer");
    }
    return state;
  }

  void score_as_model(const RowView& x) override {
    layers_[0].set_row(0, x);
    std::copy_n(forward(1).values, scores_.size(), scores_.begin());
  }

  std::size_t batch_size_;
  std::vector<RowId> batch_;
  std::vector<Layer> layers_;
  double step_count_ = 0;
};

/// Row by row and in doubles, so that a row's scores do not depend on the rows around it.
RowScorer make_scorer(const Model& model, std::size_t problem_index, bool has_sparse_rows) {
  auto state = get_typed_state<MlpState>(model.states[problem_index], model);
  if (const auto layout = WeightTable::get_dense_layout(has_sparse_rows);
      state->layers[0].get_layout() != layout) {
    auto converted = std::make_shared<MlpState>(*state);
    converted->layers[0].set_layout(layout);
    state = std::move(converted);
  }
  std::size_t cost = 0;
  for (const WeightTable& layer : state->layers) {
    cost += layer.vectors() * (cost == 0 && has_sparse_rows ? 100 : layer.get_feature_count());
  }
  return {
      [state, in = std::vector<double>(), out = std::vector<double>()](
          RowView x, std::span<double> scores) mutable {
        for (const WeightTable& hidden : std::span(state->layers).first(state->layers.size() - 1)) {
          out.resize(hidden.vectors());
          hidden.score(x, out);
          apply_relu(std::span(out));
          in.swap(out);
          x = {in.data(), nullptr, in.size(), false};
        }
        state->layers.back().score(x, scores);
      },
      cost};
}

}  // namespace

namespace algorithms {
extern constexpr AlgorithmDescriptor mlp{
    .name = "mlp",
    .option_names = "shuffle auto_scale eta0 alpha batch_size hidden_layer_sizes",
    .capabilities = {.has_logit_scores = true},
    .set_defaults =
        [](Options& options) {
          set_online_defaults(options);
          options.eta0 = 0.001;
          options.batch_size = 200;
        },
    .make_default_grid = []() -> Grid { return {{"alpha", {1e-4, 1e-2, 1.0}}}; },
    .complexity_rank = 8,
    .train = train_online<MlpTrainer>,
    .make_scorer = make_scorer};
}  // namespace algorithms

}  // namespace rosenblatt
