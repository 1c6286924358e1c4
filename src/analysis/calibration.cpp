#include "data/checks.hpp"

#include <utility>
#include "data/split.hpp"
#include "engine/registry.hpp"
#include "rosenblatt/probability.hpp"
#include "training/calibration.hpp"

namespace rosenblatt {

Model fit_calibrated(const Matrix& x, const Labels& y, const Options& options,
                     const TrainArguments& arguments) {
  if (y.is_multilabel() || calibrates_itself(options, y.classes.size())) {
    return fit(x, y, options, arguments);
  }
  const std::size_t rows = row_count(x);
  check_labels(y, rows);
  check_sample_weights(arguments.sample_weights, rows);
  // One factor needs only a few thousand rows, so large data is split just once.
  const std::size_t folds = std::max<std::size_t>(std::min<std::size_t>(rows, 5), rows / 10'000);
  const std::size_t fits = rows < 2 ? 0 : std::clamp<std::size_t>(10'000 / rows, 1, folds);
  Random random(static_cast<std::uint32_t>(options.seed));
  const auto fold_of = assign_stratified_folds(y, folds, random);

  Executor executor(arguments.execution);
  const Execution inner = executor.make_nested_execution(fits + 1);
  Model model;
  std::vector<Scores> scores(fits);
  std::vector<std::vector<RowId>> held_out(fits);
  executor.run(
      fits + 1, (fits + 1) * 8 * (count_matrix_entries(x) + 32 * rows), [&](std::size_t task) {
        if (task == 0) {
          TrainArguments whole = arguments;
          whole.execution = inner;
          model = fit(x, y, options, whole);
          return;
        }
        // Rows of weight 0 are not learned, which avoids a copy of the others.
        std::vector<double> weights(arguments.sample_weights.begin(),
                                    arguments.sample_weights.end());
        weights.resize(rows, 1);
        for (RowId row = 0; row < rows; ++row) {
          if (fold_of[row] == task - 1 && std::exchange(weights[row], 0) > 0) {
            held_out[task - 1].push_back(row);
          }
        }
        const Model partial = fit(x, y, options, {.sample_weights = weights, .execution = inner});
        scores[task - 1] = decision_function(partial, take_rows(x, held_out[task - 1]), inner);
      });

  LabelledScores pooled;
  for (std::size_t fold = 0; fold < fits; ++fold) {
    for (std::size_t i = 0; i < held_out[fold].size(); ++i) {
      pooled.add(scores[fold].row(i), y.codes[held_out[fold][i]], 1);
    }
  }
  model.logit_scale =
      fit_calibration(pooled, CalibrationTerms::scale).get_logit_scale(y.classes.size());
  return model;
}

}  // namespace rosenblatt
