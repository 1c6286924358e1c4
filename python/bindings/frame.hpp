#pragma once

#include "convert.hpp"
#include "data/frame.hpp"
#include "features/pipeline.hpp"

namespace rosenblatt::python {

/// Views a 2-D array of numbers, an object with `__arrow_c_stream__`, or the pair (names, columns).
/// A column is a 1-D array of numbers or booleans, a list, an object with `__arrow_c_stream__`, or
/// a tuple: ("category", indices, column), or "timestamp" or "duration" with ticks and their
/// count in a day. The frame must be destroyed with the GIL held.
Frame view_frame(nb::handle source);

/// The table's features, as `view_rows` takes them.
nb::object to_python_features(Encoded encoded, const Table& table);

}  // namespace rosenblatt::python
