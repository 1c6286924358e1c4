#include <gtest/gtest.h>

#include <random>
#include <set>

#include "data/string_column.hpp"
#include "rosenblatt/rosenblatt.hpp"

namespace rosenblatt {
namespace {

/// One noisy numeric column, and a kept column "key" that has each of its values in 5 rows.
Table make_noisy_table(std::size_t row_count, std::size_t class_count) {
  std::mt19937 random(0);
  Table table;
  table.schema.columns = {{"x"}};
  table.rows = row_count;
  table.numbers.columns = 1;
  std::vector<std::string> labels;
  StringColumnBuilder keys;
  for (std::size_t row = 0; row < row_count; ++row) {
    labels.push_back("class " + std::to_string(row % class_count));
    table.numbers.values.push_back(static_cast<double>(row % class_count + random() % 3));
    keys.add_cell(std::to_string(row % (row_count / 5)), table.schema);
  }
  table.labels = encode_labels(labels);
  table.kept_columns.emplace_back("key", std::move(keys.column));
  return table;
}

std::set<int> collect_keys(const Table& table) {
  std::set<int> keys;
  for (std::size_t row = 0; row < table.rows; ++row) {
    keys.insert(std::stoi(std::string(table.kept_columns[0].cells[row])));
  }
  return keys;
}

TEST(Decisions, PredictAppliesTheStoredThreshold) {
  for (const std::size_t class_count : {2, 3}) {
    const Table table = make_noisy_table(300, class_count);
    Recipe recipe{Algorithm::averaged};
    recipe.threshold = ThresholdTarget{.value = 0.7};
    const Model model = fit(table, recipe);
    const Scores all = probabilities(model, decision_function(model, table));
    const auto labels = predict(model, table);
    std::size_t changed_count = 0;
    for (std::size_t row = 0; row < table.rows; ++row) {
      const std::int32_t best = best_class(all.row(row));
      const bool is_rejected = all.row(row)[best] < 0.7;
      const std::string fallback = class_count == 2 ? "class 0" : "";
      EXPECT_EQ(labels[row], is_rejected ? fallback : model.classes.names[best]);
      changed_count += labels[row] != model.classes.names[best] ? 1 : 0;
    }
    EXPECT_GT(changed_count, 0U);
  }
}

TEST(Decisions, EvaluationInBlocksEqualsEvaluationAtOnce) {
  const Table table = make_noisy_table(6000, 200);  // more scores than one block holds
  Recipe recipe{Algorithm::averaged};
  recipe.options.max_iter = 1;
  const Model model = fit(table, recipe);
  Evaluation evaluation(model);
  evaluation.add(decision_function(model, table), table.labels);
  const Metrics expected = evaluation.finish();
  const Metrics actual = evaluate(model, table);
  EXPECT_EQ(actual.confusion, expected.confusion);
  EXPECT_EQ(actual.log_loss, expected.log_loss);
}

TEST(Decisions, SplitsFollowAKeptColumn) {
  const Table table = make_noisy_table(100, 2);
  const auto [training, test] = train_test_split(table, 0.25, 0, {.group = "key"});
  EXPECT_EQ(test.rows, 25U);
  EXPECT_EQ(collect_keys(training).size() + collect_keys(test).size(), 20U);
  EXPECT_EQ(collect_keys(train_test_split(table, 0.1, 0, {.time = "key"}).second),
            (std::set{18, 19}));
  EXPECT_THROW(train_test_split(table, 0.1, 0, {.time = "x"}), OptionError);
}

}  // namespace
}  // namespace rosenblatt
