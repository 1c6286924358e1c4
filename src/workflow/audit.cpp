#include "rosenblatt/audit.hpp"

#include <ranges>

#include "rosenblatt/probability.hpp"
#include "workflow/folds.hpp"
#include "workflow/prepare.hpp"
#include "workflow/score_blocks.hpp"

namespace rosenblatt {
namespace {

struct LabelAssessment {
  RowId row = 0;
  double probability = 1;  ///< of the given label; for a list, of its least probable decision
  std::vector<std::int32_t> suggested_codes{};
};

LabelAssessment assess_label(std::span<const double> probabilities, std::int32_t label) {
  auto others = std::views::iota(0, static_cast<std::int32_t>(probabilities.size())) |
                std::views::filter([&](std::int32_t k) { return k != label; });
  return {.probability = probabilities[label],
          .suggested_codes = {
              std::ranges::max(others, {}, [&](std::int32_t k) { return probabilities[k]; })}};
}

/// Suggests reversing each decision, to give a label or not, that is improbable, and the least
/// probable one in any case.
LabelAssessment assess_label_list(std::span<const double> probabilities,
                                  std::span<const std::int32_t> labels) {
  const auto is_given = [&](std::int32_t k) { return std::ranges::binary_search(labels, k); };
  const auto get_probability = [&](std::int32_t k) {
    return is_given(k) ? probabilities[k] : 1 - probabilities[k];
  };
  const auto codes = std::views::iota(0, static_cast<std::int32_t>(probabilities.size()));
  const std::int32_t least_probable = std::ranges::min(codes, {}, get_probability);
  LabelAssessment assessment{.probability = get_probability(least_probable)};
  for (const std::int32_t k : codes) {
    const bool is_reversed = k == least_probable || get_probability(k) < 0.5;
    if (is_given(k) != is_reversed) assessment.suggested_codes.push_back(k);
  }
  return assessment;
}

std::vector<LabelAssessment> assess_fold(const TrainedFold& fold, const Labels& labels) {
  std::vector<LabelAssessment> assessments;
  const auto assess_block = [&](const Table&, const Scores& scores, std::size_t first_row) {
    const Scores all = probabilities(fold.model, scores);
    for (std::size_t i = 0; i < all.rows(); ++i) {
      const RowId row = fold.test_rows[first_row + i];
      assessments.push_back(labels.is_multilabel()
                                ? assess_label_list(all.row(i), labels.get_row(row))
                                : assess_label(all.row(i), labels.codes[row]));
      assessments.back().row = row;
    }
  };
  score_blocks(fold.model, fold.test, fold.execution, assess_block);
  return assessments;
}

std::vector<std::string> get_names(const Classes& classes, std::span<const std::int32_t> codes) {
  return {std::from_range,
          codes | std::views::transform([&](std::int32_t k) { return classes.names[k]; })};
}

}  // namespace

std::vector<SuspectRow> audit(const Table& table, std::size_t count, const Recipe& recipe,
                              const Folds& folds) {
  Recipe calibrated = recipe;
  calibrated.probabilities = true;
  calibrated.threshold.reset();
  calibrated.max_model_size.reset();
  const FoldTrainer trainer(table, {&calibrated, 1}, folds);
  // Every fold's model has these classes, including any that its rows lack.
  const Labels labels = build_validated_labels(table, recipe.features);
  std::vector<std::vector<LabelAssessment>> parts(folds.count);
  trainer.train_folds(
      folds.count, [&](const TrainedFold& fold) { parts[fold.index] = assess_fold(fold, labels); });

  std::vector assessments(std::from_range, parts | std::views::join | std::views::as_rvalue);
  std::ranges::sort(assessments, {}, [](const LabelAssessment& assessment) {
    return std::pair(assessment.probability, assessment.row);
  });
  assessments.resize(std::min(count, assessments.size()));
  std::vector<SuspectRow> suspects;
  suspects.reserve(assessments.size());
  for (const auto& [row, probability, suggested_codes] : assessments) {
    suspects.emplace_back(row, get_names(labels.classes, labels.get_row(row)),
                          get_names(labels.classes, suggested_codes), 1 - probability);
  }
  return suspects;
}

}  // namespace rosenblatt
