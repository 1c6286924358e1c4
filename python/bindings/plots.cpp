#include <nanobind/stl/array.h>

#include "convert.hpp"
#include "data/checks.hpp"
#include "rosenblatt/plot.hpp"

namespace rosenblatt::python {
namespace {

Figure regions(const nb::callable& score, nb::handle x, const Labels& y, nb::handle test_x,
               const std::optional<Labels>& test_y, bool shaded,
               std::optional<std::array<std::size_t, 2>> features, std::vector<std::string> names,
               std::vector<double> normal) {
  const Rows training = view_rows(x);
  const Rows test = test_y ? view_rows(test_x) : Rows{};
  return plot_regions(
      [&](const OwnedMatrix& rows) {
        return nb::cast<Scores>(score(to_numpy(rows.values, {row_count(rows), rows.columns})));
      },
      {training.matrix, y}, test_y ? std::optional(PlotRows{test.matrix, *test_y}) : std::nullopt,
      {shaded ? RegionStyle::shaded : RegionStyle::boundary, features, std::move(names),
       std::move(normal)});
}

Figure weights(const Model& model, std::size_t top, nb::handle x) {
  if (x.is_none()) return plot_weights(model, top);
  return plot_weights(model, top, view_rows(x).matrix);
}

/// Both have the same classes.
Figure confusion(const Labels& truth, const Labels& predicted) {
  check_labels(truth, predicted.codes.size());
  Metrics metrics;
  for (const auto& name : truth.classes.names) metrics.classes.push_back({name});
  for (std::size_t i = 0; i < truth.codes.size(); ++i) {
    ++metrics.confusion[{truth.codes[i], predicted.codes[i]}];
    ++metrics.classes[truth.codes[i]].support;
  }
  return plot_confusion(metrics);
}

}  // namespace

void bind_plots(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Series>(module, "Series")
      .def_prop_ro("kind",
                   [](const Series& series) {
                     return std::array{"area", "line", "dashes", "points", "rings"}.at(
                         static_cast<std::size_t>(series.kind));
                   })
      .def_ro("colour", &Series::colour)
      .def_ro("paths", &Series::paths)
      .def_ro("label", &Series::label)
      .def_ro("marker", &Series::marker)
      .def_ro("size", &Series::size);
  nb::class_<Axis>(module, "Axis")
      .def_ro("label", &Axis::label)
      .def_ro("low", &Axis::low)
      .def_ro("high", &Axis::high)
      .def_ro("names", &Axis::names);
  nb::class_<Caption>(module, "Caption")
      .def_ro("at", &Caption::at)
      .def_ro("text", &Caption::text)
      .def_ro("colour", &Caption::colour);
  nb::class_<Figure>(module, "Figure")
      .def_ro("title", &Figure::title)
      .def_ro("notes", &Figure::notes)
      .def_ro("x", &Figure::x)
      .def_ro("y", &Figure::y)
      .def_ro("grid", &Figure::grid)
      .def_ro("series", &Figure::series)
      .def_ro("captions", &Figure::captions);

  module.def("plot_regions", regions, "score"_a, "x"_a, "y"_a, "test_x"_a.none(), "test_y"_a.none(),
             "shaded"_a, "features"_a.none(), "names"_a, "normal"_a);
  module.def("plot_weights", weights, "model"_a, "top"_a, "x"_a.none());
  module.def("plot_confusion", confusion);
  module.def("plot_effect", plot_effect, nb::call_guard<GilRelease>());
  module.def("plot_mistakes", plot_mistakes);
  module.def("plot_loss", plot_loss);
}

}  // namespace rosenblatt::python
