#pragma once

#include <string>
#include <vector>

namespace rosenblatt::cli {

/// Refuses an output path that would replace an input, or that cannot be written. If it is
/// standard output, results go to standard error from then on.
void check_output(const std::string& output, const std::vector<std::string>& inputs);
/// Creates the directory and its parents, unless it exists. Throws FileError.
void create_output_directory(const std::string& path);

}  // namespace rosenblatt::cli
