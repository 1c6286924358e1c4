#include "rosenblatt/stream.hpp"

#include <future>
#include <sstream>

#include "data/classes.hpp"
#include "engine/registry.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/probability.hpp"
#include "runtime/format.hpp"
#include "training/calibration.hpp"
#include "workflow/batch_source.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt {
namespace {

// An unfinished model's annotation: the input's fingerprint, the pass, and the offset in it.
constexpr const char* position_key = "stream_position";

class StreamLearner {
 public:
  StreamLearner(const Recipe& recipe, const Model* start, const Execution& execution)
      : recipe_(recipe), execution_(execution), executor_(execution) {
    if (start == nullptr) return;
    pipeline_ = std::make_shared<Pipeline>(*get_pipeline(*start));
    logit_scale_ = start->logit_scale;
    progress_ = {start->rows_streamed, start->streamed_correct};
    open(*start);
  }

  void learn(const Table& table, bool first_pass) {
    const bool first = !pipeline_;
    if (first) {
      recipe_ = resolve_recipe(recipe_, table.schema);
      // Shuffling within a batch would make the model depend on where the batches end.
      if (!get_capabilities(recipe_.options.algorithm).grows_in_streams) {
        recipe_.options.shuffle = false;
      }
      pipeline_ = std::make_shared<Pipeline>();
      Model untrained;
      untrained.options = recipe_.options;
      open(untrained);
    }
    const Model& metadata = learner_.get_metadata();
    const Labels y =
        get_training_labels(table, first ? recipe_.features : pipeline_->options, metadata.classes);
    if (first) check_classes(table, y, true);
    const Encoded encoded = first ? fit_pipeline(*pipeline_, table, recipe_.features, executor_)
                                  : grow_pipeline(*pipeline_, table, executor_);
    const Matrix x = view(encoded);
    // Scoring needs a copy of the model, so it is done less and less often.
    if (first_pass && recipe_.probabilities.value_or(logit_scale_.has_value()) &&
        !calibrates_itself(metadata.options, 0) && metadata.rows_visited >= next_scoring_) {
      collect_calibration_scores(x, y, table.sample_weights);
      next_scoring_ = 4 * metadata.rows_visited;
    }
    learner_.learn(x, y, {.sample_weights = table.sample_weights, .execution = execution_});
    // Rows of later passes are not held out, so they do not count.
    if (first_pass) progress_ = {metadata.rows_streamed, metadata.streamed_correct};
  }

  [[nodiscard]] Model model() const {
    Model model = learner_.model();
    if (recipe_.probabilities == false) {
      model.logit_scale.reset();
    } else if (!scores_.labels.empty()) {
      model.logit_scale =
          fit_calibration(scores_, CalibrationTerms::scale).get_logit_scale(model.classes.size());
    } else if (!calibrates_itself(model.options, 0)) {
      model.logit_scale = logit_scale_;
    }
    std::tie(model.rows_streamed, model.streamed_correct) = progress_;
    return model;
  }

 private:
  void open(Model start) {
    start.pipeline = pipeline_;
    learner_ = OnlineLearner(std::move(start));
  }

  /// Scores some rows before they are learned. At the very start, a model of the rest must do that.
  void collect_calibration_scores(const Matrix& x, const Labels& y,
                                  std::span<const double> sample_weights) {
    const bool trained = !learner_.get_metadata().runs.empty();
    const std::size_t count =
        std::min<std::size_t>(trained ? y.codes.size() : y.codes.size() / 4, 2000);
    if (count == 0 || 2 * count < scores_.labels.size()) return;
    const auto rows = make_row_indices(y.codes.size());
    const auto held_out = std::span(rows).last(count);
    const auto others = std::span(rows).first(rows.size() - count);
    const Model scoring_model =
        trained ? learner_.model()
                : partial_fit(learner_.get_metadata(), take_rows(x, others), take_labels(y, others),
                              {.sample_weights = sample_weights.first(
                                   std::min(sample_weights.size(), others.size()))});

    const auto known = find_classes(scoring_model.classes, y.classes.names);
    std::vector<RowId> usable;
    std::ranges::copy_if(held_out, std::back_inserter(usable),
                         [&](RowId row) { return known[y.codes[row]] >= 0; });
    if (usable.empty() || scoring_model.classes.size() < 2 ||
        (!get_capabilities(scoring_model.options.algorithm).grows_in_streams &&
         column_count(x) != scoring_model.features)) {
      return;
    }
    const Scores scores = decision_function(scoring_model, take_rows(x, usable), execution_);
    scores_ = {};
    for (std::size_t i = 0; i < usable.size(); ++i) {
      scores_.add(scores.row(i), known[y.codes[usable[i]]],
                  sample_weights.empty() ? 1 : sample_weights[usable[i]]);
    }
  }

  Recipe recipe_;
  const Execution& execution_;
  Executor executor_;
  std::shared_ptr<Pipeline> pipeline_;
  OnlineLearner learner_;
  std::pair<std::uint64_t, std::uint64_t>
      progress_;  // rows streamed, and those predicted correctly
  std::uint64_t next_scoring_ = 0;
  LabelledScores scores_;
  std::optional<double> logit_scale_;
};

void resume_position(const Model& model, BatchSource& source) {
  const auto saved = model.annotations.find(position_key);
  std::uint64_t fingerprint = 0;
  StreamPosition position;
  if (saved != model.annotations.end() &&
      std::istringstream(saved->second) >> fingerprint >> position.pass >> position.offset &&
      fingerprint == source.reader().fingerprint) {
    source.resume_at(position);
  }
}

}  // namespace

StreamResult fit_stream(const std::filesystem::path& path, const Recipe& recipe,
                        const ReadOptions& read, const StreamOptions& stream) {
  const Options& options = stream.resume != nullptr ? stream.resume->options : recipe.options;
  validate_for_stream(options);
  if (stream.passes < 1) throw OptionError("passes must be at least 1");
  Executor executor(read.execution);
  const std::size_t threads = executor.get_thread_count();
  const Execution reading{threads};
  BatchSource source(path, read, stream, options, reading);
  if (stream.resume != nullptr) resume_position(*stream.resume, source);
  const std::uint64_t fingerprint = source.reader().fingerprint;
  const std::size_t size = source.reader().input.file.size;

  StreamLearner learner(recipe, stream.resume, read.execution);
  StreamResult result;
  const auto read_ahead = [&] {
    return std::async(threads > 1 || source.is_pipe() ? std::launch::async : std::launch::deferred,
                      [&] { return source.next(); });
  };
  auto last_checkpoint = std::chrono::steady_clock::now();
  std::optional<StreamPosition> position;
  const auto snapshot_model = [&] {
    Model model = learner.model();
    if (position) {
      model.annotations[position_key] =
          format_text("{} {} {}", fingerprint, position->pass, position->offset);
    }
    return model;
  };
  bool has_unsaved_rows = false;
  const auto save_checkpoint = [&](std::chrono::duration<double> interval) {
    if (!stream.checkpoint || !has_unsaved_rows ||
        std::chrono::steady_clock::now() - last_checkpoint < interval) {
      return;
    }
    stream.checkpoint(snapshot_model());
    last_checkpoint = std::chrono::steady_clock::now();
    has_unsaved_rows = false;
  };

  auto next_batch = read_ahead();
  const auto wait_for_batch = [&] {
    while (next_batch.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout) {
      save_checkpoint(stream.checkpoint_interval);
    }
    try {
      return next_batch.get();
    } catch (const DataError&) {
      if (source.is_pipe()) save_checkpoint({});
      throw;
    }
  };
  try {
    std::optional<std::vector<std::string>> first_notes;
    while (const auto batch = wait_for_batch()) {
      next_batch = read_ahead();
      const Table& table = batch->table;
      if (batch->is_first_pass) result.skipped += table.skipped.size();
      if (table.rows == 0) continue;
      if (result.rows == 0 && batch->is_first_pass && stream.on_start) stream.on_start(table);
      if (!first_notes) first_notes = table.notes;
      for (const std::string& note : table.notes) {
        if (!std::ranges::contains(*first_notes, note) &&
            !std::ranges::contains(result.notes, note)) {
          result.notes.push_back(note);
        }
      }
      learner.learn(table, batch->is_first_pass);
      if (batch->is_first_pass) result.rows += table.rows;
      position = batch->next;
      has_unsaved_rows = true;
      if (read.on_progress) read.on_progress(batch->bytes_done, stream.passes * size);
      save_checkpoint(stream.checkpoint_interval);
    }
  } catch (...) {
    source.cancel();  // or an idle pipe would delay the error
    throw;
  }

  result.model = snapshot_model();
  result.finished = !source.was_stopped();
  if (result.model.runs.empty()) source.reader().throw_no_rows(result.skipped);
  if (result.finished) {
    result.model.annotations.erase(position_key);
    require_two_classes(result.model.classes);
  }
  return result;
}

}  // namespace rosenblatt
