#pragma once

#include "data/frame.hpp"
#include "rosenblatt/arrow.hpp"

namespace rosenblatt {

/// Views of the stream's batches, which the frame owns. A stream of structs has a named column for
/// each field, and any other stream is one unnamed column.
Frame import_arrow_stream(ArrowArrayStream& stream);

}  // namespace rosenblatt
