// Training options as they are typed and as --help describes them.
#pragma once

#include <string>
#include <string_view>

#include "rosenblatt/validation.hpp"

namespace rosenblatt::cli {

/// "max-iter" for max_iter.
std::string to_flag_name(std::string_view option);

/// "--max-iter 5" for "max_iter=5", and "--no-header" for "header=false". Empty if `setting` is.
std::string format_flag(std::string_view setting);
/// A library message with each option that it names in backticks written as a flag.
std::string translate_options(std::string_view message);

OptionValue parse_value(std::string_view option, const std::string& text);
/// One axis of a grid, as in "alpha=0.1,0.01".
Grid::value_type parse_axis(const std::string& text);

/// The option's purpose, its choices, and its default for each algorithm that reads it.
std::string describe(const OptionInfo& option);

}  // namespace rosenblatt::cli
