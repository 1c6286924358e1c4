// Demos that vary one parameter at a time.

#include <numeric>

#include "cli/demo/lesson.hpp"
#include "cli/demo/samples.hpp"
#include "data/random.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

/// Each of `results` is a row of the table, and its keys are the headings.
Lesson tabulate(std::string_view introduction, const std::vector<Json>& results,
                std::string_view conclusion, Figures figures = {}) {
  TextTable rows(1);
  for (const auto& item : results[0].items()) {
    std::ranges::replace(rows[0].emplace_back(item.key()), '_', ' ');
  }
  for (const Json& result : results) {
    auto& row = rows.emplace_back();
    for (const Json& value : result) {
      row.push_back(value.is_string()         ? value.get<std::string>()
                    : value.is_boolean()      ? (value == true ? "yes" : "no")
                    : value.is_number_float() ? format_text("{:.4g}", value.get<double>())
                    : value.is_null()         ? "-"
                                              : value.dump());
    }
  }
  return {wrap_text(introduction, 0) + '\n' + format_table(rows) + '\n' + wrap_text(conclusion, 0),
          {{"results", results}},
          std::move(figures)};
}

double compute_cv_accuracy(const Table& table, const Recipe& recipe) {
  return cross_validate(table, {&recipe, 1})[0].mean(&Metrics::accuracy);
}

}  // namespace

Lesson run_gates() {
  std::vector<Json> results;
  for (const auto& [name, outputs] : {std::pair("AND", std::vector{0, 0, 0, 1}),
                                      {"OR", {0, 1, 1, 1}},
                                      {"NAND", {1, 1, 1, 0}},
                                      {"XOR", {0, 1, 1, 0}}}) {
    const Table table = make_2d_table({0, 0, 0, 1, 1, 0, 1, 1}, encode_labels(outputs));
    const Model model = fit(table, {Algorithm::perceptron});
    results.push_back({{"gate", name},
                       {"epochs", model.epochs()},
                       {"t", model.rows_visited + 1},
                       {"updates", model.updates()},
                       {"accuracy", evaluate(model, table).accuracy},
                       {"separable", or_null(separate(table.numbers, table.labels)[0].separable)}});
  }
  return tabulate(
      "Perceptron() learns four logic gates.", results,
      "It stops quietly on all four. Neither its accuracy nor t_, which is just epochs × "
      "rows + 1, tells NAND from XOR. A verdict on separability does.");
}

Lesson run_rate() {
  const Table table = make_blobs(100, 2, 0.6, 0);
  std::vector<Json> results;
  for (const double rate : {0.001, 0.01, 0.1, 1.0, 10.0}) {
    Recipe recipe{Algorithm::classic};
    recipe.options.eta0 = rate;
    const Model from_zero = fit(table, recipe);
    recipe.options.init = Init::random;
    results.push_back({{"rate", rate},
                       {"updates_from_zero", from_zero.updates()},
                       {"first_weight", get_weight_vector(from_zero, 0)[0]},
                       {"updates_from_random", fit(table, recipe).updates()}});
  }
  return tabulate(
      "The textbook loop learns the blobs at five learning rates.", results,
      "From zero weights, a constant rate only rescales them. It matters against a random "
      "start, or if it changes as training goes on (--learning-rate).");
}

Lesson run_spread() {
  std::vector<Json> results;
  Figures figures;
  for (const double spread : {0.3, 0.5, 0.7, 0.9, 1.5}) {
    const Table table = make_blobs(100, 2, spread, 0);
    const Model model = fit(table, {Algorithm::classic});
    const Separation best = separate(table.numbers, table.labels)[0];
    const bool is_separable = best.separable == true;
    results.push_back({{"spread", spread},
                       {"separable", or_null(best.separable)},
                       {"margin", is_separable ? Json(best.margin) : Json()},
                       {"bound", is_separable ? Json(std::llround(best.bound())) : Json()},
                       {"updates", model.updates()},
                       {"accuracy", evaluate(model, table).accuracy}});
    figures = {{"", plot_regions(model, table)}, {"-mistakes", plot_mistakes(model)}};
  }
  return tabulate("The blobs widen, and the textbook loop gets up to 1000 epochs.", results,
                  "The updates grow as the margin shrinks, and never end once it is gone.",
                  figures);
}

Lesson run_curve() {
  const auto [training, test] = train_test_split(make_rings(300), 0.3, 0);
  std::vector<Json> results;
  Figures figures;
  for (const auto& [name, recipe] : {std::pair("straight", Recipe{Algorithm::averaged}),
                                     {"poly", {{}, {.poly = 2}}},
                                     {"kernel", {Algorithm::kernel}}}) {
    const Model model = fit(training, recipe);
    results.push_back({{"boundary", name}, {"test_accuracy", evaluate(model, test).accuracy}});
    figures.emplace_back(format_text("-{}", name), with_title(plot_regions(model, training, &test),
                                                              format_text("Two rings: {}", name)));
  }
  return tabulate("One ring of points lies inside another.", results,
                  "A line cannot part them. With squares and products as features (--poly "
                  "2), a hyperplane is a curve; --algorithm kernel bends by itself.",
                  figures);
}

Lesson run_svm() {
  const Table table = make_blobs(100, 2, 0.6, 0);
  Recipe svm{Algorithm::svm};
  svm.options.c = 1000;
  std::vector<Json> results;
  Figures figures;
  for (const Recipe& recipe : {Recipe{Algorithm::perceptron}, svm}) {
    const Model model = fit(table, recipe);
    const std::string name(to_string(recipe.options.algorithm));
    const auto weights = get_weight_vector(model, 0);
    const double nearest = std::abs(std::ranges::min(decision_function(model, table).values, {},
                                                     [](double score) { return std::abs(score); }));
    results.push_back({{"algorithm", name},
                       {"accuracy", evaluate(model, table).accuracy},
                       {"distance_to_nearest_row", nearest / std::hypot(weights[0], weights[1])}});
    figures.emplace_back("-" + name,
                         with_title(plot_regions(model, table, nullptr, RegionStyle::boundary),
                                    "The boundary and margin of " + name));
  }
  return tabulate("Perceptron() and a linear SVM learn the same blobs.", results,
                  "The perceptron keeps the first line that works. The SVM looks for room "
                  "on both sides.",
                  figures);
}

Lesson run_scaling() {
  const Table sepals = train_test_split(load_iris(2), 0.4, 5).first;
  std::vector<Json> results;
  for (const auto& [name, scale] :
       {std::pair("raw", Scale::none), {"standardised", Scale::standard}}) {
    const Model model = fit(sepals, {Algorithm::classic, {.scale = scale, .positive = "setosa"}});
    results.push_back(
        {{"columns", name},
         {"epochs_for_setosa", model.epochs()},
         {"accuracy_on_three",
          compute_cv_accuracy(load_iris(4), {Algorithm::perceptron, {.scale = scale}})}});
  }
  return tabulate("The iris experiments again, with and without --scale standard.", results,
                  "The rows are no more separable than before, but centring them shortens R and so "
                  "the training.");
}

Lesson run_imbalance() {
  Table table = make_blobs(7600, 2, 1.5, 0);
  auto rows = make_row_indices(table.rows);
  std::erase_if(rows, [&, rare_count = 0](RowId row) mutable {
    return table.labels.codes[row] == 1 && ++rare_count > 200;
  });
  Random(0).shuffle(rows);
  const auto [training, test] = train_test_split(take_rows(table, rows), 0.5, 0);
  std::vector<Json> results;
  Figures figures;
  for (const bool balanced : {false, true}) {
    Recipe recipe{Algorithm::averaged};
    recipe.options.class_weight.balanced = balanced;
    const Model model = fit(training, recipe);
    const Metrics metrics = evaluate(model, test);
    results.push_back({{"class_weights", balanced},
                       {"accuracy", metrics.accuracy},
                       {"recall_of_the_rare", metrics.classes[1].recall},
                       {"balanced_accuracy", metrics.balanced_accuracy}});
    figures.emplace_back(balanced ? "-weighted" : "",
                         with_title(plot_regions(model, training),
                                    balanced ? "With class weights" : "Without class weights"));
  }
  return tabulate("Two blobs overlap, and have 95 and 5 of every 100 rows.", results,
                  "--class-weight balanced finds far more of the rare rows, at some cost in "
                  "accuracy.",
                  figures);
}

Lesson run_alpha() {
  std::vector<Json> results;
  for (const double alpha : {1e-5, 1e-4, 1e-3, 1e-2, 1e-1}) {
    Recipe recipe{Algorithm::perceptron, {.scale = Scale::standard}};
    recipe.options.penalty = Penalty::l2;
    recipe.options.alpha = alpha;
    results.push_back({{"alpha", alpha}, {"accuracy", compute_cv_accuracy(load_iris(4), recipe)}});
  }
  return tabulate("Perceptron(penalty='l2') is cross-validated on standardised iris.", results,
                  "Without a penalty, alpha does nothing. `rosenblatt tune` runs such a search on "
                  "your file.");
}

Lesson run_by_hand() {
  const Table table = load_iris(4);
  std::vector<Json> results;
  for (const FeatureOptions& features : {FeatureOptions{.positive = "setosa"}, {}}) {
    const Model model = fit(table, {Algorithm::perceptron, features});
    const auto predicted = predict(model, table.numbers);
    int argmax_matches = 0;
    int sign_matches = 0;
    for (std::size_t row = 0; row < table.rows; ++row) {
      std::vector<double> scores = model.intercept;
      for (std::size_t v = 0; v < scores.size(); ++v) {
        const auto weights = get_weight_vector(model, v);
        scores[v] +=
            std::inner_product(weights.begin(), weights.end(), &table.numbers.values[4 * row], 0.0);
      }
      argmax_matches += std::ranges::max_element(scores) - scores.begin() == predicted[row] ? 1 : 0;
      sign_matches += (scores[0] > 0 ? 1 : 0) == predicted[row] ? 1 : 0;
    }
    results.push_back(
        {{"classes", model.classes.size()},
         {"rows", table.rows},
         {"largest_score_agrees", argmax_matches},
         {"positive_score_agrees", model.classes.size() == 2 ? Json(sign_matches) : Json()}});
  }
  return tabulate(
      "Predictions on iris are worked out again from coef · x + intercept.", results,
      "With three classes, take the largest score. With two there is only one score, and "
      "the second class wins if it is above 0.");
}

Lesson run_top() {
  const Table table = load_iris(4);
  const Model model = fit(table, {Algorithm::averaged});
  const Table samples = take_rows(table, std::vector<RowId>{0, 50, 70, 133});
  const Scores probability_rows = probabilities(model, decision_function(model, samples));
  std::vector<Json> results;
  for (std::size_t i = 0; i < samples.rows; ++i) {
    const auto top = top_classes(probability_rows.row(i), 2);
    const auto& names = model.classes.names;
    results.push_back({{"true", names[samples.labels.codes[i]]},
                       {"first", names[top[0]]},
                       {"first_probability", probability_rows.row(i)[top[0]]},
                       {"second", names[top[1]]},
                       {"second_probability", probability_rows.row(i)[top[1]]}});
  }
  return tabulate("The default learner ranks the two likeliest species of four irises.", results,
                  "`predict --top N` ranks classes like this, and `inspect --top N` ranks "
                  "the features.",
                  {{"", plot_weights(model, 8, table)}});
}

}  // namespace rosenblatt::cli
