#pragma once

#include <string>
#include <string_view>

namespace rosenblatt::cli {

/// The text as a cell of RFC 4180 CSV. Text that a spreadsheet would evaluate as a formula gets a
/// leading apostrophe; a plain number does not. A cell with control characters other than tabs and
/// line breaks has them spelled out.
std::string format_csv_cell(std::string_view text);

}  // namespace rosenblatt::cli
