// Tables from the Arrow C stream interface. No Arrow library is needed.
#pragma once

#include <cstdint>

#include "rosenblatt/read.hpp"

// The ABI of https://arrow.apache.org/docs/format/CDataInterface.html, under its standard guards.
extern "C" {
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema* out);
  int (*get_next)(ArrowArrayStream*, ArrowArray* out);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};
#endif
}

namespace rosenblatt {

// Both read the stream to its end. The caller releases it.

/// A training table, with the column kinds that `read_table` infers for the same rows in a file.
/// A dictionary-encoded column is categorical. Of `options`, this reads `columns`, `ignore`,
/// `numeric`, `categorical`, `text`, `missing`, `decimal` and `execution`.
Table read_arrow(ArrowArrayStream& stream, Labels labels, const ReadOptions& options = {});

/// Rows for a model whose `input_schema` is `schema`.
Table read_arrow(ArrowArrayStream& stream, const Schema& schema, const Execution& execution = {});

}  // namespace rosenblatt
