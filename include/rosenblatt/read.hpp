#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rosenblatt/execution.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

struct Model;

enum class Format { detect, table, libsvm, fasttext, lines, jsonl, parquet, xlsx };

/// Overrides what the reader would otherwise infer. Columns go by name or by number, from 1.
struct ReadOptions {
  Format format = Format::detect;
  std::string encoding{};  ///< a name that iconv knows; empty for UTF-8
  std::optional<char> delimiter{};
  std::optional<char> decimal{};
  std::optional<bool> header{};
  std::size_t skip_lines = 0;
  std::vector<std::string> missing{};  ///< replaces the default missing-value markers
  std::optional<int> index_base{};
  bool skip_bad_lines = false;

  std::string label{};
  std::vector<std::string> columns{};  ///< if any are given, only these are features
  std::vector<std::string> ignore{};
  std::vector<std::string> numeric{};
  std::vector<std::string> categorical{};
  std::vector<std::string> text{};
  std::string weight{};           ///< the column of sample weights, which is not a feature
  std::string label_separator{};  ///< splits the label's cell into several labels
  std::vector<std::string> keep_columns{};  ///< copied to `Table::kept_columns`

  Execution execution{};
  /// Called between batches with the bytes read and the file's size, which is 0 for a pipe.
  std::function<void(std::size_t, std::size_t)> on_progress{};
};

/// Reads a labelled file: plain, gzip or zstd. "-" is standard input.
Table read_table(const std::filesystem::path& path, const ReadOptions& options = {});

/// Reads a labelled file, matching its columns to those that `model` was trained on.
Table read_table(const std::filesystem::path& path, const Model& model,
                 const ReadOptions& options = {});

/// The same in batches, in constant memory. From a pipe, each line comes as soon as it arrives.
/// Without `requires_labels`, the file need have no labels, and any that it has are not read.
void read_batches(const std::filesystem::path& path, const Model& model, bool requires_labels,
                  const ReadOptions& options, const std::function<void(const Table&)>& on_batch);

}  // namespace rosenblatt
