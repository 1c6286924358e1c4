#include "io/read/reader.hpp"
#include "model/model_pipeline.hpp"
#include "workflow/column_kind_check.hpp"

namespace rosenblatt {
namespace {

/// A model that was trained on a Matrix has no schema that records its lists of labels.
Schema get_reading_schema(const Model& model) {
  Schema schema = get_input_schema(model);
  schema.is_multilabel = schema.is_multilabel || model.is_multilabel();
  return schema;
}

Table read_all_rows(const std::filesystem::path& path, const Schema* trained,
                    const ReadOptions& options) {
  Executor executor(options.execution);
  Reader reader(
      path, options, trained, true,
      [&](BlockReader& input) {
        input.should_continue = [&] {
          executor.throw_if_cancelled();
          return true;
        };
      },
      true);
  return reader.read_remaining_rows(executor);
}

}  // namespace

Table read_table(const std::filesystem::path& path, const ReadOptions& options) {
  return read_all_rows(path, nullptr, options);
}

Table read_table(const std::filesystem::path& path, const Model& model,
                 const ReadOptions& options) {
  const Schema schema = get_reading_schema(model);
  Table table = read_all_rows(path, &schema, options);
  check_column_kinds(*get_pipeline(model), table, path.string());
  return table;
}

void read_batches(const std::filesystem::path& path, const Model& model, bool requires_labels,
                  const ReadOptions& options, const std::function<void(const Table&)>& on_batch) {
  Executor executor(options.execution);
  const Schema schema = get_reading_schema(model);
  Reader reader(path, options, &schema, requires_labels, [&](BlockReader& input) {
    // The first lines show the layout, so wait briefly for several.
    if (requires_labels) return;
    input.idle_timeout_ms = 2 * ByteStream::poll_timeout_ms;
    input.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  });
  if (!requires_labels) reader.input.idle_timeout_ms = 0;
  // Fewer rows at a time if each will have many scores.
  const std::size_t bytes =
      std::clamp<std::size_t>((64 << 20) / model.classes.size(), 1 << 12, 2 << 20);
  std::size_t row_count = 0;
  std::size_t skipped_count = 0;
  while (true) {
    const auto blocks = reader.read_blocks(bytes, bytes / 8);
    if (blocks.empty()) break;
    const Table table = reader.parse(blocks, executor);
    // A later batch may be a short remainder, or one line of a pipe.
    if (row_count == 0) check_column_kinds(*get_pipeline(model), table, reader.input.file.name);
    row_count += table.rows;
    skipped_count += table.skipped.size();
    if (table.rows + table.skipped.size() > 0) on_batch(table);
    reader.report_progress();
  }
  if (row_count == 0) reader.throw_no_rows(skipped_count);
  reader.check_end_of_input();
}

}  // namespace rosenblatt
