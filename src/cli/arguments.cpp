#include "cli/arguments.hpp"

#include <print>

#include "cli/describe_metrics.hpp"
#include "cli/flag_groups.hpp"
#include "cli/option_text.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

void add_train(CLI::App& app, Arguments& arguments, bool with_help) {
  add_reading(app, arguments, true);
  add_value(app, "-o,--output", "MODEL", arguments.output, "Where to save the model");
  add_model_options(app, arguments);
  add_value(app, "--test-size", "FRACTION", arguments.test_size,
            "Hold out this fraction of the rows, as train_test_split does, and score them");
  add_split_columns(app, arguments);
  for (const char* flag : {"--group", "--time"}) app.get_option(flag)->needs("--test-size");
  add_value(app, "--resume", "MODEL", arguments.model, "Continue training this model");
  add_training(app, arguments, with_help);
  app.option_defaults()->group("Streams");
  auto* stream =
      app.add_flag("--stream", arguments.stream, "Learn the rows as they come, in constant memory")
          ->excludes("--test-size");
  add_value(app, "--passes", "N", arguments.passes, "Passes over a file [1]")->needs(stream);
  add_value(app, "--checkpoint-every", "SECONDS", arguments.checkpoint_seconds,
            "Save the model this often [60]")
      ->needs(stream)
      ->check(CLI::NonNegativeNumber.description(""));
}

void add_cv(CLI::App& app, Arguments& arguments, bool with_help) {
  add_reading(app, arguments, true);
  add_folds(app, arguments);
  add_split_columns(app, arguments);
  add_model_options(app, arguments);
  add_training(app, arguments, with_help);
}

void add_tune(CLI::App& app, Arguments& arguments, bool with_help) {
  add_cv(app, arguments, with_help);
  add_value(app, "-o,--output", "MODEL", arguments.output,
            "Train on all the rows with the best options, and save that model here");
  std::vector<std::string> metrics;
  for (const MetricDescriptor& metric : list_metrics()) metrics.emplace_back(metric.name);
  const std::string help = format_text("{:n:s} [accuracy; micro_f1 for lists of labels]", metrics);
  add_value(app, "--metric", "NAME", arguments.metric, help.c_str())
      ->check(CLI::IsMember(metrics).description(""));
  app.add_option_function<std::vector<std::string>>(
         "--grid",
         [&arguments](const std::vector<std::string>& axes) {
           std::ranges::transform(axes, std::back_inserter(arguments.grid), parse_axis);
         },
         "Values to try for an option; give it once for each [a small grid for the algorithm]")
      ->allow_extra_args(false)
      ->type_name("OPTION=A,B");
}

void add_model(CLI::App& app, Arguments& arguments) {
  app.add_option("MODEL", arguments.model, "A saved model")->required();
}

void add_threshold(CLI::App& app, Arguments& arguments) {
  add_value(app, "--threshold", "P", arguments.threshold,
            "The probability that the second of two classes, or any label of more, must reach "
            "[the model's]");
}

void add_predict(CLI::App& app, Arguments& arguments, bool /*with_help*/) {
  add_model(app, arguments);
  add_reading(app, arguments, false);
  auto* scores = app.add_flag("--scores", arguments.scores,
                              "Add the scores: one for two classes, or else one for each class");
  app.add_flag("--probabilities", arguments.probabilities, "Add each class's probability")
      ->excludes(scores);
  add_value(app, "--top", "N", arguments.top, "Give the N likeliest labels, best first")
      ->check(CLI::PositiveNumber.description(""));
  add_threshold(app, arguments);
  add_list(app, "--keep-columns", arguments.read.keep_columns,
           "Copy these columns to the output, which becomes CSV with a header");
}

void add_evaluate(CLI::App& app, Arguments& arguments, bool /*with_help*/) {
  add_model(app, arguments);
  add_reading(app, arguments, false);
  add_threshold(app, arguments);
  add_value(app, "--plots", "DIRECTORY", arguments.plot_directory,
            "Draw the calibration, precision-recall and coverage curves in this directory");
}

void add_audit(CLI::App& app, Arguments& arguments, bool with_help) {
  add_reading(app, arguments, true);
  add_value(app, "--top", "N", arguments.top, "List the N most suspect rows; 0 for all [20]");
  add_list(app, "--keep-columns", arguments.read.keep_columns, "Show these columns of each row");
  add_folds(app, arguments);
  add_group(app, arguments);
  add_training(app, arguments, with_help);
}

void add_explain(CLI::App& app, Arguments& arguments, bool /*with_help*/) {
  add_model(app, arguments);
  add_reading(app, arguments, false);
  add_value(app, "--top", "N", arguments.top, "List the N largest contributions; 0 for all [5]");
  app.add_flag(
      "--rules,!--no-rules", arguments.rules,
      "Name the strongest interactions as rules, or share them among their columns [true]");
  add_list(app, "--keep-columns", arguments.read.keep_columns, "Copy these columns to the output");
}

void add_inspect(CLI::App& app, Arguments& arguments, bool /*with_help*/) {
  add_model(app, arguments);
  add_value(app, "--top", "N", arguments.top,
            "Show the N largest effects, and weights of each class [15]");
}

void add_probe(CLI::App& app, Arguments& arguments, bool with_help) {
  add_reading(app, arguments, true);
  add_value(app, "--report", "FILE", arguments.output, "Write an HTML page, with plots");
  add_value(app, "--time-budget", "SECONDS", arguments.time_budget,
            "Time limit of the separability test [20]");
  add_training(app, arguments, with_help, false);
}

void add_compare(CLI::App& app, Arguments& arguments, bool with_help) {
  add_reading(app, arguments, true);
  add_folds(app, arguments);
  add_split_columns(app, arguments);
  add_list(app, "--algorithms", arguments.algorithms, "Compare just these");
  add_training(app, arguments, with_help, false);
}

void add_plot(CLI::App& app, Arguments& arguments, bool /*with_help*/) {
  PlotArguments& plot = arguments.plot;
  add_model(app, arguments);
  add_reading(app, arguments, false);
  app.get_option("DATA")->required(false);
  app.remove_option(app.get_option("--json"));
  add_value(app, "-o,--output", "FILE", arguments.output, "The SVG file to write")->required();
  const std::vector<std::string> kinds{"regions",          "boundary", "mistakes",  "loss",
                                       "weights",          "effect",   "confusion", "calibration",
                                       "precision-recall", "coverage"};
  add_value(app, "--kind", "NAME", plot.kind, format_text("{:n:s} [regions]", kinds).c_str())
      ->check(CLI::IsMember(kinds).description(""));
  add_threshold(app, arguments);
  add_value(app, "--test", "DATA", plot.test, "Draw these rows too, as rings");
  add_list(app, "--features", plot.columns,
           "The two columns to put on the axes [a projection], or the one whose effect to draw");
  add_value(app, "--top", "N", arguments.top, "Show the N strongest weights [15]");
  add_value(app, "--title", "STRING", plot.title, "The title");
  add_value(app, "--x-label", "STRING", plot.x_label, "The label of the x axis");
  add_value(app, "--y-label", "STRING", plot.y_label, "The label of the y axis");
}

void add_demo(CLI::App& app, Arguments& arguments, bool /*with_help*/) {
  app.add_option("NAME", arguments.name, format_text("{:n:s}", get_demo_names()))
      ->required()
      ->check(CLI::IsMember(get_demo_names()).description(""));
  add_value(app, "-o,--output", "DIRECTORY", arguments.output,
            "Draw its pictures in this directory");
}

struct Command {
  const char* name;
  int (*run)(const Arguments&);
  void (*add_options)(CLI::App&, Arguments&, bool);
  const char* summary;
  const char* example;
};

constexpr std::array<Command, 12> commands{{
    {"train", train, add_train, "Learn a model from a labelled file", "iris.csv -o iris.model"},
    {"predict", predict, add_predict, "Print a label for each row",
     "iris.model new.csv --probabilities"},
    {"evaluate", evaluate, add_evaluate, "Score a model on a labelled file", "iris.model test.csv"},
    {"explain", explain, add_explain, "Say why each row gets its label", "iris.model new.csv"},
    {"inspect", inspect, add_inspect, "Show a model's settings, history and weights", "iris.model"},
    {"cv", cv, add_cv, "Estimate the accuracy by cross-validation", "iris.csv --algorithm kernel"},
    {"tune", tune, add_tune, "Search a grid of options by cross-validation",
     "iris.csv --algorithm sgd --grid alpha=1e-4,1e-2"},
    {"audit", audit, add_audit, "List the rows most likely to be mislabelled", "iris.csv --top 5"},
    {"probe", probe, add_probe, "Say how linear the data is, and what to do about it",
     "iris.csv --report iris.html"},
    {"compare", compare, add_compare, "Cross-validate the algorithms on the same folds",
     "iris.csv"},
    {"plot", plot, add_plot, "Draw decision regions, history, weights, effects or metrics",
     "iris.model iris.csv -o regions.svg"},
    {"demo", demo, add_demo, "Run a worked example, with no files", "iris"},
}};

}  // namespace

std::optional<int> parse_arguments(int argc, char** argv, Arguments& arguments) {
  CLI::App app("Train, understand and ship a perceptron.", "rosenblatt");
  app.set_version_flag("--version", "rosenblatt " ROSENBLATT_VERSION);
  app.footer("Start with `rosenblatt demo iris`. Each command has its own --help.");
  app.get_formatter()->column_width(36);
  app.get_formatter()->label("TEXT", "");
  const bool with_help = std::any_of(argv, argv + argc, [](std::string_view argument) {
    return argument == "-h" || argument == "--help";
  });
  for (const Command& command : commands) {
    CLI::App& sub = *app.add_subcommand(command.name, command.summary);
    // Setting up every command's options would take longer than a small job.
    if (argc < 2 || std::string_view(argv[1]) != command.name) continue;
    arguments.command = command.run;
    sub.footer(format_text("Example: rosenblatt {} {}", command.name, command.example));
    sub.add_flag("--json", arguments.json, "Print the result as JSON");
    command.add_options(sub, arguments, with_help);
  }
  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    // CLI11 marks each --no- flag with the value that it sets.
    std::string help = app.help();
    constexpr std::string_view mark = "{false}";
    for (auto at = help.find(mark); at != std::string::npos; at = help.find(mark)) {
      help.erase(at, mark.size());
    }
    std::print("{}", help);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (arguments.command != nullptr) return std::nullopt;
  std::print(stderr, "{}", app.help());
  return 2;
}

}  // namespace rosenblatt::cli
