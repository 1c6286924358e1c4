// Demos of a single fit, whose results equal those of NumPy and scikit-learn.

#include <cmath>

#include "cli/demo/lesson.hpp"
#include "cli/demo/samples.hpp"
#include "cli/describe.hpp"
#include "data/random.hpp"
#include "runtime/format.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt::cli {
namespace {

Lesson describe_fit(std::string_view introduction, const Model& model, const Table& training,
                    const Table* test, Figures figures) {
  Lesson lesson{"", training_json(model), std::move(figures)};
  TextTable rows{{""}};
  for (const auto& name : feature_names(model)) rows.push_back({"Weight of " + name});
  rows.push_back({"Bias"});
  const bool binary = model.intercept.size() == 1;
  for (std::size_t v = 0; v < model.intercept.size(); ++v) {
    auto weights = get_weight_vector(model, v);
    lesson.json["coef"].push_back(weights);
    weights.push_back(model.intercept[v]);
    rows[0].push_back(model.classes.names[binary ? 1 : v]);
    for (auto j = 0UZ; j < weights.size(); ++j) rows[j + 1].push_back(format_number(weights[j]));
  }
  lesson.json["intercept"] = model.intercept;

  const auto add_accuracy = [&](const Table& table, const std::string& key, const char* title) {
    const auto correct =
        std::llround(evaluate(model, table).accuracy * static_cast<double>(table.rows));
    lesson.json.update({{key + "rows", table.rows}, {key + "correct", correct}});
    rows.push_back({title, format_text("{}/{}", correct, table.rows)});
  };
  add_accuracy(training, "", "Training rows right");
  if (test != nullptr) add_accuracy(*test, "test_", "Test rows right");
  lesson.text = wrap_text(introduction, 0) + '\n' + describe_training(model) + format_table(rows);
  return lesson;
}

Lesson fit_standardized(std::string_view introduction, std::size_t row_count) {
  Table table = take_rows(load_iris(4), make_row_indices(row_count));
  table.labels.classes.names.resize(row_count / 50);
  const auto [training, test] = train_test_split(table, 0.3, 42);
  Recipe recipe{Algorithm::perceptron, {.scale = Scale::standard}};
  recipe.options.seed = 42;
  const Model model = fit(training, recipe);
  return describe_fit(introduction, model, training, &test,
                      {{"", plot_regions(model, training, &test)},
                       {"-confusion", plot_confusion(evaluate(model, test))}});
}

}  // namespace

Lesson run_iris() {
  const auto [training, test] = train_test_split(load_iris(2), 0.4, 5);
  const Recipe recipe{Algorithm::classic, {.positive = "setosa"}};
  const Model model = fit(training, recipe);
  Lesson lesson = describe_fit(
      "The textbook loop learns setosa against the other irises, from sepal length and width. It "
      "starts from zero, updates on each mistake, and stops after a pass that has none.",
      model, training, &test,
      {{"", with_title(plot_regions(model, training), "Setosa: the training rows")},
       {"-test", with_title(plot_regions(model, training, &test), "Setosa: with the test rows")},
       {"-mistakes", plot_mistakes(model)}});
  const Separation best =
      separate(training.numbers, get_training_labels(training, recipe.features))[0];
  lesson.json.update({{"radius", best.radius}, {"margin", best.margin}, {"bound", best.bound()}});
  const std::string conclusion = format_text(
      "It is slow because the best margin is thin: R = {:.5g} and γ = {:.5g} allow up to "
      "(R/γ)² = {:.0f} updates.",
      best.radius, best.margin, best.bound());
  lesson.text += '\n' + wrap_text(conclusion, 0);
  return lesson;
}

Lesson run_blobs() {
  const auto [training, test] = train_test_split(make_blobs(100, 2, 0.6, 0), 0.3, 5);
  const Model model = fit(training, {Algorithm::perceptron});
  return describe_fit(
      "scikit-learn's Perceptron() learns two blobs of points. It shuffles the rows, and stops "
      "when the loss has not fallen for five epochs.",
      model, training, &test, {{"", plot_regions(model, training, &test, RegionStyle::boundary)}});
}

Lesson run_unscaled() {
  const Table table = load_iris(4);
  const Model model = fit(table, {Algorithm::perceptron});
  return describe_fit(
      "Perceptron() learns each of three irises against the rest, from all four measurements as "
      "they are. It stops without a warning, though half the rows are wrong.",
      model, table, nullptr, {{"", plot_mistakes(model)}});
}

Lesson run_scaled() {
  return fit_standardized(
      "Perceptron(random_state=42) learns the first two irises, standardised on the training rows.",
      100);
}

Lesson run_three_classes() {
  return fit_standardized(
      "Perceptron(random_state=42) learns all three irises, standardised on the training rows.",
      150);
}

}  // namespace rosenblatt::cli
