// How --group and --time reach the reader and the split.
#pragma once

#include "cli/arguments.hpp"
#include "cli/terminal.hpp"

namespace rosenblatt::cli {

/// Reads the training file. The column of --group or --time becomes the last of `kept_columns`, and
/// a group column is not a feature.
Table read_table_to_split(const Arguments& arguments, const Model* model = nullptr);
/// For a table from `read_table_to_split`.
SplitColumn get_split_column(const Arguments& arguments, const Table& table);
Folds make_folds(const Arguments& arguments, const Table& table, const Recipe& recipe,
                 Progress& progress);

}  // namespace rosenblatt::cli
