#include "frame.hpp"

#include <cmath>

#include "io/arrow/import.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::python {
namespace {

/// The buffer protocol is several times as fast as nb::ndarray, which shows in a call on one row.
struct PythonBuffer : Py_buffer {
  PythonBuffer(nb::handle array, int dimension_count) : Py_buffer{} {
    if (PyObject_GetBuffer(array.ptr(), this, PyBUF_RECORDS_RO) != 0) throw nb::python_error();
    if (ndim == dimension_count) return;
    PyBuffer_Release(this);
    throw nb::value_error("a column of X must have one dimension");
  }
  PythonBuffer(const PythonBuffer&) = delete;
  PythonBuffer& operator=(const PythonBuffer&) = delete;
  ~PythonBuffer() { PyBuffer_Release(this); }
};

const PythonBuffer& hold_buffer(Frame& frame, nb::handle array, int dimension_count) {
  const auto buffer = std::make_shared<PythonBuffer>(array, dimension_count);
  frame.owners.push_back(buffer);
  return *buffer;
}

/// The column that starts `offset` bytes into the buffer.
std::unique_ptr<CellArray> view_numbers(const PythonBuffer& buffer, std::ptrdiff_t offset) {
  const char* data = static_cast<const char*>(buffer.buf) + offset;
  const char code = std::string_view(buffer.format).back();
  if (code == '?') {
    return make_boolean_array(buffer.shape[0], StridedValues<char>{data, buffer.strides[0]});
  }
  const auto kind = std::string_view("efdg").contains(code)    ? NumberKind::floating_point
                    : std::string_view("bhilq").contains(code) ? NumberKind::signed_integer
                                                               : NumberKind::unsigned_integer;
  return make_number_array(kind, buffer.itemsize, data, buffer.strides[0], buffer.shape[0]);
}

/// Replaces item `row` of `cells` with its text, if it is neither a string nor a number.
/// Returns nothing for a container.
std::optional<MixedCell> view_object(const nb::list& cells, std::size_t row) {
  const nb::handle cell = PyList_GET_ITEM(cells.ptr(), row);
  if (PyUnicode_Check(cell.ptr())) {
    Py_ssize_t size = 0;
    const char* text = PyUnicode_AsUTF8AndSize(cell.ptr(), &size);
    if (text == nullptr) throw nb::python_error();
    return std::string_view(text, size);
  }
  if (PyFloat_Check(cell.ptr())) return PyFloat_AS_DOUBLE(cell.ptr());
  if (cell.is_none()) return std::string_view();
  // A larger integer may name a category, and a double would merge it with the next.
  if (double value = 0;
      PyLong_CheckExact(cell.ptr()) && nb::try_cast(cell, value) && std::abs(value) < 0x1p53) {
    return value;
  }
  if (nb::hasattr(cell, "__len__")) return std::nullopt;
  const nb::str text(cell);
  cells[row] = text;
  const std::string_view view = text.c_str();
  return view == "<NA>" || view == "NaT" ? std::string_view() : view;
}

std::unique_ptr<CellArray> view_objects(Frame& frame, nb::handle source) {
  // The copy keeps the strings alive if another thread changes the list.
  const auto cells = std::make_shared<nb::list>(
      nb::steal<nb::list>(PyList_GetSlice(source.ptr(), 0, PY_SSIZE_T_MAX)));
  if (!cells->is_valid()) throw nb::python_error();
  frame.owners.push_back(cells);
  std::vector<MixedCell> views(cells->size());
  for (std::size_t row = 0; row < views.size(); ++row) {
    if (const auto view = view_object(*cells, row)) {
      views[row] = *view;
      continue;
    }
    const nb::str type = nb::inst_name(PyList_GET_ITEM(cells->ptr(), row));
    if (!frame.names.empty()) {
      return make_unsupported_array(format_text("the {} in row {}", type.c_str(), row),
                                    views.size());
    }
    // A matrix of objects gets NumPy's exception and wording, which scikit-learn's checks match.
    throw nb::type_error(
        format_text("row {}, column {}: the argument must be a string, a number or a date, not {}",
                    row, frame.columns.size(), type.c_str())
            .c_str());
  }
  return make_mixed_array(std::move(views));
}

Frame view_stream(nb::handle source) {
  const nb::object capsule = source.attr("__arrow_c_stream__")();
  auto* stream =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream"));
  if (stream == nullptr) throw nb::python_error();
  return run_without_gil([&] { return import_arrow_stream(*stream); });
}

std::unique_ptr<CellArray> view_array(Frame& frame, nb::handle source);

std::unique_ptr<CellArray> view_encoded(Frame& frame, nb::handle source) {
  const auto encoding = nb::cast<std::string_view>(source[0]);
  const PythonBuffer& values = hold_buffer(frame, source[1], 1);
  if (encoding == "category") {
    auto dictionary = view_array(frame, source[2]);
    if (!dictionary) throw nb::type_error("the categories must be an array or a list");
    return std::make_unique<CategoryArray>(view_numbers(values, 0), std::move(dictionary));
  }
  return make_time_array(encoding == "timestamp" ? CellType::timestamp : CellType::number,
                         nb::cast<std::int64_t>(source[2]), values.itemsize,
                         static_cast<const char*>(values.buf), values.strides[0], values.shape[0]);
}

/// Null if the source is a stream.
std::unique_ptr<CellArray> view_array(Frame& frame, nb::handle source) {
  if (PyObject_CheckBuffer(source.ptr()) != 0) {
    return view_numbers(hold_buffer(frame, source, 1), 0);
  }
  if (nb::isinstance<nb::list>(source)) return view_objects(frame, source);
  return nb::isinstance<nb::tuple>(source) ? view_encoded(frame, source) : nullptr;
}

FrameColumn view_column(Frame& frame, nb::handle source) {
  auto cells = view_array(frame, source);
  if (!cells) {
    Frame stream = view_stream(source);
    frame.owners.append_range(stream.owners);
    if (stream.names.empty() && stream.columns.size() == 1) return std::move(stream.columns[0]);
    cells = make_unsupported_array("a struct", stream.count_rows());
  }
  FrameColumn column;
  column.append_chunk(std::move(cells));
  return column;
}

}  // namespace

Frame view_frame(nb::handle source) {
  Frame frame;
  if (PyObject_CheckBuffer(source.ptr()) != 0) {
    const PythonBuffer& matrix = hold_buffer(frame, source, 2);
    frame.columns.resize(matrix.shape[1]);
    for (std::ptrdiff_t c = 0; c < matrix.shape[1]; ++c) {
      frame.columns[c].append_chunk(view_numbers(matrix, c * matrix.strides[1]));
    }
    return frame;
  }
  if (!nb::isinstance<nb::tuple>(source)) return view_stream(source);
  for (const nb::handle name : source[0]) {
    frame.names.push_back(nb::isinstance<nb::str>(name) ? nb::cast<std::string>(name) : "");
  }
  if (std::ranges::all_of(frame.names, &std::string::empty)) frame.names.clear();
  for (const nb::handle column : source[1]) frame.columns.push_back(view_column(frame, column));
  return frame;
}

}  // namespace rosenblatt::python
