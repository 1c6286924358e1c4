#pragma once

#include "cli/arguments.hpp"

namespace rosenblatt::cli {

struct FileMetrics {
  Metrics metrics;
  std::uint64_t skipped_line_count = 0;
};

/// Scores a model on the data under --threshold, in constant memory, and prints any notes.
FileMetrics evaluate_file(const Arguments& arguments, const Model& model);

}  // namespace rosenblatt::cli
