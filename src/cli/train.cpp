#include <atomic>
#include <csignal>
#include <filesystem>

#include "cli/arguments.hpp"
#include "cli/describe.hpp"
#include "cli/describe_metrics.hpp"
#include "cli/output.hpp"
#include "cli/splitting.hpp"
#include "engine/registry.hpp"
#include "rosenblatt/rosenblatt.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

std::atomic<int> stop_signal = 0;

/// The first signal asks the stream to stop. A second ends the program as usual.
void catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int caught) {
      stop_signal = caught;
      std::signal(caught, SIG_DFL);
    });
  }
}

/// The model's own options, overridden by `settings`.
Options get_resumed_options(const Model& model, const Settings& settings) {
  Recipe recipe{model.options};
  for (const auto& [name, value] : settings) {
    if (name == "algorithm") {
      recipe.options.algorithm = parse_algorithm(to_string(value));
    } else {
      set_option(recipe, name, value);
    }
  }
  if (recipe.options.algorithm != model.options.algorithm ||
      get_options(recipe.features) != get_options(FeatureOptions{}) || !recipe.selects_ngrams ||
      recipe.probabilities) {
    throw OptionError(
        "--resume cannot change the algorithm, the feature options or --probabilities");
  }
  return recipe.options;
}

/// Both are fitted with a new model, on all of its rows.
void refuse_threshold_and_size(const Settings& settings, std::string_view flag) {
  for (const auto& [name, value] : settings) {
    if (name != "threshold" && name != "max_model_size") continue;
    throw OptionError(
        format_text("{} cannot be used with `{}`{}", flag, name,
                    name == "threshold" ? ", which predict and evaluate also take" : ""));
  }
}

void save_output(const Model& model, const Arguments& arguments) {
  if (arguments.output.empty()) return note("The model was not saved; -o MODEL saves it");
  save(model, arguments.output);
}

/// Where a stream's checkpoints go: to the output path, unless that would replace an earlier file
/// before the stream has succeeded. Empty if there is no output, or it is a pipe or a device.
std::string choose_checkpoint_path(const std::string& output) {
  const auto status = std::filesystem::status(output);
  if (output.empty() || std::filesystem::is_other(status)) return {};
  return std::filesystem::exists(status) ? output + ".checkpoint" : output;
}

int train_on_stream(const Arguments& arguments, std::optional<Model> start) {
  Recipe recipe = start ? Recipe{} : make_recipe(arguments.settings);
  if (start) {
    const Options changed = get_resumed_options(*start, arguments.settings);
    validate_change(start->options, changed);
    start->options = changed;
  }
  const auto max_iter =
      std::ranges::find(arguments.settings, "max_iter", &Settings::value_type::first);
  const Options& options = start ? start->options : recipe.options;

  Progress progress;
  ReadOptions read = arguments.read;
  read.on_progress = progress.make_byte_callback();
  StreamOptions stream;
  stream.passes = arguments.passes.value_or(
      max_iter != arguments.settings.end() ? options.max_iter.value_or(1) : 1);
  stream.resume = start ? &*start : nullptr;
  const std::string checkpoint_path = choose_checkpoint_path(arguments.output);
  std::optional<std::uint64_t> checkpoint_row_count;
  if (!checkpoint_path.empty()) {
    stream.checkpoint = [&](const Model& model) {
      // A checkpoint is as private as the model that it will replace.
      if (!checkpoint_row_count && checkpoint_path != arguments.output) {
        std::filesystem::copy_file(arguments.output, checkpoint_path,
                                   std::filesystem::copy_options::skip_existing);
      }
      save(model, checkpoint_path);
      checkpoint_row_count = model.rows_visited;
    };
  }
  stream.checkpoint_interval = std::chrono::duration<double>(arguments.checkpoint_seconds);
  stream.should_stop = [] { return stop_signal != 0; };
  stream.on_start = report_table;
  catch_stop_signals();

  StreamResult result;
  try {
    result = fit_stream(arguments.data, recipe, read, stream);
  } catch (const DataError&) {
    if (checkpoint_row_count) {
      note(format_text("The checkpoint {} has learned {}; --resume continues from it",
                       checkpoint_path, format_count(*checkpoint_row_count, "row")));
    }
    if (stop_signal == 0 || checkpoint_row_count) throw;
    note("Stopped before there was a model to save");
    return 128 + stop_signal;
  }
  progress.clear();
  report_skipped_lines(result.skipped);
  for (const auto& text : result.notes) note("Note: " + text);
  save_output(result.model, arguments);
  if (checkpoint_row_count && checkpoint_path != arguments.output) {
    std::filesystem::remove(checkpoint_path);
  }
  if (!result.finished && !arguments.output.empty()) {
    note("Stopped. To continue, add --resume " + arguments.output);
  }
  if (arguments.json) {
    Json json = training_json(result.model);
    json.update({{"rows", result.rows},
                 {"features", result.model.features},
                 {"epochs", stream.passes},
                 {"skipped", result.skipped},
                 {"columns", columns_to_json(input_schema(result.model))}});
    if (!result.finished) json["stop_reason"] = "interrupted";
    print_json(json);
  } else {
    print(describe_training(result.model));
  }
  return result.finished ? 0 : 128 + stop_signal;
}

int train_in_memory(const Arguments& arguments, const std::optional<Model>& start) {
  const Recipe recipe = start ? Recipe{get_resumed_options(*start, arguments.settings)}
                              : make_recipe(arguments.settings);
  Table table = read_table_to_split(arguments, start ? &*start : nullptr);
  const std::size_t skipped = table.skipped.size();
  std::optional<Table> test;
  if (arguments.test_size) {
    std::tie(table, test) = train_test_split(table, *arguments.test_size,
                                             static_cast<std::uint32_t>(recipe.options.seed),
                                             get_split_column(arguments, table));
  }

  Progress progress;
  TrainArguments train_arguments{.options = recipe.options, .execution = arguments.read.execution};
  train_arguments.on_epoch = [&, finished = 0.0](const EpochReport& report) mutable {
    finished += report.stop_reason ? 1 : 0;
    const double part = report.stop_reason ? 0
                                           : static_cast<double>(report.number) /
                                                 static_cast<double>(report.max_epochs);
    progress.show(finished + part, static_cast<double>(report.problems),
                  format_text("epoch {} of at most {}, {}", report.number, report.max_epochs,
                              format_count(report.epoch.mistakes, "mistake")));
  };
  const Model model =
      start ? resume(*start, table, train_arguments) : fit(table, recipe, train_arguments);
  progress.clear();
  save_output(model, arguments);
  if (model.stop_reason() == StopReason::line_search_failed) {
    note(
        "Warning: the solver's line search failed before it converged; try --auto-scale, or a "
        "lower --C");
  } else if (model.failed_to_converge()) {
    note(
        "Warning: the epochs ran out before training converged; raise --max-iter, or try --scale "
        "standard");
  }

  const auto metrics =
      test ? std::optional(evaluate(model, *test, train_arguments.execution)) : std::nullopt;
  if (arguments.json) {
    Json json = training_json(model);
    json.update({{"rows", table.rows},
                 {"features", model.features},
                 {"skipped", skipped},
                 {"columns", columns_to_json(table.schema)}});
    if (metrics) json["test"] = metrics_json(*metrics);
    print_json(json);
  } else {
    print(format_text("Rows: {}\n{}", table.rows, describe_training(model)));
    if (metrics) print("\nOn the held-out rows:\n" + describe_metrics(*metrics));
  }
  return 0;
}

}  // namespace

int train(const Arguments& arguments) {
  check_output(arguments.output, {arguments.data});
  if (arguments.stream || !arguments.model.empty()) {
    refuse_threshold_and_size(arguments.settings, arguments.stream ? "--stream" : "--resume");
  }
  auto start = arguments.model.empty() ? std::nullopt : std::optional(load(arguments.model));
  return arguments.stream ? train_on_stream(arguments, std::move(start))
                          : train_in_memory(arguments, start);
}

}  // namespace rosenblatt::cli
