// The probe and compare commands.
#include "cli/arguments.hpp"
#include "cli/describe.hpp"
#include "cli/option_text.hpp"
#include "cli/output.hpp"
#include "cli/splitting.hpp"
#include "io/replace_file.hpp"
#include "rosenblatt/rosenblatt.hpp"

namespace rosenblatt::cli {
namespace {

Json to_row_numbers(std::vector<std::uint32_t> rows) {
  for (std::uint32_t& row : rows) ++row;
  return rows;
}

Json separation_to_json(const Separation& found, const Classes& classes) {
  Json json{{"class", label_to_json(classes, find_classes(classes, {&found.label, 1})[0])},
            {"separable", or_null(found.separable)}};
  if (found.separable == true) {
    json.update({{"radius", found.radius},
                 {"margin", found.margin},
                 {"margin_is_best", found.margin_is_best},
                 {"bound", found.bound()},
                 {"updates", found.updates},
                 {"epochs", found.epochs},
                 {"converged", found.converged},
                 {"intercept", found.intercept},
                 {"coef", found.coef}});
  } else if (found.separable == false) {
    json.update({{"rows", to_row_numbers(found.rows)}, {"weights", found.weights}});
  }
  return json;
}

Json probe_to_json(const Probe& found) {
  Json json{{"separable", or_null(found.separable())},
            {"rows", found.rows},
            {"features", found.features},
            {"sampled_rows", found.sampled_rows},
            {"classes", classes_to_json(found.classes)}};
  for (const Separation& separation : found.separations) {
    json["separations"].push_back(separation_to_json(separation, found.classes));
  }
  for (const Finding& finding : found.findings) {
    json["findings"].push_back({{"kind", finding.kind},
                                {"matters", finding.matters},
                                {"text", finding.text},
                                {"option", finding.option},
                                {"numbers", finding.numbers},
                                {"rows", to_row_numbers(finding.rows)}});
  }
  return json;
}

}  // namespace

int probe(const Arguments& arguments) {
  check_output(arguments.output, {arguments.data});
  const Recipe recipe = make_recipe(arguments.settings);
  const Table table = read_training_table(arguments.data, arguments.read);
  Progress progress;
  ProbeOptions options{recipe.features, static_cast<std::uint32_t>(recipe.options.seed),
                       arguments.time_budget, true, arguments.read.execution};
  options.execution.heartbeat = [&] { progress.show(0, 0, "Probing"); };
  Probe found = rosenblatt::probe(table, options);
  for (Finding& finding : found.findings) finding.option = format_flag(finding.option);
  progress.clear();
  if (arguments.json) {
    print_json(probe_to_json(found));
  } else {
    print(to_text(found));
  }
  if (!arguments.output.empty()) {
    const auto title = "A probe of " + std::filesystem::path(arguments.data).filename().string();
    replace_file(arguments.output,
                 render_html_page(found, table, arguments.data == "-" ? "A probe" : title));
  }
  return 0;
}

int compare(const Arguments& arguments) {
  const Recipe recipe = make_recipe(arguments.settings);
  std::vector<Algorithm> algorithms;
  std::ranges::transform(arguments.algorithms, std::back_inserter(algorithms), parse_algorithm);
  const Table table = read_table_to_split(arguments);
  Progress progress;
  Comparison found = rosenblatt::compare(table, algorithms, recipe.features,
                                         make_folds(arguments, table, recipe, progress));
  for (AlgorithmResult& result : found.results) result.options = format_flag(result.options);
  progress.clear();
  if (!arguments.json) {
    print(to_text(found));
    return 0;
  }
  Json json{{"rows", table.rows}, {"pick", found.pick}, {"advice", found.advice}};
  for (const auto& [algorithm, options, accuracy, accuracy_std, seconds] : found.results) {
    json["results"].push_back({{"algorithm", algorithm},
                               {"options", options},
                               {"accuracy", accuracy},
                               {"accuracy_std", accuracy_std},
                               {"seconds", seconds}});
  }
  print_json(json);
  return 0;
}

}  // namespace rosenblatt::cli
