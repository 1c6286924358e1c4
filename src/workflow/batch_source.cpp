#include "workflow/batch_source.hpp"

#include <utility>

#include "data/classes.hpp"
#include "model/model_pipeline.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t batch_bytes = 2 << 20;
// Small blocks mix well when they are shuffled.
constexpr std::size_t small_block_bytes = 1 << 13;

std::size_t get_end_line(const Block& block) {
  return block.first_line + std::ranges::count(block.text, '\n');
}

/// A slow pipe's rows are returned in time for the next checkpoint.
std::chrono::steady_clock::time_point compute_deadline(const StreamOptions& stream) {
  using namespace std::chrono;
  const auto wait =
      std::clamp<duration<double>>(stream.checkpoint_interval / 2, seconds(1), hours(1));
  return steady_clock::now() + duration_cast<steady_clock::duration>(wait);
}

/// The offset of a line in a block that has it, or that ends just before it.
std::size_t find_line(const Block& block, std::size_t line) {
  Cursor cursor(block.text, block.first_line);
  while (cursor.line < line) cursor.take_line();
  return cursor.position - block.text.data();
}

}  // namespace

BatchSource::BatchSource(const std::filesystem::path& path, const ReadOptions& read,
                         const StreamOptions& stream, const Options& options,
                         const Execution& execution)
    : path_(path), read_(read), stream_(stream), options_(options), execution_(execution) {
  open();
  if (reader_->get_schema().is_multilabel) {
    throw OptionError(reader_->input.file.name +
                      ": a stream takes one label a row, not lists of labels; train on this input "
                      "without streaming");
  }
  is_pipe_ = reader_->input.file.size == 0;
  if (stream.passes > 1 && (path == "-" || is_pipe_)) {
    throw OptionError("a pipe can be read only once; several passes need a file");
  }
}

bool BatchSource::should_continue() const {
  return !cancelled_ && !(stream_.should_stop && stream_.should_stop());
}

void BatchSource::open() {
  const auto schema =
      stream_.resume != nullptr ? std::optional(get_input_schema(*stream_.resume)) : std::nullopt;
  reader_.emplace(path_, read_, schema ? &*schema : nullptr, true, [&](BlockReader& input) {
    input.idle_timeout_ms = 1000;
    input.deadline = compute_deadline(stream_);
    input.should_continue = [this] { return should_continue(); };
  });
}

std::vector<Block> BatchSource::read_blocks(std::size_t block_bytes) {
  if (deferred_error_) return {};
  auto blocks = reader_->read_blocks(batch_bytes, block_bytes);
  reader_->input.deadline = compute_deadline(stream_);
  return blocks;
}

Table BatchSource::parse(std::vector<Block>& blocks) {
  // Worker threads that outlived the reading thread would swap malloc arenas with the next one,
  // until every arena retained a batch.
  Executor executor(execution_);
  try {
    return reader_->parse(blocks, executor);
  } catch (const LineError& error) {
    if (!is_pipe_) throw;
    deferred_error_ = std::current_exception();
    std::erase_if(blocks, [&](const Block& block) { return block.first_line > error.line; });
    blocks.back().text.resize(find_line(blocks.back(), error.line));
    return reader_->parse(blocks, executor);
  }
}

void BatchSource::detect_sorted_labels() {
  first_blocks_ = read_blocks(small_block_bytes);
  // A live feed is learned as it comes. So is a short piece of one class that continues a stream.
  if (!options_.shuffle || reader_->input.has_timed_out()) return;
  const Labels labels = parse(first_blocks_).labels;
  const bool has_ended = reader_->input.at_end() || deferred_error_;
  if (is_sorted_by_class(labels.codes) && (labels.classes.size() >= 2 || !has_ended)) spool_input();
}

void BatchSource::spool_input() {
  shuffler_.emplace();
  for (const Block& block : std::exchange(first_blocks_, {})) shuffler_->add(block);
  try {
    for (auto blocks = read_blocks(small_block_bytes); !blocks.empty();
         blocks = read_blocks(small_block_bytes)) {
      if (is_pipe_) parse(blocks);  // a malformed line must not end the shuffled pass midway
      for (const Block& block : blocks) shuffler_->add(block);
    }
  } catch (const DataError&) {
    if (!is_pipe_) throw;
    deferred_error_ = std::current_exception();
  }
}

std::optional<StreamBatch> BatchSource::next() {
  if (!std::exchange(started_, true)) detect_sorted_labels();
  while (position_.pass < stream_.passes) {
    if (auto batch = shuffler_ ? next_shuffled() : next_in_order()) return batch;
    if (deferred_error_) std::rethrow_exception(deferred_error_);
    if (was_stopped()) break;
    if (position_.pass == 0 && !skips_rows_) reader_->check_end_of_input();
    position_ = {position_.pass + 1, 0};
    pass_started_ = false;
    if (shuffler_ || position_.pass == stream_.passes) continue;
    stopped_ = !should_continue();
    if (stopped_) break;
    open();
  }
  return std::nullopt;
}

std::optional<StreamBatch> BatchSource::next_in_order() {
  while (true) {
    auto blocks = first_blocks_.empty() ? read_blocks(8 * small_block_bytes)
                                        : std::exchange(first_blocks_, {});
    if (blocks.empty()) return std::nullopt;
    if (blocks.front().first_line < position_.offset) {
      std::erase_if(blocks,
                    [&](const Block& block) { return get_end_line(block) <= position_.offset; });
      if (blocks.empty()) continue;
      blocks[0].text.erase(0, find_line(blocks[0], position_.offset));
      blocks[0].first_line = std::max<std::size_t>(blocks[0].first_line, position_.offset);
    }
    Table table = parse(blocks);
    position_.offset = get_end_line(blocks.back());
    return StreamBatch{
        std::move(table), position_, position_.pass == 0,
        position_.pass * reader_->input.file.size + reader_->input.status.consumed_bytes};
  }
}

std::optional<StreamBatch> BatchSource::next_shuffled() {
  const auto seed = static_cast<std::uint32_t>(options_.seed + 1'000'003 * position_.pass);
  if (!std::exchange(pass_started_, true)) {
    Random random(seed);
    shuffler_->start_pass(random);
    for (std::size_t skipped = 0;
         skipped < position_.offset && !shuffler_->read_blocks(batch_bytes).empty();) {
      ++skipped;
    }
  }
  stopped_ = cancelled_ || (!is_pipe_ && !should_continue());
  if (stopped_) return std::nullopt;
  auto blocks = shuffler_->read_blocks(batch_bytes);
  if (blocks.empty()) return std::nullopt;
  const Table table = parse(blocks);
  Table shuffled = take_rows(
      table, Random(seed + static_cast<std::uint32_t>(++position_.offset)).permutation(table.rows));
  shuffled.skipped = table.skipped;
  shuffled.notes = table.notes;
  shuffled.notes.emplace_back(
      "the rows are sorted by class, so they were shuffled; `shuffle=false` keeps their order");
  // Part of an input is shuffled differently from the whole, so a position in it would skip other
  // rows.
  const bool is_partial = reader_->input.stopped || deferred_error_;
  const double passes_done = static_cast<double>(position_.pass) + shuffler_->get_fraction_done();
  return StreamBatch{std::move(shuffled), is_partial ? std::nullopt : std::optional(position_),
                     position_.pass == 0,
                     static_cast<std::size_t>(
                         passes_done * static_cast<double>(reader_->input.status.consumed_bytes))};
}

}  // namespace rosenblatt
