// A file's bytes as UTF-8: decompressed and, if asked, converted.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "io/file.hpp"
#include "rosenblatt/read.hpp"

namespace rosenblatt {

class ByteStream {
 public:
  static constexpr int poll_timeout_ms = 20;

  virtual ~ByteStream() = default;
  /// The number of bytes read: 0 if none came within `poll_timeout_ms`, and nothing at the end.
  virtual std::optional<std::size_t> read(std::span<char> destination) = 0;
};

/// What a stream has found out about its file.
struct StreamStatus {
  std::size_t consumed_bytes = 0;          ///< of the file
  std::optional<Format> converted_format;  ///< set if the text comes from the converter
  std::vector<std::string> notes;
};

/// `file` and `status` must outlive the stream.
std::unique_ptr<ByteStream> open_stream(InputFile& file, const ReadOptions& options,
                                        StreamStatus& status);

}  // namespace rosenblatt
