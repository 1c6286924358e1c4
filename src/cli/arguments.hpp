#pragma once

#include <optional>
#include <string>

#include "rosenblatt/probe.hpp"
#include "rosenblatt/read.hpp"
#include "rosenblatt/validation.hpp"

namespace rosenblatt::cli {

struct PlotArguments {
  std::string kind = "regions";
  std::string test;
  std::vector<std::string> columns;
  std::optional<std::string> title;
  std::optional<std::string> x_label;
  std::optional<std::string> y_label;
};

struct Arguments {
  int (*command)(const Arguments&) = nullptr;
  std::string data;
  std::string model;
  std::string output;
  std::string name;  ///< of a demo
  bool json = false;

  ReadOptions read;
  Settings settings;  ///< the training options that were given
  Grid grid;
  std::optional<double> test_size;
  std::size_t folds = 5;
  SplitColumn split_column;  ///< as typed
  std::optional<std::string> metric;

  bool stream = false;
  std::optional<std::size_t> passes;
  double checkpoint_seconds = 60;

  bool scores = false;
  bool probabilities = false;
  bool rules = true;
  std::optional<std::size_t> top;
  std::optional<double> threshold;  ///< replaces a saved model's
  std::string plot_directory;

  double time_budget = ProbeOptions{}.time_budget;
  std::vector<std::string> algorithms;
  PlotArguments plot;
};

/// Fills `arguments`. Returns an exit status if there is nothing more to do, as after --help.
std::optional<int> parse_arguments(int argc, char** argv, Arguments& arguments);

int train(const Arguments& arguments);
int predict(const Arguments& arguments);
int evaluate(const Arguments& arguments);
int explain(const Arguments& arguments);
int inspect(const Arguments& arguments);
int cv(const Arguments& arguments);
int tune(const Arguments& arguments);
int audit(const Arguments& arguments);
int probe(const Arguments& arguments);
int compare(const Arguments& arguments);
int plot(const Arguments& arguments);
int demo(const Arguments& arguments);
std::vector<std::string> get_demo_names();

}  // namespace rosenblatt::cli
