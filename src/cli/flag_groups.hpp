// The flags that several commands share.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"

namespace rosenblatt::cli {

/// `target` is the variable to set, or a function that takes the text.
template <class Target>
CLI::Option* add_value(CLI::App& app, const char* flag, const char* type_name, Target&& target,
                       const char* help) {
  if constexpr (std::invocable<Target, std::string>) {
    return app.add_option_function<std::string>(flag, std::forward<Target>(target), help)
        ->type_name(type_name);
  } else {
    return app.add_option(flag, target, help)->type_name(type_name);
  }
}

void add_list(CLI::App& app, const char* flag, std::vector<std::string>& items, const char* help);

void add_folds(CLI::App& app, Arguments& arguments);
void add_group(CLI::App& app, Arguments& arguments);
/// --group and --time.
void add_split_columns(CLI::App& app, Arguments& arguments);
/// DATA and how to read it. With `sets_schema`, also the flags that choose the columns.
void add_reading(CLI::App& app, Arguments& arguments, bool sets_schema);
/// Without `learning`, only the seed and the options that make features.
void add_training(CLI::App& app, Arguments& arguments, bool with_help, bool learning = true);
/// The steps that follow training: calibration, the threshold and compression.
void add_model_options(CLI::App& app, Arguments& arguments);

}  // namespace rosenblatt::cli
