#include "cli/describe.hpp"

#include "data/cell.hpp"
#include "data/label_matching.hpp"
#include "data/unicode.hpp"
#include "features/transforms/one_hot_encoder.hpp"
#include "rosenblatt/model_file.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

std::string_view describe_stop_reason(const Model& model) {
  switch (model.stop_reason()) {
    case StopReason::clean_pass:
      return "a whole pass had no mistakes";
    case StopReason::loss_plateau:
      return "the loss stopped falling";
    case StopReason::validation_plateau:
      return "the validation accuracy stopped rising";
    case StopReason::line_search_failed:
      return "the solver could not lower the loss, though it had not converged";
    case StopReason::max_iter:
      return model.options.max_iter ? "it reached the limit on epochs"
                                    : "that many epochs suit this much data";
    default:
      return "the stream ended";
  }
}

std::string describe_selection(const Selection& selection) {
  std::string text = wrap_text("Selected: " + selection.summary, 2);
  if (selection.candidates.empty()) return text;
  TextTable rows{{format_text("Candidate, on {}", format_count(selection.validation_rows, "row")),
                  "Accuracy", "Log loss", "Share"}};
  for (const auto& [features, accuracy, log_loss, share] : selection.candidates) {
    rows.push_back({features, format_percent(accuracy),
                    log_loss ? format_text("{:.4f}", *log_loss) : "-",
                    share > 0 ? format_percent(share, 0) : "-"});
  }
  return text + format_table(rows);
}

Json selection_to_json(const Selection& selection) {
  Json candidates = Json::array();
  for (const auto& [features, accuracy, log_loss, share] : selection.candidates) {
    candidates.push_back({{"features", features},
                          {"accuracy", accuracy},
                          {"log_loss", or_null(log_loss)},
                          {"share", share}});
  }
  return {{"summary", selection.summary},
          {"validation_rows", selection.validation_rows},
          {"candidates", candidates}};
}

std::string describe_threshold(const Model& model) {
  std::string rule = "a row whose likeliest class is below this probability gets no label";
  if (model.is_multilabel()) {
    rule = format_text("a row gets each label that reaches this probability{}",
                       model.keeps_top_label ? ", and always its likeliest" : "");
  } else if (model.classes.size() == 2) {
    rule = format_text("a row is {} from this probability on", quote(model.classes.names[1]));
  }
  return format_text("Threshold: {:.4g}; {}\n", *model.threshold, rule);
}

std::string describe_compression(const Model& model) {
  const auto& [before, after, kept_fraction] = *model.compression;
  return format_text(
      "Compressed: {} bytes, with {} of the weights; held-out {} went from {} to {} ({:+.2f} "
      "points)\n",
      serialize(model).size(), format_percent(kept_fraction, 1),
      model.is_multilabel() ? "precision at 1" : "accuracy", format_percent(before),
      format_percent(after), 100 * (after - before));
}

Json compression_to_json(const Model& model) {
  const auto& [before, after, kept_fraction] = *model.compression;
  return {{"bytes", serialize(model).size()},
          {"accuracy_before", before},
          {"accuracy_after", after},
          {"kept_fraction", kept_fraction}};
}

}  // namespace

void report_table(const Table& table) {
  const Schema& schema = table.schema;
  if (schema.columns.empty()) {
    note(format_text("Format: LIBSVM, with indices from {}", schema.index_base));
  }
  using enum ColumnKind;
  for (const auto& [kind, title] : {std::pair(label, "Label"),
                                    {numeric, "Numeric"},
                                    {categorical, "Categorical"},
                                    {text, "Text"},
                                    {identifier, "Left out as identifiers"},
                                    {ignored, "Ignored"}}) {
    std::vector<std::string> names;
    for (const Field& column : schema.columns) {
      if (column.kind == kind) names.push_back(column.name);
    }
    if (!names.empty()) note(format_text("{}: {}", title, format_list(names)));
  }
  for (const auto& text : table.notes) note("Note: " + text);
  if (!schema.training) {
    for (const auto& text : analyze_spellings(table).notes) note("Note: " + text);
  }
  const auto& names = table.labels.classes.names;
  const auto is_string = [](const std::string& name) { return !is_number(name); };
  if (names.size() > 2 && std::ranges::count_if(names, is_string) == 1) {
    note(format_text("Warning: the labels are numbers but for {}, which is learned as a class",
                     quote(*std::ranges::find_if(names, is_string))));
  }
  if (const auto pair = find_normalization_collision(table.labels.classes)) {
    note(format_text(
        "Warning: the labels {} and {} differ only in spelling, but are learned as two classes",
        quote(pair->first), quote(pair->second)));
  }
}

void report_skipped_lines(std::uint64_t lines) {
  if (lines > 0) note("Skipped " + format_count(lines, "bad line"));
}

Table read_training_table(const std::string& path, ReadOptions options, const Model* model) {
  Progress progress;
  options.on_progress = progress.make_byte_callback();
  Table table = model != nullptr ? read_table(path, *model, options) : read_table(path, options);
  progress.clear();
  report_table(table);
  report_skipped_lines(table.skipped.size());
  return table;
}

Json label_to_json(const Classes& classes, std::size_t k) {
  const auto number = classes.numeric ? parse_integer(classes.names.at(k)) : std::nullopt;
  return number ? Json(*number) : Json(classes.names.at(k));
}

Json classes_to_json(const Classes& classes) {
  Json json = Json::array();
  for (std::size_t k = 0; k < classes.size(); ++k) json.push_back(label_to_json(classes, k));
  return json;
}

Json columns_to_json(const Schema& schema) {
  Json json = Json::array();
  for (const Field& column : schema.columns) {
    json.push_back({{"name", column.name}, {"kind", to_string(column.kind)}});
  }
  return json;
}

std::string describe_training(const Model& model) {
  const bool streamed = model.stop_reason() == StopReason::single_pass;
  std::string text =
      format_text("Algorithm: {}, on {}\n{}: {}\n", to_string(model.options.algorithm),
                  format_count(model.features, "feature"),
                  model.is_multilabel() ? "Labels, any number a row" : "Classes",
                  escape_unprintable(format_list(model.classes.names)));
  if (model.selection) text += describe_selection(*model.selection);
  if (streamed) {
    text += format_text("Streamed: {}, {}\n", format_count(model.rows_visited, "row"),
                        format_count(model.updates(), "update"));
  } else if (model.epochs() > 0) {
    text +=
        format_text("Trained: {}, {}; stopped because {}\n", format_count(model.epochs(), "epoch"),
                    format_count(model.updates(), "update"), describe_stop_reason(model));
  }
  if (const auto accuracy = model.progressive_accuracy()) {
    text += format_text("Progressive accuracy: {}, each row scored before it was learned\n",
                        format_percent(*accuracy));
  }
  if (model.threshold) text += describe_threshold(model);
  if (model.compression) text += describe_compression(model);
  return text;
}

Json training_json(const Model& model) {
  return {{"algorithm", to_string(model.options.algorithm)},
          {"classes", classes_to_json(model.classes)},
          {"epochs", model.epochs()},
          {"updates", model.updates()},
          {"stop_reason", to_string(model.stop_reason())},
          {"progressive_accuracy", or_null(model.progressive_accuracy())},
          {"multilabel", model.is_multilabel()},
          {"selection", model.selection ? selection_to_json(*model.selection) : Json()},
          {"threshold", or_null(model.threshold)},
          {"compression", model.compression ? compression_to_json(model) : Json()}};
}

}  // namespace rosenblatt::cli
