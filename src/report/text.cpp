#include "report/text.hpp"

#include <algorithm>
#include <ranges>

#include "data/string_format.hpp"
#include "data/unicode.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {

std::string format_table(const TextTable& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (auto [width, cell] : std::views::zip(widths, row)) {
      width = std::max(width, measure_display_width(escape_unprintable(cell)));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      const std::string cell = escape_unprintable(row[c]);
      const std::string padding(widths[c] - measure_display_width(cell), ' ');
      text += "  " + (c == 0 ? cell + padding : padding + cell);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string wrap_text(std::string_view text, std::size_t indent) {
  constexpr std::size_t line_width = 90;
  const std::string sanitized = escape_unprintable(text);
  std::string lines;
  std::size_t column = 0;
  for (std::size_t first = 0, end = 0; first < sanitized.size(); first = end + 1) {
    end = std::min(sanitized.find(' ', first), sanitized.size());
    const auto word = std::string_view(sanitized).substr(first, end - first);
    if (column + measure_display_width(word) >= line_width) {
      lines += '\n' + std::string(column = indent, ' ');
    } else if (first > 0) {
      lines += ' ';
    }
    lines += word;
    column += measure_display_width(word) + 1;
  }
  return lines + '\n';
}

std::string describe_separability(const Probe& probe) {
  const std::string size = format_text("{}, {} and {}", format_count(probe.rows, "row"),
                                       format_count(probe.features, "feature"),
                                       format_count(probe.classes.size(), "class", "classes"));
  if (!probe.separable()) return format_text("Undecided: {}.", size);
  if (*probe.separable()) return format_text("Linearly separable: {}.", size);
  const auto count = std::ranges::count(probe.separations, true, &Separation::separable);
  if (count == 0) return format_text("Not linearly separable: {}.", size);
  return format_text("Not linearly separable: {}, of which {} can be set apart from the rest.",
                     size, count);
}

std::string describe_separation(const Separation& separation, const Probe& probe) {
  const std::string sides =
      format_text("{} against {}", quote(separation.label),
                  probe.classes.size() == 2 ? quote(probe.classes.names[0]) : "the rest");
  if (!separation.separable) {
    return format_text(
        "{}: neither proof was found within the time budget of {} s, or within double precision.",
        sides, format_number(probe.options.time_budget));
  }
  if (!*separation.separable) {
    const std::string rows = format_list(separation.rows, probe.options.for_command ? 1 : 0);
    return sides + ": inseparable. " +
           (separation.rows.size() == 2
                ? "Rows " + rows + " have the same features."
                : "The convex hulls of the two sides meet among rows " + rows + ".");
  }
  return format_text(
      "{}: separable, by a hyperplane that gets every row right. R = {:.5g} and the best margin γ "
      "{} {:.5g}, so the textbook loop needs at most (R/γ)² = {:.{}g} updates. It made {} in {}{}.",
      sides, separation.radius, separation.margin_is_best ? "=" : "≥", separation.margin,
      separation.bound(), separation.bound() < 1e5 ? 5 : 3, separation.updates,
      format_count(separation.epochs, "epoch"),
      separation.converged ? "" : ", and had not finished");
}

std::string describe_method(const Probe& probe) {
  if (probe.sampled_rows == 0) return "There are too few rows to cross-validate.";
  const bool is_sampled = probe.sampled_rows < probe.rows;
  return format_text("Accuracies are from five-fold cross-validation{}.",
                     is_sampled ? format_text(" on a sample of {} rows", probe.sampled_rows) : "");
}

const std::string& get_suggested_option(const Finding& finding, const Probe& probe) {
  return probe.options.for_command ? finding.option : finding.python;
}

std::string to_text(const Probe& probe) {
  std::string text = wrap_text(describe_separability(probe), 0);
  for (const Separation& separation : probe.separations) {
    text += wrap_text("- " + describe_separation(separation, probe), 2);
  }
  for (const bool matters : {true, false}) {
    if (std::ranges::count(probe.findings, matters, &Finding::matters) == 0) continue;
    text += matters ? "\nWorth acting on:\n" : "\nAlso checked:\n";
    for (const Finding& finding : probe.findings) {
      if (finding.matters != matters) continue;
      text += wrap_text("- " + finding.text, 2);
      const std::string& option = get_suggested_option(finding, probe);
      if (!option.empty()) text += "  Try: " + option + '\n';
    }
  }
  return text + '\n' + describe_method(probe) + '\n';
}

std::string to_text(const Comparison& comparison) {
  TextTable rows{{"Algorithm", "Accuracy", "Spread", "Seconds"}};
  for (const auto& [algorithm, options, accuracy, accuracy_std, seconds] : comparison.results) {
    rows.push_back({format_text("{} {}", algorithm, options), format_percent(accuracy),
                    format_text("± {:.2f}", 100 * accuracy_std), format_text("{:.3f}", seconds)});
  }
  return format_table(rows) + '\n' + wrap_text(comparison.advice, 0);
}

}  // namespace rosenblatt
