#pragma once

#include "rosenblatt/report.hpp"

namespace rosenblatt {

using TextTable = std::vector<std::vector<std::string>>;
/// Aligns the first column to the left and the others to the right.
std::string format_table(const TextTable& rows);
/// Wraps a paragraph, indenting every line but the first.
std::string wrap_text(std::string_view text, std::size_t indent);

// Sentences shared by the text and HTML reports.
std::string describe_separability(const Probe& probe);
std::string describe_separation(const Separation& separation, const Probe& probe);
std::string describe_method(const Probe& probe);
/// The option that addresses `finding`, or an empty string.
const std::string& get_suggested_option(const Finding& finding, const Probe& probe);

}  // namespace rosenblatt
