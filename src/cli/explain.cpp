#include <ranges>

#include "analysis/decision_rule.hpp"
#include "cli/arguments.hpp"
#include "cli/batches.hpp"
#include "cli/describe.hpp"
#include "data/unicode.hpp"
#include "rosenblatt/rosenblatt.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

std::string format_json(const Model& model, const Table& table, std::size_t row,
                        const Explanation& explanation) {
  Json json;
  for (const auto& [name, cells] : table.kept_columns) json["columns"][name] = cells[row];
  json["label"] = label_to_json(model.classes, explanation.label);
  json["score"] = explanation.score;
  json["bias"] = explanation.bias;
  Json& contributions = json["contributions"] = Json::array();
  for (const auto& [feature, value, cell] : explanation.contributions) {
    contributions.push_back({{"feature", feature}, {"value", value}});
    if (!cell.empty()) contributions.back()["cell"] = cell;
  }
  json["rest"] = explanation.rest;
  return json.dump() + '\n';
}

std::string format_row(const Model& model, const Table& table, std::size_t row, std::size_t number,
                       const Explanation& explanation) {
  std::string heading = format_text("Row {}", number);
  for (const auto& [name, cells] : table.kept_columns) {
    heading += format_text(", {} {}", name, cells[row]);
  }
  heading +=
      format_text(": {}, with the score {:+.3f}{}", model.classes.names.at(explanation.label),
                  explanation.score, is_binary(model) ? " for " + model.classes.names[1] : "");
  std::string text = escape_unprintable(heading) + '\n';
  const auto add_line = [&](double value, const std::string& name) {
    text += format_text("  {:+8.3f}  {}\n", value, escape_unprintable(name));
  };
  for (const auto& [feature, value, cell] : explanation.contributions) {
    add_line(value, cell.empty() ? feature : format_text("{} = {}", feature, cell));
  }
  if (explanation.rest != 0) add_line(explanation.rest, "(the rest)");
  add_line(explanation.bias, "(bias)");
  return text;
}

}  // namespace

int explain(const Arguments& arguments) {
  const Model model = load(arguments.model);
  Explainer explainer(model,
                      {arguments.top.value_or(5), arguments.rules, arguments.read.execution});
  std::size_t number = 0;
  read_model_batches(arguments, model, false, [&](const Table& table) {
    const auto explanations =
        table.rows > 0 ? explainer.explain(table) : std::vector<Explanation>();
    std::string text;
    auto skipped_line = table.skipped.begin();
    for (std::size_t row = 0;; ++row) {
      for (; skipped_line != table.skipped.end() && *skipped_line == row; ++skipped_line) {
        ++number;
        if (arguments.json) text += "null\n";
      }
      if (row == table.rows) break;
      ++number;
      text += arguments.json ? format_json(model, table, row, explanations[row])
                             : format_row(model, table, row, number, explanations[row]);
    }
    print(text);
  });
  return 0;
}

}  // namespace rosenblatt::cli
