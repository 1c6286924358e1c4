// Training on a Table, and the calls that need one.
#include "data/string_column.hpp"
#include "frame.hpp"
#include "io/arrow/training_table.hpp"
#include "rosenblatt/audit.hpp"
#include "rosenblatt/explain.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt::python {
namespace {

Table read_training_table(nb::handle source, const Labels& y, ReadOptions options,
                          bool infers_kinds, std::size_t threads) {
  const Frame frame = view_frame(source);
  options.execution = make_interruptible(threads);
  return run_without_gil([&] { return make_training_table(frame, y, options, infers_kinds); });
}

/// The distinct strings of a column, and each row's index among them. None if a cell is empty.
nb::object factorize_strings(nb::handle source) {
  const Frame frame = view_frame(source);
  StringColumnBuilder builder;
  std::string buffer;
  for (const FrameColumn::Chunk& chunk : frame.columns.at(0).get_chunks()) {
    for (std::size_t row = 0; row < chunk.cells->size; ++row) {
      const std::string_view cell = chunk.cells->format_cell(row, '.', buffer);
      if (cell.empty()) return nb::none();
      builder.add(cell);
    }
  }
  nb::list distinct;
  const Strings& dictionary = builder.column.dictionary;
  for (std::size_t code = 0; code < dictionary.size(); ++code) distinct.append(dictionary[code]);
  return nb::make_tuple(to_numpy(std::move(builder.column.codes)), distinct);
}

Model fit_table(const Table& table, const Recipe& recipe,
                const std::optional<ArrayOf<double>>& sample_weights, std::size_t threads) {
  TrainArguments arguments{.execution = make_interruptible(threads)};
  if (sample_weights) arguments.sample_weights = as_span<double>(*sample_weights);
  return run_without_gil([&] { return fit(table, recipe, arguments); });
}

/// An untrained model with a pipeline that is fitted to the table, and the table's features.
nb::tuple start_stream(const Table& table, const Recipe& recipe, std::size_t threads) {
  const Recipe resolved = resolve_recipe(recipe, table.schema);
  const Execution execution = make_interruptible(threads);
  Executor executor(execution);
  const auto pipeline = std::make_shared<Pipeline>();
  Encoded x =
      run_without_gil([&] { return fit_pipeline(*pipeline, table, resolved.features, executor); });
  Model model;
  model.options = resolved.options;
  model.pipeline = pipeline;
  return nb::make_tuple(std::move(model), to_python_features(std::move(x), table));
}

/// For each row, the fields of the command's JSON. `classes` has the labels as Python objects.
nb::list explain_rows(const Model& model, const Table& table, const nb::list& classes,
                      std::size_t top, bool rules, std::size_t threads) {
  const auto explanations = run_without_gil(
      [&] { return explain(model, table, {top, rules, make_interruptible(threads)}); });
  nb::list rows;
  for (const Explanation& explanation : explanations) {
    nb::list contributions;
    for (const auto& [feature, value, cell] : explanation.contributions) {
      nb::dict entry;
      entry["feature"] = feature;
      entry["value"] = value;
      if (!cell.empty()) entry["cell"] = cell;
      contributions.append(entry);
    }
    nb::dict row;
    row["label"] = classes.attr("__getitem__")(explanation.label);
    row["score"] = explanation.score;
    row["bias"] = explanation.bias;
    row["contributions"] = contributions;
    row["rest"] = explanation.rest;
    rows.append(row);
  }
  return rows;
}

std::vector<SuspectRow> audit_table(const Table& table, std::size_t count, const Recipe& recipe,
                                    std::size_t fold_count, std::size_t threads) {
  Folds folds;
  folds.count = fold_count;
  folds.seed = static_cast<std::uint32_t>(recipe.options.seed);
  folds.execution = make_interruptible(threads);
  return audit(table, count, recipe, folds);
}

}  // namespace

void bind_tables(nb::module_& module) {
  nb::class_<Recipe>(module, "Recipe").def("__init__", [](Recipe* self, const nb::dict& values) {
    Recipe recipe;
    set_options_from(recipe, values);
    new (self) Recipe(std::move(recipe));
  });
  nb::class_<ReadOptions>(module, "ReadOptions")
      .def(nb::init<>())
      .def_rw("numeric", &ReadOptions::numeric)
      .def_rw("categorical", &ReadOptions::categorical)
      .def_rw("text", &ReadOptions::text)
      .def_rw("ignore", &ReadOptions::ignore)
      .def_rw("missing", &ReadOptions::missing)
      .def_rw("decimal", &ReadOptions::decimal);
  nb::class_<SuspectRow>(module, "SuspectRow")
      .def_ro("row", &SuspectRow::row)
      .def_ro("labels", &SuspectRow::labels)
      .def_ro("suggested_labels", &SuspectRow::suggested_labels)
      .def_ro("suspicion", &SuspectRow::suspicion);

  using namespace nb::literals;
  module.def("read_training_table", read_training_table);
  module.def("factorize_strings", factorize_strings);
  module.def("fit_table", fit_table, "table"_a, "recipe"_a, "sample_weights"_a.none(), "threads"_a);
  module.def("start_stream", start_stream);
  module.def("explain", explain_rows);
  module.def("audit", audit_table, nb::call_guard<GilRelease>());
}

}  // namespace rosenblatt::python
