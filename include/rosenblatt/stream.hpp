#pragma once

#include <chrono>
#include <filesystem>
#include <functional>

#include "rosenblatt/model.hpp"
#include "rosenblatt/read.hpp"

namespace rosenblatt {

struct StreamOptions {
  std::size_t passes = 1;
  /// Continues from this model. If it is a checkpoint of the same input, what it has seen is
  /// skipped.
  const Model* resume = nullptr;
  /// Given the model so far, about this often. The model is valid only during the call.
  /// It is also called before a malformed line of a pipe is reported, with every earlier row
  /// learned.
  std::function<void(const Model&)> checkpoint{};
  std::chrono::duration<double> checkpoint_interval{60};
  /// Polled from any thread. Once it is true, the lines already read are learned and the call
  /// returns.
  std::function<bool()> should_stop{};
  /// Called with the first batch, which shows how the input is being read.
  std::function<void(const Table&)> on_start{};
};

struct StreamResult {
  Model model;
  std::uint64_t rows = 0;  ///< learned by this call, in its first pass
  std::uint64_t skipped = 0;
  bool finished = false;
  std::vector<std::string> notes;  ///< about batches after the first
};

/// Trains in memory that does not grow with the rows, reading ahead while it learns. Rows are
/// learned in file order, unless they are sorted by class and `shuffle` is on: then they go through
/// a temporary file.
StreamResult fit_stream(const std::filesystem::path& path, const Recipe& recipe = {},
                        const ReadOptions& read = {}, const StreamOptions& stream = {});

}  // namespace rosenblatt
