#include "cli/evaluate.hpp"

#include "cli/batches.hpp"
#include "cli/describe_metrics.hpp"
#include "cli/output.hpp"
#include "io/replace_file.hpp"
#include "rosenblatt/rosenblatt.hpp"
#include "workflow/score_blocks.hpp"

namespace rosenblatt::cli {
namespace {

/// Draws the curves that the model and the rows allow.
void write_curves(const Arguments& arguments, const Metrics& metrics) {
  const auto write_curve = [&](const char* name, Figure (*plot_curve)(const Metrics&)) {
    const std::string path = std::filesystem::path(arguments.plot_directory) / name;
    check_output(path, {arguments.model, arguments.data});
    replace_file(path, to_svg(plot_curve(metrics)));
    note("Drew " + path);
  };
  if (metrics.average_precision) {
    write_curve("precision-recall.svg", plot_precision_recall);
  } else {
    note("Note: no row has the positive class, so there is no precision-recall curve");
  }
  if (metrics.log_loss) {
    write_curve("calibration.svg", plot_calibration);
  } else {
    note("Note: calibration and coverage curves need a model trained with --probabilities");
  }
  if (!metrics.coverage_curve.empty()) write_curve("coverage.svg", plot_coverage);
}

}  // namespace

FileMetrics evaluate_file(const Arguments& arguments, const Model& model) {
  Evaluation evaluation(model, arguments.threshold);
  const auto add_block = [&](const Table& block, const Scores& scores, std::size_t) {
    evaluation.add(scores, block.labels);
  };
  const std::uint64_t skipped = read_model_batches(arguments, model, true, [&](const Table& table) {
    score_blocks(model, table, arguments.read.execution, add_block);
  });
  FileMetrics result{evaluation.finish(), skipped};
  for (const auto& text : result.metrics.notes) note("Note: " + text);
  return result;
}

int evaluate(const Arguments& arguments) {
  const Model model = load(arguments.model);
  const bool draws_curves = !arguments.plot_directory.empty();
  if (draws_curves) create_output_directory(arguments.plot_directory);
  const auto [metrics, skipped_line_count] = evaluate_file(arguments, model);
  if (arguments.json) {
    Json json = metrics_json(metrics);
    json.update(curves_to_json(metrics));
    json["skipped"] = skipped_line_count;
    print_json(json);
  } else {
    print(describe_metrics(metrics));
  }
  if (draws_curves) write_curves(arguments, metrics);
  return 0;
}

}  // namespace rosenblatt::cli
