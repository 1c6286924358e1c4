#include "cli/describe_metrics.hpp"

#include <array>
#include <cmath>
#include <ranges>
#include <utility>

#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

constexpr std::size_t max_matrix_classes = 20;
constexpr std::size_t max_json_matrix_classes = 1000;
constexpr std::size_t max_listed_classes = 100;
constexpr std::size_t excerpt_size = 20;  // of the classes or of the confused pairs

template <auto member>
std::optional<double> get_member(const Metrics& metrics) {
  return metrics.*member;
}

constexpr std::array<MetricDescriptor, 8> metric_descriptors{{
    {"accuracy", "Accuracy", get_member<&Metrics::accuracy>},
    {"balanced_accuracy", "Balanced accuracy", get_member<&Metrics::balanced_accuracy>},
    {"roc_auc", "ROC AUC", get_member<&Metrics::roc_auc>, false},
    {"average_precision", "Average precision", get_member<&Metrics::average_precision>, false},
    {"log_loss", "Log loss", get_member<&Metrics::log_loss>, false, true},
    {"micro_f1", "Micro-F1", get_member<&Metrics::micro_f1>},
    {"macro_f1", "Macro-F1", get_member<&Metrics::macro_f1>},
    {"precision_at_1", "Precision at 1", get_member<&Metrics::precision_at_1>},
}};

std::vector<std::vector<std::uint64_t>> make_confusion_matrix(const Metrics& metrics) {
  std::vector matrix(metrics.classes.size(), std::vector<std::uint64_t>(metrics.classes.size()));
  for (const auto& [cell, count] : metrics.confusion) matrix[cell.first][cell.second] = count;
  return matrix;
}

struct ConfusedPair {
  std::size_t actual;
  std::size_t predicted;
  std::uint64_t count;
};

std::vector<ConfusedPair> find_most_confused(const Metrics& metrics) {
  std::vector<ConfusedPair> pairs;
  for (const auto& [cell, count] : metrics.confusion) {
    if (cell.first != cell.second) pairs.emplace_back(cell.first, cell.second, count);
  }
  std::ranges::stable_sort(pairs, std::greater{}, &ConfusedPair::count);
  pairs.resize(std::min(pairs.size(), excerpt_size));
  return pairs;
}

std::string describe_summary(const Metrics& metrics) {
  TextTable rows{{"Rows", std::to_string(metrics.rows)}};
  auto shown = select_metrics(metrics);
  if (metrics.threshold) shown.append_range(list_decision_metrics(metrics));
  for (const auto [index, metric] : std::views::enumerate(shown)) {
    if (const auto value = metric.get_value(metrics)) {
      rows.push_back({std::string(metric.title), metric.format_value(value)});
    }
    if (index == 0) rows.push_back({"Majority baseline", format_percent(metrics.baseline)});
  }
  if (metrics.is_multilabel) rows.push_back({"Exact match", format_percent(metrics.accuracy)});
  if (metrics.threshold) rows.push_back({"Threshold", format_text("{:.4g}", *metrics.threshold)});
  return format_table(rows);
}

/// Of very many classes, those with the most rows missed.
std::string describe_classes(const Metrics& metrics) {
  std::vector<ClassMetrics> classes = metrics.classes;
  std::string title;
  if (classes.size() > max_listed_classes) {
    std::ranges::stable_sort(classes, std::greater{}, [](const ClassMetrics& entry) {
      return std::round((1 - entry.recall) * static_cast<double>(entry.support));
    });
    title = format_text("The {} of {} classes with the most rows missed; --json has them all:\n",
                        excerpt_size, classes.size());
    classes.resize(excerpt_size);
  }
  TextTable rows{{metrics.is_multilabel ? "Label" : "Class", "Precision", "Recall", "F1", "Rows"}};
  for (const auto& [label, support, precision, recall, f1] : classes) {
    rows.push_back({label, format_percent(precision), format_percent(recall), format_percent(f1),
                    std::to_string(support)});
  }
  return '\n' + title + format_table(rows);
}

std::string describe_confusion(const Metrics& metrics) {
  const auto get_label = [&](std::size_t k) { return metrics.classes[k].label; };
  if (metrics.classes.size() > max_matrix_classes) {
    TextTable rows{{"True", "Predicted", "Rows"}};
    for (const auto& [actual, predicted, count] : find_most_confused(metrics)) {
      rows.push_back({get_label(actual), get_label(predicted), std::to_string(count)});
    }
    return rows.size() > 1 ? "\nMost confused pairs:\n" + format_table(rows) : "";
  }
  TextTable rows{{"True \\ predicted"}};
  for (const auto [k, counts] : std::views::enumerate(make_confusion_matrix(metrics))) {
    rows[0].push_back(get_label(k));
    auto& row = rows.emplace_back(1, get_label(k));
    for (const auto count : counts) row.push_back(std::to_string(count));
  }
  return '\n' + format_table(rows);
}

/// The thresholds that change the coverage, out of a few round ones.
std::string describe_coverage(const Metrics& metrics) {
  TextTable rows{{"Threshold", "Coverage", "Accuracy"}};
  double previous_coverage = 2;
  for (const std::size_t percent : {0, 30, 50, 60, 70, 80, 90, 95, 99}) {
    if (percent >= metrics.coverage_curve.size()) break;
    const auto& [threshold, coverage, accuracy] = metrics.coverage_curve[percent];
    if (std::exchange(previous_coverage, coverage) == coverage) continue;
    rows.push_back({format_number(threshold), format_percent(coverage), format_percent(accuracy)});
  }
  return rows.size() > 1 ? "\nAbstaining below a probability:\n" + format_table(rows) : "";
}

}  // namespace

std::string MetricDescriptor::format_value(std::optional<double> value) const {
  if (!value) return "-";
  return is_percentage ? format_percent(*value) : format_text("{:.4f}", *value);
}

std::span<const MetricDescriptor> list_metrics() { return metric_descriptors; }

const MetricDescriptor& find_metric(std::string_view name) {
  return *std::ranges::find(metric_descriptors, name, &MetricDescriptor::name);
}

std::vector<MetricDescriptor> select_metrics(const Metrics& metrics) {
  constexpr std::array single_label{"accuracy", "balanced_accuracy", "roc_auc", "average_precision",
                                    "log_loss"};
  constexpr std::array multilabel{"precision_at_1", "micro_f1", "macro_f1", "average_precision",
                                  "log_loss"};
  return (metrics.is_multilabel ? multilabel : single_label) | std::views::transform(find_metric) |
         std::ranges::to<std::vector>();
}

std::vector<MetricDescriptor> list_decision_metrics(const Metrics& metrics) {
  if (metrics.is_multilabel) return {};
  if (metrics.is_binary) {
    return {{"precision", "Precision",
             [](const Metrics& all) { return std::optional(all.classes[1].precision); }},
            {"recall", "Recall",
             [](const Metrics& all) { return std::optional(all.classes[1].recall); }}};
  }
  return {{"coverage", "Coverage", get_member<&Metrics::coverage>},
          {"covered_accuracy", "Accuracy on covered rows",
           [](const Metrics& all) { return all.compute_covered_accuracy(); }}};
}

std::string describe_metrics(const Metrics& metrics) {
  std::string text = describe_summary(metrics) + describe_classes(metrics);
  if (!metrics.is_multilabel) text += describe_confusion(metrics);
  if (!metrics.is_binary) text += describe_coverage(metrics);
  return text;
}

Json metrics_json(const Metrics& metrics) {
  Json json{{"rows", metrics.rows}};
  for (const auto& metric : metric_descriptors) {
    json[metric.name] = or_null(metric.get_value(metrics));
  }
  json.update({{"baseline", metrics.baseline},
               {"roc_auc_rows", metrics.roc_auc_rows},
               {"threshold", or_null(metrics.threshold)},
               {"coverage", metrics.coverage},
               {"covered_accuracy", or_null(metrics.compute_covered_accuracy())}});
  Json& classes = json["per_class"];
  for (const auto& [label, support, precision, recall, f1] : metrics.classes) {
    classes.push_back({{"label", label},
                       {"precision", precision},
                       {"recall", recall},
                       {"f1", f1},
                       {"support", support}});
  }
  const bool has_matrix =
      !metrics.is_multilabel && metrics.classes.size() <= max_json_matrix_classes;
  json["confusion"] = has_matrix ? Json(make_confusion_matrix(metrics)) : Json();
  Json& pairs = json["most_confused"] = Json::array();
  for (const auto& [actual, predicted, count] : find_most_confused(metrics)) {
    pairs.push_back({{"label", metrics.classes[actual].label},
                     {"predicted", metrics.classes[predicted].label},
                     {"rows", count}});
  }
  return json;
}

Json curves_to_json(const Metrics& metrics) {
  Json calibration = Json::array();
  for (const auto& [probability, frequency, count] : metrics.calibration) {
    calibration.push_back(
        {{"probability", probability}, {"frequency", frequency}, {"count", count}});
  }
  Json curve = Json::array();
  for (const auto& [threshold, coverage, accuracy] : metrics.coverage_curve) {
    curve.push_back({{"threshold", threshold}, {"coverage", coverage}, {"accuracy", accuracy}});
  }
  return {{"calibration", calibration}, {"coverage_curve", curve}};
}

}  // namespace rosenblatt::cli
