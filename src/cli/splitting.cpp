#include "cli/splitting.hpp"

#include "cli/describe.hpp"

namespace rosenblatt::cli {

Table read_table_to_split(const Arguments& arguments, const Model* model) {
  ReadOptions read = arguments.read;
  const auto& [group, time] = arguments.split_column;
  if (!group.empty() || !time.empty()) read.keep_columns.push_back(group.empty() ? time : group);
  if (!group.empty() && model == nullptr) read.ignore.push_back(group);
  return read_training_table(arguments.data, read, model);
}

SplitColumn get_split_column(const Arguments& arguments, const Table& table) {
  // The table has the column's own name, which the flag may give as a number or in another case.
  if (!arguments.split_column.group.empty()) return {.group = table.kept_columns.back().name};
  if (!arguments.split_column.time.empty()) return {.time = table.kept_columns.back().name};
  return {};
}

Folds make_folds(const Arguments& arguments, const Table& table, const Recipe& recipe,
                 Progress& progress) {
  return {arguments.folds, static_cast<std::uint32_t>(recipe.options.seed),
          arguments.read.execution, progress.make_fit_callback(),
          get_split_column(arguments, table)};
}

}  // namespace rosenblatt::cli
