#include "cli/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "cli/option_text.hpp"
#include "data/unicode.hpp"
#include "io/file.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {

namespace {

std::FILE* result_stream = stdout;

}  // namespace

void redirect_results() { result_stream = stderr; }

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), result_stream) != text.size() ||
      std::fflush(result_stream) != 0) {
    throw_file_error("write to", "standard output");
  }
}

void print_json(const Json& json) {
  print(json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
}

void note(std::string_view text) {
  std::fputs((escape_unprintable(translate_options(text)) + '\n').c_str(), stderr);
}

void Progress::show(double done, double total, std::string_view text) {
  if (Clock::now() < next_) return;
  next_ = Clock::now() + std::chrono::milliseconds(100);
  if (isatty(STDERR_FILENO) == 0) return;
  constexpr int width = 24;
  std::string bar;
  if (total > 0) {
    const double fraction = std::min(done / total, 1.0);
    bar = format_text("[{:<{}}] {:3.0f}% ",
                      std::string(static_cast<std::size_t>(fraction * width), '#'), width,
                      100 * fraction);
  }
  std::fputs(format_text("\r{}{}\x1b[K", bar, text).c_str(), stderr);
  visible_ = true;
}

void Progress::clear() {
  if (std::exchange(visible_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace rosenblatt::cli
