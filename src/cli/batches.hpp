#pragma once

#include "cli/arguments.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt::cli {

/// Reads the data for a model in batches, with progress, notes and warnings about unseen values.
/// Returns the number of skipped lines.
std::uint64_t read_model_batches(const Arguments& arguments, const Model& model,
                                 bool requires_labels,
                                 const std::function<void(const Table&)>& on_batch);

}  // namespace rosenblatt::cli
