#include <ranges>

#include "data/cell.hpp"
#include "data/checks.hpp"
#include "data/row_view.hpp"
#include "data/unicode.hpp"
#include "features/transforms/one_hot_encoder.hpp"
#include "features/unseen_values.hpp"
#include "frame.hpp"
#include "io/read/cursor.hpp"
#include "runtime/format.hpp"
#include "workflow/column_kind_check.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt::python {
namespace {

/// Returns the features as `view_rows` takes them. With `grow`, the model gets a larger pipeline.
nb::object encode_table(Model& model, const Table& table, bool grow, std::size_t threads) {
  const Execution execution = make_interruptible(threads);
  Executor executor(execution);
  const auto pipeline = get_pipeline(model);
  const auto grown = grow ? std::make_shared<Pipeline>(*pipeline) : nullptr;
  Encoded encoded = run_without_gil([&] {
    return grow ? grow_pipeline(*grown, table, executor) : encode(*pipeline, table, executor);
  });
  if (grow) model.pipeline = grown;

  return to_python_features(std::move(encoded), table);
}

/// What the command would print about these rows, and what a DataFrame cannot represent.
std::vector<std::string> find_warnings(const Pipeline& pipeline, const Table& table) {
  std::vector<std::string> warnings;
  if (table.rows > 1) {  // one unseen value is no evidence
    UnseenValueDetector detector(pipeline);
    detector.add_rows(table);
    warnings = detector.format_warnings();
  }
  warnings.append_range(table.notes);
  for (const Slot& slot : find_slots(pipeline.schema, ColumnKind::categorical)) {
    const auto* encoder = pipeline.find<OneHotEncoder>();
    if (encoder == nullptr || !encoder->is_distinct(python_none, slot.index)) continue;
    const Strings& values = table.string_columns[slot.index].dictionary;
    const auto contains = [&](std::string_view cell) {
      return std::ranges::contains(std::views::iota(0UZ, values.size()), cell,
                                   [&](std::size_t code) { return values[code]; });
    };
    if (contains("") && !contains(python_none)) {
      warnings.push_back(
          format_text("in the column {}, the model tells the category 'None' from a missing value, "
                      "but pandas reads both as NaN; pass keep_default_na=False to read_csv",
                      quote(pipeline.schema.columns[slot.column].name)));
    }
  }
  return warnings;
}

/// Reads rows for one model. It is kept between calls, since building the schema is slow.
class TableReader {
 public:
  explicit TableReader(const Model& model)
      : pipeline_(get_pipeline(model)), schema_(get_input_schema(model)) {}

  /// Returns the Table, and warnings about its rows.
  [[nodiscard]] nb::tuple read_frame(nb::handle source, std::size_t threads) const {
    const Frame frame = view_frame(source);
    Table table;
    auto warnings = run_without_gil([&] {
      table = make_table(schema_, frame, make_interruptible(threads));
      check_column_kinds(*pipeline_, table, "X");
      return find_warnings(*pipeline_, table);
    });
    return nb::make_tuple(std::move(table), std::move(warnings));
  }

  [[nodiscard]] Table read_sparse(nb::handle x) const {
    const Rows rows = view_rows(x);
    check_rows(rows.matrix);
    Table table;
    table.schema = schema_;
    table.rows = row_count(rows.matrix);
    table.numbers = sort_row_indices(rows.matrix);
    return table;
  }

 private:
  std::shared_ptr<const Pipeline> pipeline_;
  Schema schema_;
};

/// The cells of a line that is written as the training file's were.
std::vector<std::string> split_line(const Model& model, const std::string& line) {
  const std::string text = line.substr(0, line.find_last_not_of("\r\n") + 1) + '\n';
  const char delimiter = model.pipeline ? model.pipeline->schema.delimiter : ',';
  Cursor cursor(text, 1);
  std::vector<std::string> cells;
  while (!cursor.at_end()) cells.emplace_back(cursor.take_cell({delimiter}));
  return cells;
}

}  // namespace

nb::object to_python_features(Encoded encoded, const Table& table) {
  const std::size_t width = column_count(view(encoded));
  auto* owned = std::get_if<OwnedMatrix>(&encoded);
  OwnedMatrix x = owned != nullptr ? std::move(*owned) : OwnedMatrix(table.numbers);
  if (x.offsets.empty()) return to_numpy(std::move(x.values), {table.rows, width});
  return nb::make_tuple(to_numpy(std::move(x.values)), to_numpy(std::move(x.indices)),
                        to_numpy(std::move(x.offsets)), width);
}

void bind_raw_rows(nb::module_& module) {
  nb::class_<TableReader>(module, "TableReader")
      .def(nb::init<const Model&>())
      .def("read_frame", &TableReader::read_frame)
      .def("read_sparse", &TableReader::read_sparse);
  module.def("encode_table", encode_table);
  module.def("split_line", split_line);
}

}  // namespace rosenblatt::python
