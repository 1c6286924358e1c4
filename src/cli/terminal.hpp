// Results go to standard output; notes and progress to standard error.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "data/string_format.hpp"
#include "report/text.hpp"
#include "serialization/json_values.hpp"

namespace rosenblatt::cli {

/// Writes at once, and throws FileError if it cannot.
void print(std::string_view text);
/// Makes `print` write to standard error, for when an output file is standard output.
void redirect_results();
void print_json(const Json& json);
/// Writes a line to standard error, with the library's option names as flags.
void note(std::string_view text);

/// A bar that appears only on a terminal, and only once the work has taken a while.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// With a total of 0 there is no bar, only the text.
  void show(double done, double total, std::string_view text);
  /// A callback for ReadOptions.
  auto make_byte_callback() {
    return [this](std::size_t done, std::size_t total) {
      show(static_cast<double>(done), static_cast<double>(total),
           std::to_string(done / 1'000'000) + " MB read");
    };
  }
  /// A callback for Folds.
  auto make_fit_callback() {
    return [this](std::size_t done, std::size_t all) {
      show(static_cast<double>(done), static_cast<double>(all),
           std::to_string(done) + " of " + format_count(all, "fit"));
    };
  }
  void clear();

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(300);
  bool visible_ = false;
};

}  // namespace rosenblatt::cli
