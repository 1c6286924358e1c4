#include "features/bin_names.hpp"

#include <array>
#include <chrono>
#include <cmath>

#include "features/pipeline.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

std::string format_categories(const BinnedColumn& column, const Pipeline& pipeline,
                              const BinSet& bins) {
  const std::string name = format_source_name(column, pipeline);
  const Vocabulary& vocabulary = pipeline.vocabulary;
  const bool is_negated = bins[0];
  std::string text;
  for (std::size_t bin = 1; bin < column.get_bin_count(); ++bin) {
    if (bins[bin] == is_negated) continue;
    const auto entry = vocabulary.entries.find(column.keys[bin - 1]);
    std::string value =
        entry == vocabulary.entries.end() ? "(rare)" : vocabulary.get_name(entry->second.index);
    if (value.starts_with(name + '=')) value.erase(0, name.size() + 1);
    text += format_text("{}{} {} {}", text.empty() ? "" : " and ", name, is_negated ? "!=" : "=",
                        value);
  }
  return text;
}

std::string format_range(const BinnedColumn& column, const Pipeline& pipeline, const BinSet& bins) {
  const std::string name = format_source_name(column, pipeline);
  const std::size_t last_bin = column.get_bin_count() - 1;
  std::size_t low = 1;
  while (low <= last_bin && !bins[low]) ++low;
  if (low > last_bin) return name + " is missing";
  std::size_t high = low;
  while (high < last_bin && bins[high + 1]) ++high;

  const bool is_whole_column =
      column.kind == BinnedColumn::Kind::number && !pipeline.has_sparse_inputs();
  const auto format_edge = [&](std::size_t index) {
    return format_value(column.edges[index],
                        is_whole_column ? pipeline.schema.columns[column.column] : Field{});
  };
  const bool has_missing = column.missing_bin == 0;
  if (low == 1 && high == last_bin) return has_missing && !bins[0] ? name + " is not missing" : "";
  const std::string range = low == 1 ? format_text("{} <= {}", name, format_edge(high - 1))
                            : high == last_bin ? format_text("{} > {}", name, format_edge(low - 2))
                                               : format_text("{} < {} <= {}", format_edge(low - 2),
                                                             name, format_edge(high - 1));
  return has_missing && bins[0] ? format_text("({} or missing)", range) : range;
}

}  // namespace

std::string format_source_name(const BinnedColumn& column, const Pipeline& pipeline) {
  if (pipeline.has_sparse_inputs()) {
    return "feature " + pipeline.get_input_name(static_cast<std::int64_t>(column.column));
  }
  constexpr std::array suffixes{"", "", " (hour)", " (weekday)", " (month)"};
  return pipeline.schema.columns[column.column].name + suffixes.at(std::to_underlying(column.kind));
}

std::string format_condition(const BinnedColumn& column, const Pipeline& pipeline,
                             const BinSet& bins) {
  return column.is_ordered() ? format_range(column, pipeline, bins)
                             : format_categories(column, pipeline, bins);
}

std::string format_value(double value, const Field& field) {
  if (!field.date_format || !(std::abs(value) < 1e7)) return format_text("{:.10g}", value);
  const auto time = std::chrono::sys_seconds(std::chrono::seconds(std::llround(value * 86'400)));
  if (field.date_format->empty()) return format_text("{:%T}", time);
  return value == std::floor(value) ? format_text("{:%F}", time) : format_text("{:%F %T}", time);
}

}  // namespace rosenblatt
