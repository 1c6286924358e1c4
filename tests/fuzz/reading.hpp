#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "rosenblatt/rosenblatt.hpp"

namespace rosenblatt {

/// Trains on the bytes, then reads them for that model. An Error is fine; anything else is a fault.
inline void fuzz_reader(const std::uint8_t* bytes, std::size_t size, Format format) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes, size, 0) < 0) std::abort();
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  // Detection would start the converter for Parquet and workbooks.
  const bool detects_format = size % 3 == 0 && size > 0 && bytes[0] != 'P' && bytes[0] != 0xd0;
  const ReadOptions options{.format = detects_format ? Format::detect : format,
                            .skip_bad_lines = size % 2 == 0};
  Recipe recipe{Algorithm::classic};
  recipe.options.max_iter = 1;
  std::string saved;
  try {
    const Model model = fit(read_table(path, options), recipe);
    saved = serialize(model);
    read_batches(path, model, size % 5 == 0, options,
                 [&](const Table& table) { predict(model, table); });
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
  if (!saved.empty()) deserialize(saved);  // what was saved must open
}

}  // namespace rosenblatt
