#include "io/read/converter.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "data/unicode.hpp"
#include "io/child_process.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

/// "PAR1" could start a CSV header, so the first byte of Parquet's first page header is included.
constexpr std::array<std::pair<std::string_view, Format>, 3> signatures{
    {{"PAR1\x15", Format::parquet}, {"PK\3\4", Format::xlsx}, {"\xd0\xcf\x11\xe0", Format::xlsx}}};

/// Runs `_convert.py` without importing its package, which would import scikit-learn.
constexpr const char* launcher = R"(
import importlib.util, runpy, sys
package = importlib.util.find_spec("rosenblatt")
if package is None or package.origin is None:
    sys.exit(f"{sys.executable} has no package rosenblatt; run: pip install 'rosenblatt[{sys.argv[1]}]'")
runpy.run_path(package.submodule_search_locations[0] + "/_convert.py", run_name="__main__")
)";

std::string find_interpreter() {
  std::error_code error;
  const auto sibling =
      std::filesystem::read_symlink("/proc/self/exe", error).replace_filename("python3");
  return !error && access(sibling.c_str(), X_OK) == 0 ? sibling.string() : "python3";
}

class ConverterStream final : public ByteStream {
 public:
  ConverterStream(std::unique_ptr<ByteStream> source, const InputFile& file,
                  const ReadOptions& options, StreamStatus& status)
      : source_(std::move(source)), file_(file), options_(options), status_(status) {}

  std::optional<std::size_t> read(std::span<char> destination) override {
    if (is_text_) return source_->read(destination);
    if (process_) return read_converted(destination);
    if (!status_.converted_format) return detect_format(destination);
    // Both formats have their index at the end, so a pipe or a compressed file is copied first.
    const auto count = source_->read(destination);
    if (count) {
      append_to_copy(destination.first(*count));
    } else {
      start_converter(copy_.value);
    }
    return 0;
  }

 private:
  std::optional<std::size_t> detect_format(std::span<char> destination) {
    const auto count = source_->read(destination.first(destination.size() - start_.size()));
    start_.append(destination.data(), count.value_or(0));
    Format format = options_.format;
    for (const auto& [signature, signed_format] : signatures) {
      if (count && start_.size() < signature.size() && signature.starts_with(start_)) return 0;
      if (format == Format::detect && start_.starts_with(signature)) format = signed_format;
    }
    if (start_.empty()) return std::nullopt;
    if (format != Format::parquet && format != Format::xlsx) {
      is_text_ = true;
      std::ranges::copy(start_, destination.begin());
      return start_.size();
    }
    if (!options_.encoding.empty()) {
      throw OptionError(file_.name + " is not a text file, so `encoding` does not apply");
    }
    status_.converted_format = format;
    std::string file_start(start_.size(), '\0');
    if (pread(file_.get_descriptor(), file_start.data(), file_start.size(), 0) > 0 &&
        file_start == start_) {
      status_.consumed_bytes = file_.size;
      start_converter(file_.get_descriptor());
    } else {
      copy_.value = create_temporary_file();
      append_to_copy(start_);
    }
    return 0;
  }

  void append_to_copy(std::span<const char> bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = write(copy_.value, bytes.data(), bytes.size());
      if (count < 0) throw_file_error("write a temporary copy of", file_.name);
      bytes = bytes.subspan(count);
    }
  }

  void start_converter(int descriptor) {
    lseek(descriptor, 0, SEEK_SET);
    const std::string extra = status_.converted_format == Format::parquet ? "parquet" : "xlsx";
    // -P keeps the current directory off the module path.
    const std::array<std::string, 5> arguments{find_interpreter(), "-P", "-c", launcher, extra};
    try {
      process_.emplace(arguments, descriptor);
    } catch (const FileError& error) {
      throw FileError(format_text("{}: {}. Reading {} needs Python 3.11 or later, and: pip install "
                                  "'rosenblatt[{}]'",
                                  file_.name, error.what(), extra, extra),
                      error.code);
    }
  }

  /// On standard error the converter writes its notes before any row, and "done" after the last.
  std::optional<std::size_t> read_converted(std::span<char> destination) {
    const auto count = process_->read(destination, poll_timeout_ms);
    if (count == 0 || (count && has_read_notes_)) return count;
    if (!count) process_->wait_for_exit();
    const std::string report = process_->read_error_output();
    std::string_view last_line = "the converter ended before the last row";
    bool is_done = false;
    for (const auto characters : std::views::split(report, '\n')) {
      const std::string_view line(characters);
      constexpr std::string_view note_prefix = "note: ";
      is_done = is_done || line == "done";
      if (!line.starts_with(note_prefix)) {
        if (!line.empty()) last_line = line;
      } else if (!has_read_notes_) {
        status_.notes.push_back(escape_unprintable(line.substr(note_prefix.size())));
      }
    }
    has_read_notes_ = true;
    if (count || is_done) return count;
    throw DataError(format_text("{}: {}", file_.name, escape_unprintable(last_line)));
  }

  std::unique_ptr<ByteStream> source_;
  const InputFile& file_;
  const ReadOptions& options_;
  StreamStatus& status_;
  std::string start_;
  FileDescriptor copy_;
  std::optional<ChildProcess> process_;
  bool is_text_ = false;
  bool has_read_notes_ = false;
};

}  // namespace

std::unique_ptr<ByteStream> convert_binary_formats(std::unique_ptr<ByteStream> source,
                                                   const InputFile& file,
                                                   const ReadOptions& options,
                                                   StreamStatus& status) {
  return std::make_unique<ConverterStream>(std::move(source), file, options, status);
}

}  // namespace rosenblatt
