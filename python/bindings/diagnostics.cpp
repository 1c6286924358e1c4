#include <nanobind/stl/filesystem.h>

#include "convert.hpp"
#include "data/checks.hpp"
#include "data/random.hpp"
#include "data/row_view.hpp"
#include "io/replace_file.hpp"
#include "rosenblatt/report.hpp"

namespace rosenblatt::python {
namespace {

/// Dense rows need a name for each column.
Table make_labelled_table(nb::handle x, const Labels& y, const std::vector<std::string>& names) {
  const Rows rows = view_rows(x);
  check_rows(rows.matrix);
  Table table;
  table.rows = row_count(rows.matrix);
  (y.is_multilabel() ? check_label_lists : check_labels)(y, table.rows);
  table.schema.is_multilabel = y.is_multilabel();
  table.labels = y;
  table.numbers = is_sparse(rows.matrix) ? sort_row_indices(rows.matrix)
                                         : take_rows(rows.matrix, make_row_indices(table.rows));
  table.schema.width = table.numbers.columns;
  for (const auto& name : names) table.schema.columns.push_back({name});
  return table;
}

Probe run_probe(const Table& table, std::uint32_t seed, double time_budget, std::size_t threads) {
  return probe(table, {{}, seed, time_budget, false, make_interruptible(threads)});
}

Comparison run_compare(const Table& table, const std::vector<std::string>& names, std::size_t folds,
                       std::uint32_t seed, std::size_t threads) {
  std::vector<Algorithm> algorithms;
  std::ranges::transform(names, std::back_inserter(algorithms), parse_algorithm);
  return compare(table, algorithms, {}, {folds, seed, make_interruptible(threads)});
}

nb::list results(const Comparison& comparison) {
  nb::list all;
  for (const AlgorithmResult& contender : comparison.results) {
    nb::dict result;
    result["algorithm"] = contender.algorithm;
    result["accuracy"] = contender.accuracy;
    result["accuracy_std"] = contender.accuracy_std;
    result["seconds"] = contender.seconds;
    all.append(result);
  }
  return all;
}

}  // namespace

void bind_diagnostics(nb::module_& module) {
  using released = nb::call_guard<GilRelease>;
  nb::class_<Table>(module, "Table")
      .def(nb::new_(&make_labelled_table))
      .def_ro("rows", &Table::rows);
  nb::class_<Separation>(module, "Separation")
      .def_ro("separable", &Separation::separable)
      .def_prop_ro("coef", [](const Separation& found) { return to_numpy(found.coef); })
      .def_ro("intercept", &Separation::intercept)
      .def_ro("radius", &Separation::radius)
      .def_ro("margin", &Separation::margin)
      .def_ro("margin_is_best", &Separation::margin_is_best)
      .def_prop_ro("bound", &Separation::bound)
      .def_ro("updates", &Separation::updates)
      .def_ro("epochs", &Separation::epochs)
      .def_ro("converged", &Separation::converged)
      .def_ro("rows", &Separation::rows)
      .def_ro("weights", &Separation::weights)
      .def("__repr__", [](const Separation& found) {
        return nb::str("Separation(separable={}, margin={:.5g}, rows={})")
            .format(found.separable, found.margin, found.rows);
      });
  nb::class_<Finding>(module, "Finding")
      .def_ro("kind", &Finding::kind)
      .def_ro("matters", &Finding::matters)
      .def_ro("text", &Finding::text)
      .def_ro("option", &Finding::python)
      .def_ro("numbers", &Finding::numbers)
      .def_ro("rows", &Finding::rows)
      .def("__repr__", [](const Finding& finding) { return finding.text; });
  nb::class_<Probe>(module, "Probe")
      .def(nb::new_(&run_probe), released())
      .def_prop_ro("separable", &Probe::separable)
      .def_ro("separations", &Probe::separations)
      .def_ro("findings", &Probe::findings)
      .def("text", nb::overload_cast<const Probe&>(to_text))
      .def("fragment", render_html_fragment, released())
      .def(
          "save_page",
          [](const Probe& found, const Table& table, std::string_view title,
             const std::filesystem::path& path) {
            replace_file(path, render_html_page(found, table, title));
          },
          released());

  nb::class_<Comparison>(module, "Comparison")
      .def_prop_ro("results", results)
      .def_ro("pick", &Comparison::pick)
      .def("__repr__", nb::overload_cast<const Comparison&>(to_text));
  module.def("compare", run_compare, released());
}

}  // namespace rosenblatt::python
