#include "data/split.hpp"
#include "report/markup.hpp"
#include "report/replay.hpp"
#include "report/text.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/workflow.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 sans-serif; color: #222; max-width: 52em; margin: 2em auto; padding: 0 1em }
body { overflow-wrap: anywhere }
section > svg, figure > svg { max-width: 100%; height: auto }
figure { margin: 1.5em 0 }
li { margin: 0.4em 0 }
code { background: #eee; padding: 0.1em 0.3em; white-space: nowrap }
input { width: 55%; vertical-align: middle }
#replay .area path:last-of-type { fill: none }
output { display: block; min-height: 3em }
</style>
)";

std::string render_findings(const Probe& probe) {
  std::string html = "<h2>" + escape_markup(describe_separability(probe)) + "</h2>\n<ul>\n";
  for (const Separation& separation : probe.separations) {
    html += "<li>" + escape_markup(describe_separation(separation, probe)) + "</li>\n";
  }
  html += "</ul>\n";
  for (const bool matters : {true, false}) {
    std::string items;
    for (const Finding& finding : probe.findings) {
      if (finding.matters != matters) continue;
      const std::string& option = get_suggested_option(finding, probe);
      items += format_text("<li>{}{}</li>\n", escape_markup(finding.text),
                           option.empty() ? "" : " Try <code>" + escape_markup(option) + "</code>");
    }
    if (items.empty()) continue;
    html += format_text("<h3>{}</h3>\n<ul>\n{}</ul>\n",
                        matters ? "Worth acting on" : "Also checked", items);
  }
  return html + "<p>" + escape_markup(describe_method(probe)) + "</p>\n";
}

std::string render_plots(const Probe& probe, const Table& table) {
  // Every fourth row of each class is held out, so that no class is missing from the training.
  const bool holds_out = probe.sampled_rows > 0;
  Random random(probe.options.seed);
  const auto folds = assign_stratified_folds(table.labels, 4, random);
  Split split;
  for (RowId row = 0; row < table.rows; ++row) {
    (holds_out && folds[row] == 3 ? split.test : split.train).push_back(row);
  }
  const Table training = take_rows(table, split.train);
  const Table test = holds_out ? take_rows(table, split.test) : training;
  Recipe recipe{Algorithm::averaged, probe.options.features, false};
  recipe.options.seed = probe.options.seed;
  const Model model = fit(training, recipe, {.execution = probe.options.execution});
  const Metrics metrics = evaluate(model, test, probe.options.execution);

  std::string html = format_text(
      "<h2>The averaged perceptron</h2>\n<p>Trained on {} rows, it gets {:.1f}% of {} right.</p>\n",
      training.rows, 100 * metrics.accuracy, holds_out ? "the others" : "them");
  for (const Figure& figure :
       {plot_regions(model, training, holds_out ? &test : nullptr), plot_mistakes(model),
        plot_loss(model), plot_weights(model, 15, training), plot_confusion(metrics)}) {
    html += "<figure>" + to_svg(figure) + "</figure>\n";
  }
  return html;
}

}  // namespace

std::string render_html_fragment(const Probe& probe, const Table& table) {
  return "<div>\n" + render_findings(probe) + render_plots(probe, table) + "</div>\n";
}

std::string render_html_page(const Probe& probe, const Table& table, std::string_view title) {
  return format_text(
      "{0}<title>{1}</title></head>\n<body>\n<h1>{1}</h1>\n{2}{3}{4}</body></html>\n", head,
      escape_markup(title), render_findings(probe), render_replay(probe, table),
      render_plots(probe, table));
}

}  // namespace rosenblatt
