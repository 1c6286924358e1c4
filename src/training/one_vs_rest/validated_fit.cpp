#include "training/one_vs_rest/validated_fit.hpp"

#include <ranges>

#include "data/classes.hpp"
#include "data/random.hpp"
#include "model/trainer_state.hpp"
#include "model/weight_storage.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t total_fold_count = 5;
constexpr std::size_t min_trial_row_count = 800;
constexpr std::size_t trial_epoch_count = 3;
/// A threshold needs more rows than a comparison does.
constexpr std::size_t min_threshold_row_count = 1800;
constexpr std::size_t max_sample_label_count = 160;

/// The rows that may be held out, in an order of which every n-th is a stratified sample. A class
/// needs `min_class_size` rows, as the model could not learn it otherwise.
std::vector<RowId> list_eligible_rows(const OneVsRestProblem& problem, std::size_t min_class_size,
                                      std::uint32_t seed) {
  const Labels& y = problem.y;
  auto rows = Random(seed).permutation(y.get_row_count());
  std::erase_if(rows, [&](RowId row) { return problem.row_weights[row] == 0; });
  std::vector<std::size_t> sizes(y.classes.size());
  for (const RowId row : rows) {
    for (const std::int32_t label : y.get_row(row)) ++sizes[label];
  }
  if (!y.is_multilabel()) {
    std::erase_if(rows, [&](RowId row) { return sizes[y.codes[row]] < min_class_size; });
  }
  std::ranges::stable_sort(
      rows, {}, [&](RowId row) { return y.get_row(row).empty() ? -1 : y.get_row(row)[0]; });
  return rows.size() < 2 ? std::vector<RowId>() : rows;
}

std::vector<RowId> take_fold(std::span<const RowId> rows, std::size_t fold) {
  return {std::from_range, rows | std::views::drop(fold) | std::views::stride(total_fold_count)};
}

/// Returns train(the problem without the `held_out` rows).
OneVsRestResult train_without(OneVsRestProblem problem, std::span<const RowId> held_out,
                              auto train) {
  std::vector<double> weights(std::from_range, problem.row_weights);
  for (const RowId row : held_out) weights[row] = 0;
  problem.row_weights = weights;
  return train(problem);
}

/// Calls visit(index, scores) for each row of `x`.
void score_rows(const CompactRows& x, const SparseWeights& coef, const OneVsRestResult& result,
                auto visit) {
  std::vector<std::int32_t> indices;
  std::vector<double> values;
  std::vector<double> scores(result.vectors.size());
  for (std::size_t i = 0; i < x.get_row_count(); ++i) {
    const CompactRow row = x.get_row(i);
    indices.assign(row.indices, row.indices + row.size);
    values.assign(row.values, row.values + row.size);
    coef.compute_scores(indices, values.data(), scores);
    for (std::size_t v = 0; v < scores.size(); ++v) scores[v] += result.vectors[v].bias;
    visit(i, std::span(scores));
  }
}

void record_row(const OneVsRestProblem& problem, RowId row, std::span<const double> scores,
                HeldOutScores& output) {
  output.add_row(scores, problem.y.get_row(row), problem.row_weights[row]);
}

/// Adds folds to the trial until it has `row_count` rows.
void extend_trial(const OneVsRestProblem& problem, std::size_t row_count, Trial& trial,
                  Executor& executor) {
  OneVsRestSettings settings = trial.settings;
  settings.on_epoch = nullptr;
  settings.epoch_count = std::min<std::size_t>(settings.epoch_count, trial_epoch_count);
  const auto rows = list_eligible_rows(problem, 2, settings.seed);
  for (; trial.fold_count < std::min(total_fold_count, rows.size()) &&
         trial.scores.get_row_count() < row_count;
       ++trial.fold_count) {
    const auto fold = take_fold(rows, trial.fold_count);
    OneVsRestResult result = train_without(problem, fold, [&](const OneVsRestProblem& rest) {
      return train_one_vs_rest(rest, settings, executor);
    });
    Scores& fold_scores = trial.fold_scores.emplace_back(Scores{{}, result.vectors.size()});
    score_rows(problem.x.take_rows(fold), take_weights(result, problem.x.column_count), result,
               [&](std::size_t i, std::span<const double> scores) {
                 record_row(problem, fold[i], scores, trial.scores);
                 if (scores.size() <= max_sample_label_count) {
                   fold_scores.values.append_range(scores);
                 }
               });
  }
  trial.assessment = trial.scores.assess(settings.fit_intercept);
}

void store_weights(SparseWeights coef, OneVsRestResult& result, std::span<const double> offsets,
                   Model& model) {
  model.coef = choose_weight_storage(std::move(coef));
  model.intercept.assign_range(result.vectors | std::views::transform(&SparseVector::bias));
  std::ranges::transform(offsets, model.intercept, model.intercept.begin(), std::plus{});
  model.weight_steps.assign(result.weight_step > 0 ? model.intercept.size() : 0,
                            result.weight_step);
  model.runs = {{.epochs = std::move(result.epochs)}};
  for (const Epoch& epoch : model.runs[0].epochs) model.runs[0].updates += epoch.updates;
  model.states = {nullptr};
  if (offsets.empty()) return;
  model.states[0] = std::make_shared<SerializedState>(
      StateDict{{label_offsets_key, {offsets.begin(), offsets.end()}}});
}

}  // namespace

SelectionSample draw_selection_sample(const Labels& y, std::span<const double> row_weights,
                                      std::span<const double> label_weights,
                                      std::size_t max_row_count, std::uint32_t seed) {
  Random random(seed);
  SelectionSample sample;
  sample.rows = random.permutation(y.get_row_count());
  // With very many labels, a sample of the rows would have too few for each. So labels are drawn
  // first, as they occur in random rows, and the sample has only the rows of those.
  const bool draws_labels = y.classes.size() > max_sample_label_count;
  std::vector<std::int32_t> new_codes(y.classes.size(), -1);
  const auto add_label = [&](std::size_t label) {
    if (new_codes[label] >= 0) return;
    new_codes[label] = static_cast<std::int32_t>(sample.y.classes.size());
    sample.y.classes.names.push_back(y.classes.names[label]);
    if (!label_weights.empty()) sample.label_weights.push_back(label_weights[label]);
  };
  for (std::size_t k = 0; !draws_labels && k < y.classes.size(); ++k) add_label(k);
  for (const RowId row : sample.rows) {
    if (!draws_labels || sample.y.classes.size() >= max_sample_label_count / 2) break;
    for (const std::int32_t label : y.get_row(row)) add_label(label);
  }
  std::erase_if(sample.rows,
                [&](RowId row) { return !y.is_multilabel() && new_codes[y.codes[row]] < 0; });
  sample.rows.resize(std::min(sample.rows.size(), max_row_count));
  std::ranges::sort(sample.rows);
  sample.is_complete = !draws_labels && sample.rows.size() == y.get_row_count();

  if (y.is_multilabel()) sample.y.offsets = {0};
  for (const RowId row : sample.rows) {
    const auto first = std::ssize(sample.y.codes);
    for (const std::int32_t label : y.get_row(row)) {
      if (new_codes[label] >= 0) sample.y.codes.push_back(new_codes[label]);
    }
    std::sort(sample.y.codes.begin() + first, sample.y.codes.end());
    if (y.is_multilabel()) sample.y.offsets.push_back(std::ssize(sample.y.codes));
    sample.row_weights.push_back(row_weights[row]);
  }
  return sample;
}

Trial run_trial(const OneVsRestProblem& problem, const OneVsRestSettings& settings,
                Executor& executor) {
  Trial trial{settings, {problem.y.classes.size(), problem.y.is_multilabel()}};
  extend_trial(problem, min_trial_row_count, trial, executor);
  return trial;
}

Trial tune_regularization(const OneVsRestProblem& problem, Trial trial, Executor& executor) {
  const auto try_factor = [&](double factor) {
    OneVsRestSettings settings = trial.settings;
    settings.cost *= factor;
    Trial other = run_trial(problem, settings, executor);
    const bool is_better = other.assessment.log_loss < trial.assessment.log_loss;
    if (is_better) trial = std::move(other);
    return is_better;
  };
  try_factor(1.0 / 3) ? try_factor(1.0 / 3) : try_factor(3);
  return trial;
}

void tune_evidence_weight(const OneVsRestProblem& problem, Trial& trial, Executor& executor) {
  if (problem.y.is_multilabel()) return;
  constexpr std::array weights{0.3, 0.7, 1.4};
  std::vector blends(weights.size(), HeldOutScores(problem.y.classes.size(), false));
  const auto rows = list_eligible_rows(problem, 2, trial.settings.seed);
  std::vector<double> blend(problem.count_vectors());
  for (const auto& [index, fold_scores] : std::views::enumerate(trial.fold_scores)) {
    const auto fold = take_fold(rows, index);
    OneVsRestResult result = train_without(problem, fold, [&](const OneVsRestProblem& rest) {
      return compute_evidence(rest, executor);
    });
    score_rows(problem.x.take_rows(fold), take_weights(result, problem.x.column_count), result,
               [&](std::size_t i, std::span<const double> evidence) {
                 for (std::size_t w = 0; w < weights.size(); ++w) {
                   for (std::size_t v = 0; v < blend.size(); ++v) {
                     blend[v] = fold_scores.row(i)[v] + weights[w] * evidence[v];
                   }
                   record_row(problem, fold[i], blend, blends[w]);
                 }
               });
  }
  for (auto [weight, scores] : std::views::zip(weights, blends)) {
    Assessment assessment = scores.assess(false);
    if (assessment.log_loss >= trial.assessment.log_loss) return;
    trial.settings.evidence_weight = weight;
    trial.scores = std::move(scores);
    trial.assessment = std::move(assessment);
  }
}

void fit_validated(const OneVsRestProblem& problem, Trial trial, bool is_same_problem, Model& model,
                   Executor& executor, const std::function<void()>& release_rows) {
  const OneVsRestSettings settings = trial.settings;
  const bool is_multilabel = problem.y.is_multilabel();
  if (!is_same_problem) trial = {settings, {problem.y.classes.size(), is_multilabel}};
  // Large data can spare the rows that calibrate the model, which saves a second fit.
  std::vector<RowId> held_out;
  if (problem.x.get_row_count() >= 50'000) {
    const auto rows = list_eligible_rows(problem, 4, settings.seed);
    held_out.assign_range(
        rows | std::views::stride(std::max(rows.size() / 2000, is_multilabel ? 50UZ : 100UZ)));
  }
  if (held_out.size() < 200) {
    held_out.clear();
    extend_trial(problem, is_multilabel ? min_threshold_row_count : min_trial_row_count, trial,
                 executor);
  }
  OneVsRestResult result = train_without(problem, held_out, [&](const OneVsRestProblem& rest) {
    return train_one_vs_rest(rest, settings, executor);
  });
  const CompactRows held_out_x = problem.x.take_rows(held_out);
  release_rows();
  SparseWeights coef = take_weights(result, held_out_x.column_count);
  if (!held_out.empty()) {
    score_rows(held_out_x, coef, result, [&](std::size_t i, std::span<const double> scores) {
      record_row(problem, held_out[i], scores, trial.scores);
    });
    trial.assessment = trial.scores.assess(settings.fit_intercept);
  }
  store_weights(std::move(coef), result, trial.assessment.offsets, model);
  model.logit_scale = trial.assessment.scale;
  if (!is_multilabel) return;
  const LabelThreshold threshold = trial.scores.choose_threshold(trial.assessment);
  model.threshold = threshold.probability;
  model.keeps_top_label = threshold.keeps_top_label;
}

void store_result(OneVsRestResult result, std::span<const double> offsets, Model& model) {
  store_weights(take_weights(result, model.features), result, offsets, model);
}

}  // namespace rosenblatt
