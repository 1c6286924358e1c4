#include "cli/batches.hpp"

#include <unistd.h>

#include "cli/describe.hpp"
#include "features/unseen_values.hpp"
#include "model/model_pipeline.hpp"

namespace rosenblatt::cli {

std::uint64_t read_model_batches(const Arguments& arguments, const Model& model,
                                 bool requires_labels,
                                 const std::function<void(const Table&)>& on_batch) {
  Progress progress;
  ReadOptions read = arguments.read;
  // A progress bar would interleave with predictions on the same terminal.
  if (requires_labels || isatty(STDOUT_FILENO) == 0) {
    read.on_progress = progress.make_byte_callback();
  }
  std::uint64_t skipped = 0;
  std::size_t note_count = 0;
  const auto pipeline = get_pipeline(model);
  UnseenValueDetector detector(*pipeline);
  read_batches(arguments.data, model, requires_labels, read, [&](const Table& table) {
    for (; note_count < table.notes.size(); ++note_count) note("Note: " + table.notes[note_count]);
    detector.add_rows(table);
    skipped += table.skipped.size();
    on_batch(table);
  });
  progress.clear();
  report_skipped_lines(skipped);
  for (const auto& text : detector.format_warnings()) note("Warning: " + text);
  return skipped;
}

}  // namespace rosenblatt::cli
