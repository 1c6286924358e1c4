// Parquet files and workbooks, which the Python package's `_convert.py` turns into text.
#pragma once

#include "io/read/byte_stream.hpp"

namespace rosenblatt {

/// The converter's output if `source`, the decompressed bytes of `file`, is Parquet (as JSON Lines)
/// or a workbook (as CSV); otherwise `source` unchanged. The arguments must outlive the stream.
std::unique_ptr<ByteStream> convert_binary_formats(std::unique_ptr<ByteStream> source,
                                                   const InputFile& file,
                                                   const ReadOptions& options,
                                                   StreamStatus& status);

}  // namespace rosenblatt
