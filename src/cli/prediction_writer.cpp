#include "cli/prediction_writer.hpp"

#include <utility>

#include "analysis/decision_rule.hpp"
#include "cli/csv_writer.hpp"
#include "cli/describe.hpp"
#include "data/unicode.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

Json labels_to_json(const Classes& classes, std::span<const std::int32_t> codes) {
  Json json = Json::array();
  for (const std::int32_t k : codes) json.push_back(label_to_json(classes, k));
  return json;
}

}  // namespace

PredictionWriter::PredictionWriter(const Arguments& arguments, const Model& model)
    : arguments_(arguments),
      model_(model),
      is_csv_(!arguments.json && !arguments.read.keep_columns.empty()),
      has_values_(arguments.scores || arguments.probabilities),
      top_count_(std::min(arguments.top.value_or(0), model.classes.size())) {
  for (const auto& name : model.classes.names) label_cells_.push_back(format_cell(name));
}

std::string PredictionWriter::format_batch(
    const Table& table, const std::function<RowPrediction(std::size_t)>& get_prediction) {
  if (is_csv_ && column_count_ == 0) write_header(table);
  auto skipped_line = table.skipped.begin();
  for (std::size_t row = 0;; ++row) {
    for (; skipped_line != table.skipped.end() && *skipped_line == row; ++skipped_line) {
      text_ += arguments_.json ? "null" : std::string(is_csv_ ? column_count_ - 1 : 0, ',');
      text_ += '\n';
    }
    if (row == table.rows) return std::exchange(text_, {});
    if (arguments_.json) {
      write_json(table, row, get_prediction(row));
    } else {
      write_fields(table, row, get_prediction(row));
    }
    text_ += '\n';
  }
}

std::string PredictionWriter::format_cell(std::string_view text) const {
  return is_csv_ ? format_csv_cell(text) : escape_unprintable(text);
}

void PredictionWriter::write_header(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.kept_columns.size());
  for (const KeptColumn& column : table.kept_columns) names.push_back(column.name);
  const auto add_column = [&](std::string name) {
    while (std::ranges::contains(table.kept_columns, name, &KeptColumn::name)) name += '_';
    names.push_back(std::move(name));
  };
  const std::string_view quantity = arguments_.scores ? "score" : "probability";
  for (std::size_t rank = 1; rank <= top_count_; ++rank) {
    add_column(format_text("prediction_{}", rank));
    if (has_values_) add_column(format_text("{}_{}", quantity, rank));
  }
  if (top_count_ == 0) {
    add_column("prediction");
    if (arguments_.scores && is_binary(model_)) {
      add_column("score");
    } else if (has_values_) {
      for (const auto& name : model_.classes.names) {
        add_column(format_text("{}_{}", quantity, name));
      }
    }
  }
  for (const auto& name : names) text_ += format_cell(name) + ',';
  text_.back() = '\n';
  column_count_ = names.size();
}

void PredictionWriter::write_fields(const Table& table, std::size_t row,
                                    const RowPrediction& prediction) {
  const auto& [labels, top, values] = prediction;
  const char delimiter = is_csv_ ? ',' : '\t';
  std::size_t field_count = 0;
  const auto add_field = [&](std::string_view field) {
    if (field_count++ > 0) text_ += delimiter;
    text_ += field;
  };
  for (const KeptColumn& column : table.kept_columns) add_field(format_cell(column.cells[row]));
  if (top_count_ > 0) {
    for (std::size_t i = 0; i < top.size(); ++i) {
      add_field(label_cells_[top[i]]);
      if (has_values_) add_field(format_number(values[i]));
    }
    while (field_count < column_count_) add_field("");
    return;
  }
  if (labels.size() == 1) {
    add_field(label_cells_[labels[0]]);
  } else {
    add_field(format_cell(join_labels(model_.classes, labels, table.schema.label_separator)));
  }
  for (const double value : values) add_field(format_number(value));
}

void PredictionWriter::write_json(const Table& table, std::size_t row,
                                  const RowPrediction& prediction) {
  const auto& [labels, top, values] = prediction;
  Json json;
  for (const auto& [name, cells] : table.kept_columns) json["columns"][name] = cells[row];
  if (model_.is_multilabel()) {
    json["labels"] = labels_to_json(model_.classes, labels);
  } else {
    json["label"] = labels.empty() ? Json() : label_to_json(model_.classes, labels[0]);
  }
  if (top_count_ > 0) json["top"] = labels_to_json(model_.classes, top);
  if (has_values_) {
    json[arguments_.scores ? "scores" : "probabilities"] = std::vector(std::from_range, values);
  }
  text_ += json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace rosenblatt::cli
