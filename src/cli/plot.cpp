#include "cli/arguments.hpp"
#include "cli/describe.hpp"
#include "cli/evaluate.hpp"
#include "cli/output.hpp"
#include "data/unicode.hpp"
#include "io/replace_file.hpp"
#include "rosenblatt/rosenblatt.hpp"

namespace rosenblatt::cli {
namespace {

using MetricsPlot = Figure (*)(const Metrics&);

/// Null unless the kind is drawn from an evaluation.
MetricsPlot find_metrics_plot(std::string_view kind) {
  if (kind == "confusion") return plot_confusion;
  if (kind == "calibration") return plot_calibration;
  if (kind == "precision-recall") return plot_precision_recall;
  return kind == "coverage" ? plot_coverage : nullptr;
}

void check_flags(const Arguments& arguments) {
  const PlotArguments& plot = arguments.plot;
  const bool shows_rows = plot.kind == "regions" || plot.kind == "boundary";
  if (plot.kind == "effect" && plot.columns.size() != 1) {
    throw OptionError("a plot of effect needs --features with one column");
  }
  if (!shows_rows && (!plot.test.empty() || (!plot.columns.empty() && plot.kind != "effect"))) {
    throw OptionError(
        "--test and --features apply only to regions and boundary, and --features to effect");
  }
  if (arguments.top && plot.kind != "weights") throw OptionError("--top applies only to weights");
  if (arguments.threshold && (!find_metrics_plot(plot.kind) || plot.kind == "calibration")) {
    throw OptionError("--threshold applies only to confusion, precision-recall and coverage");
  }
  const bool needs_data = plot.kind != "mistakes" && plot.kind != "loss" && plot.kind != "weights";
  if (needs_data && arguments.data.empty()) {
    throw OptionError("a plot of " + plot.kind + " needs DATA");
  }
}

Figure make_figure(const Arguments& arguments) {
  const PlotArguments& plot = arguments.plot;
  const Model model = load(arguments.model);
  const auto read = [&](const std::string& path) {
    Table table = read_table(path, model, arguments.read);
    report_skipped_lines(table.skipped.size());
    return table;
  };
  check_flags(arguments);
  if (plot.kind == "mistakes") return plot_mistakes(model);
  if (plot.kind == "loss") return plot_loss(model);
  if (const auto plot_metrics = find_metrics_plot(plot.kind)) {
    return plot_metrics(evaluate_file(arguments, model).metrics);
  }
  if (plot.kind == "effect") return plot_effect(model, read(arguments.data), plot.columns[0]);
  if (plot.kind == "weights") {
    const std::size_t top = arguments.top.value_or(15);
    return arguments.data.empty() ? plot_weights(model, top)
                                  : plot_weights(model, top, read(arguments.data));
  }
  const auto test = plot.test.empty() ? std::nullopt : std::optional(read(plot.test));
  return plot_regions(model, read(arguments.data), test ? &*test : nullptr,
                      plot.kind == "regions" ? RegionStyle::shaded : RegionStyle::boundary,
                      plot.columns);
}

}  // namespace

int plot(const Arguments& arguments) {
  const std::string& output = arguments.output;
  if (output != "-") {
    if (fold_case(std::filesystem::path(output).extension().string()) != ".svg") {
      throw OptionError(
          "plots are SVG: give -o a name that ends in .svg, or - for standard output");
    }
    check_output(output, {arguments.model, arguments.data, arguments.plot.test});
  }
  Figure figure = make_figure(arguments);
  figure.title = arguments.plot.title.value_or(figure.title);
  figure.x.label = arguments.plot.x_label.value_or(figure.x.label);
  figure.y.label = arguments.plot.y_label.value_or(figure.y.label);
  if (output == "-") {
    print(to_svg(figure));
  } else {
    replace_file(output, to_svg(figure));
  }
  return 0;
}

}  // namespace rosenblatt::cli
