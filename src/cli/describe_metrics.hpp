// Metrics as text and as JSON.
#pragma once

#include "cli/terminal.hpp"
#include "rosenblatt/metrics.hpp"

namespace rosenblatt::cli {

/// One number that summarises an evaluation.
struct MetricDescriptor {
  std::string_view name;  ///< in JSON and for --metric
  std::string_view title;
  std::optional<double> (*get_value)(const Metrics&);
  bool is_percentage = true;
  bool is_loss = false;  ///< lower is better

  /// "-" if the value is unset.
  [[nodiscard]] std::string format_value(std::optional<double> value) const;
};

std::span<const MetricDescriptor> list_metrics();
const MetricDescriptor& find_metric(std::string_view name);
/// The metrics that a text report shows for this kind of model.
std::vector<MetricDescriptor> select_metrics(const Metrics& metrics);
/// What a threshold trades: the second class's precision and recall, or the coverage.
std::vector<MetricDescriptor> list_decision_metrics(const Metrics& metrics);

std::string describe_metrics(const Metrics& metrics);
Json metrics_json(const Metrics& metrics);
Json curves_to_json(const Metrics& metrics);

}  // namespace rosenblatt::cli
