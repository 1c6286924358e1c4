#include "cli/flag_groups.hpp"

#include "cli/option_text.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

char parse_delimiter(const std::string& text) {
  const std::string mark = text == "tab" || text == "\\t" ? "\t" : text == "space" ? " " : text;
  if (mark.size() != 1 || mark[0] == '\n' || mark[0] == '"' || (mark[0] & 0x80) != 0) {
    throw OptionError("the delimiter must be one ASCII character, tab or space");
  }
  return mark[0];
}

}  // namespace

void add_list(CLI::App& app, const char* flag, std::vector<std::string>& items, const char* help) {
  app.add_option(flag, items, help)->delimiter(',')->allow_extra_args(false)->type_name("A,B");
}

void add_folds(CLI::App& app, Arguments& arguments) {
  add_value(app, "--folds", "N", arguments.folds, "Number of folds [5]");
}

void add_group(CLI::App& app, Arguments& arguments) {
  add_value(app, "--group", "COLUMN", arguments.split_column.group,
            "Keep the rows that share this cell on one side of a split; it is not a feature");
}

void add_split_columns(CLI::App& app, Arguments& arguments) {
  add_group(app, arguments);
  add_value(app, "--time", "COLUMN", arguments.split_column.time,
            "Train on earlier rows and test on later ones, by these numbers or dates")
      ->excludes("--group");
}

void add_reading(CLI::App& app, Arguments& arguments, bool sets_schema) {
  ReadOptions& read = arguments.read;
  app.add_option("DATA", arguments.data,
                 "CSV, TSV, JSON Lines, Parquet, xlsx, LIBSVM or fastText; - for standard input")
      ->required();
  add_value(app, "--threads", "N", read.execution.threads, "Maximum thread count [every core]")
      ->check(CLI::Range(1, 4096).description(""));

  app.option_defaults()->group("Reading");
  add_value(app, "--label", "COLUMN", read.label,
            "The label's column, by name or number [last; first before text]");
  if (sets_schema) {
    add_list(app, "--columns", read.columns, "Use only these columns as features");
    add_list(app, "--ignore", read.ignore, "Leave these columns out");
    add_list(app, "--numeric", read.numeric, "Read these columns as numbers");
    add_list(app, "--categorical", read.categorical, "Read these columns as categories");
    add_list(app, "--text", read.text, "Read these columns as free text");
    add_value(app, "--weight", "COLUMN", read.weight, "The column of sample weights");
  }
  add_value(app, "--label-separator", "STRING", read.label_separator,
            "Split the label's cell into several labels");
  add_list(app, "--missing", read.missing,
           "The markers of a missing value [NA,N/A,#N/A,?,null,NaN]");
  const std::map<std::string, Format> formats{
      {"csv", Format::table},   {"libsvm", Format::libsvm}, {"fasttext", Format::fasttext},
      {"lines", Format::lines}, {"jsonl", Format::jsonl},   {"parquet", Format::parquet},
      {"xlsx", Format::xlsx}};
  add_value(
      app, "--format", "NAME",
      [&read, formats](const auto& name) { read.format = formats.at(name); },
      "csv, jsonl, parquet, xlsx, libsvm, fasttext, or lines of bare text [detected]")
      ->check(CLI::IsMember(formats).description(""));
  add_value(app, "--encoding", "NAME", read.encoding, "Such as GBK, UTF-16 or CP1252 [UTF-8]");
  add_value(
      app, "--delimiter", "MARK",
      [&read](const auto& text) { read.delimiter = parse_delimiter(text); },
      "One character, tab or space [detected]");
  add_value(
      app, "--decimal", "MARK", [&read](const auto& mark) { read.decimal = mark[0]; },
      "The decimal mark: . or , [detected]")
      ->check(CLI::IsMember({".", ","}).description(""));
  app.add_flag_function(
      "--header,!--no-header", [&read](auto count) { read.header = count > 0; },
      "Whether the first row names the columns [detected]");
  add_value(app, "--skip-lines", "N", read.skip_lines, "Skip this many lines at the top");
  add_value(app, "--index-base", "N", read.index_base,
            "LIBSVM: the index of the first feature, 0 or 1 [detected]")
      ->check(CLI::Range(0, 1).description(""));
  app.add_flag("--skip-bad-lines", read.skip_bad_lines,
               "Count malformed lines and continue, instead of stopping");
  app.option_defaults()->group("Options");
}

void add_training(CLI::App& app, Arguments& arguments, bool with_help, bool learning) {
  const auto set = [&arguments](const std::string& name) {
    return [&arguments, name](const std::string& text) {
      arguments.settings.emplace_back(name, parse_value(name, text));
    };
  };
  if (learning) {
    add_value(app, "--algorithm", "NAME", set("algorithm"),
              "auto, averaged, perceptron (scikit-learn's), classic (the "
              "textbook's), sgd, voted, kernel, logistic, svm or mlp [auto]");
  }
  for (const OptionInfo& option : describe_options()) {
    if (!learning && !option.algorithms.empty() && option.name != "seed") continue;
    const std::string name(option.name);
    const std::string flag = to_flag_name(name);
    const std::string help = with_help ? describe(option) : "";
    if (name == "cross") {
      app.add_option_function<std::string>("--cross", set(name), help)
          ->multi_option_policy(CLI::MultiOptionPolicy::Join)
          ->delimiter(';')
          ->type_name("A,B")
          ->group("Features");
      continue;
    }
    CLI::Option* added =
        option.accepts == "true or false"
            ? app.add_flag_function(
                  format_text("--{0},!--no-{0}", flag),
                  [&arguments, name](auto count) {
                    arguments.settings.emplace_back(name, count > 0);
                  },
                  help)
            : app.add_option_function<std::string>("--" + flag, set(name), help)
                  ->type_name(name == "class_weight" ? "balanced|A=2,B=1" : "VALUE");
    added->group(option.algorithms.empty() ? "Features" : "Learning");
  }
}

void add_model_options(CLI::App& app, Arguments& arguments) {
  app.add_flag_function(
      "--probabilities,!--no-probabilities",
      [&arguments](auto count) { arguments.settings.emplace_back("probabilities", count > 0); },
      "Calibrate, so that predict can give probabilities [auto, averaged: true; others: false]");
  const auto set = [&arguments](const char* name) {
    return [&arguments, name](const std::string& text) {
      arguments.settings.emplace_back(name, text);
    };
  };
  add_value(app, "--threshold", "P|precision=P|recall=P|f1", set("threshold"),
            "Store a decision threshold, or choose one on held-out rows");
  add_value(app, "--max-model-size", "SIZE", set("max_model_size"),
            "Prune and quantise the model to a file size, such as 2MB");
}

}  // namespace rosenblatt::cli
