#pragma once

#include <stdexcept>

namespace rosenblatt {

/// The base of the library's errors. Messages and notes name options in backticks: `label`.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Rows, labels, weights or a model file that cannot be used. The message names the location.
struct DataError : Error {
  using Error::Error;
};

/// An option that is out of range, or that does not suit the algorithm or the call.
struct OptionError : Error {
  using Error::Error;
};

/// The operating system refused a read or a write.
struct FileError : Error {
  FileError(const std::string& message, int code) : Error(message), code(code) {}
  int code;  ///< the errno value
};

}  // namespace rosenblatt
