// Tables and models, as text and as JSON.
#pragma once

#include "cli/terminal.hpp"
#include "rosenblatt/model.hpp"
#include "rosenblatt/read.hpp"

namespace rosenblatt::cli {

/// Prints each column's inferred kind, and the table's notes, to standard error.
void report_table(const Table& table);
void report_skipped_lines(std::uint64_t lines);
/// Reads the whole of a training file, with progress and notes.
Table read_training_table(const std::string& path, ReadOptions options,
                          const Model* model = nullptr);

/// A number if the classes are numeric, and otherwise text.
Json label_to_json(const Classes& classes, std::size_t k);
Json classes_to_json(const Classes& classes);
Json columns_to_json(const Schema& schema);

std::string describe_training(const Model& model);
Json training_json(const Model& model);

}  // namespace rosenblatt::cli
