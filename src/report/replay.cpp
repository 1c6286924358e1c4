#include "report/replay.hpp"

#include "data/label_matching.hpp"
#include "data/row_view.hpp"
#include "report/contours.hpp"
#include "report/markup.hpp"
#include "report/palette.hpp"
#include "report/scatter.hpp"
#include "report/svg.hpp"
#include "runtime/format.hpp"
#include "serialization/json_values.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt {
namespace {

using enum Series::Kind;

constexpr std::size_t max_updates = 5000;

// A step holds the SVG paths of the shaded region, the boundary and the ring, then its caption.
constexpr std::string_view script = R"js(
const replay = document.getElementById("replay");
const steps = JSON.parse(replay.dataset.steps);
const paths = replay.querySelectorAll(".area path");
const moving = [paths[1], paths[2], paths[paths.length - 1]];
const slider = replay.querySelector("input");
const [back, play, next] = replay.querySelectorAll("button");
let timer = null;
function show(step) {
  slider.value = step;
  const shown = steps[slider.valueAsNumber];
  moving.forEach((path, i) => path.setAttribute("d", shown[i]));
  replay.querySelector("output").textContent = shown[3];
}
function pause() {
  timer = clearInterval(timer);
  play.textContent = "Play";
}
slider.oninput = () => show(slider.valueAsNumber);
back.onclick = () => { pause(); show(slider.valueAsNumber - 1); };
next.onclick = () => { pause(); show(slider.valueAsNumber + 1); };
play.onclick = () => {
  if (timer) return pause();
  if (slider.value === slider.max) show(0);
  play.textContent = "Pause";
  timer = setInterval(() => slider.value === slider.max ? pause() : show(slider.valueAsNumber + 1),
                      Math.max(15, Math.min(600, 20000 / steps.length)));
};
show(0);
)js";

struct Step {
  RowId row;
  std::size_t epoch;
  std::array<double, 3> weights;  // the last is the bias
};

/// Appends each update to `steps`, and returns the caption that describes how training ended.
std::string record_updates(const Matrix& x, const Labels& y, std::vector<Step>& steps) {
  struct StepLimitReached {};
  std::size_t epoch = 1;
  TrainArguments arguments;
  arguments.on_epoch = [&](const EpochReport&) { ++epoch; };
  arguments.on_update = [&](std::uint32_t row, auto coef, auto bias) {
    if (steps.size() == max_updates) throw StepLimitReached{};
    steps.push_back({row, epoch, {coef[0], coef[1], bias[0]}});
  };
  Options options(Algorithm::classic);
  options.max_iter = max_updates + 1;
  try {
    const Model model = fit(x, y, options, arguments);
    return format_text("Epoch {} has no mistakes, so training stops.", model.epochs());
  } catch (const StepLimitReached&) {
    return "The replay ends here, but the mistakes go on.";
  }
}

}  // namespace

std::string render_replay(const Probe& probe, const Table& table) {
  if (probe.features != 2) return "";
  Executor executor(probe.options.execution);
  Pipeline pipeline;
  const Encoded encoded = fit_pipeline(pipeline, table, probe.options.features, executor);
  const Matrix x = view(encoded);
  Labels y = get_training_labels(table, probe.options.features);
  if (y.classes.size() > 2) {
    const auto chosen = std::ranges::max_element(probe.separations, {}, &Separation::separable);
    y = binarize_labels(y, chosen->label);
  }
  std::vector<Step> steps;
  const std::string final_caption = record_updates(x, y, steps);

  const auto names = pipeline.feature_names();
  std::vector<Point> points(table.rows);
  RowBuffer buffer;
  for (std::size_t row = 0; row < table.rows; ++row) {
    const RowView features = buffer.read(x, row);
    for (std::size_t k = 0; k < features.size; ++k) {
      points[row].at(features.column(k)) = features.values[k];
    }
  }
  Figure figure{"The textbook loop", {}, {names[0]}, {names[1]}};
  figure.notes = {"It starts from zero, takes the rows in order, and updates on each mistake."};
  fit_axes(figure, points);
  const auto background = make_rectangle(figure.x.low, figure.x.high, figure.y.low, figure.y.high);
  figure.series = {{area, get_class_colour(0, 0.18), {background}},
                   {area, get_class_colour(1, 0.18)},
                   {line, text_colour}};
  draw_points(figure, points, y, Series::Kind::points);
  figure.series.push_back({rings, text_colour, {}, "the mistake", 0, 16});

  const Canvas canvas(figure);
  Json frames = Json::array({{"", "", "", "Before the first update, every weight is 0."}});
  for (const auto& [row, epoch, weights] : steps) {
    ScoreGrid grid{1};
    for (std::size_t corner = 0; corner < 4; ++corner) {
      const auto [u, v] = grid.get_corner(figure, corner);
      grid.scores.values.push_back(weights[0] * u + weights[1] * v + weights[2]);
    }
    Region region = trace_region(figure, grid, 1);
    const std::string caption = format_text(
        "Update {} of {}, in epoch {}, on row {}: the weights are {:.6g} and {:.6g}, and "
        "the bias is {:.6g}. {}",
        frames.size(), steps.size(), epoch, row + (probe.options.for_command ? 1 : 0), weights[0],
        weights[1], weights[2], frames.size() == steps.size() ? final_caption : "");
    frames.push_back({canvas.to_path_data({area, "", std::move(region.polygons)}),
                      canvas.to_path_data({line, "", std::move(region.border)}),
                      canvas.to_path_data({rings, "", {{points[row]}}, "", 0, 16}), caption});
  }
  return format_text(R"(<section id="replay" data-steps="{}"><h2>Replay</h2>
<p><button>Back</button> <button>Play</button> <button>Next</button>
<input type="range" min="0" max="{}" value="0" aria-label="update"></p>
<p><output></output></p>{}</section>
<script>{}</script>
)",
                     escape_markup(frames.dump()), steps.size(), to_svg(figure), script);
}

}  // namespace rosenblatt
