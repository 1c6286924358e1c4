#include "io/read/byte_stream.hpp"

#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <utility>

#include "io/read/converter.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

class FileStream final : public ByteStream {
 public:
  FileStream(InputFile& file, std::size_t& consumed_bytes)
      : file_(file), consumed_bytes_(consumed_bytes) {}

  std::optional<std::size_t> read(std::span<char> destination) override {
    if (file_.size == 0 && !file_.is_ready(poll_timeout_ms)) return 0;
    const std::size_t count = file_.read(destination);
    consumed_bytes_ += count;
    return count > 0 ? std::optional(count) : std::nullopt;
  }

 private:
  InputFile& file_;
  std::size_t& consumed_bytes_;
};

/// Converts from the front of `in` to the front of `out`, and shortens both by what it used.
/// Returns whether the input may end here.
using Convert = std::function<bool(std::span<char>& in, std::span<char>& out)>;

/// Writes any output that a converter holds back until the end of the input, and returns its size.
using Flush = std::function<std::size_t(std::span<char> out)>;

class ConvertedStream final : public ByteStream {
 public:
  ConvertedStream(std::unique_ptr<ByteStream> source, Convert convert, std::string pending,
                  std::string name, Flush flush = {})
      : source_(std::move(source)),
        convert_(std::move(convert)),
        flush_(std::move(flush)),
        buffer_(std::move(pending)),
        name_(std::move(name)) {}

  std::optional<std::size_t> read(std::span<char> destination) override {
    while (true) {
      std::span<char> in = std::span(buffer_).subspan(used_);
      std::span<char> out = destination;
      const bool may_end = convert_(in, out);
      const bool progressed = in.size() < buffer_.size() - used_ || out.size() < destination.size();
      if (progressed) complete_ = may_end;
      used_ = buffer_.size() - in.size();
      if (out.size() < destination.size()) return destination.size() - out.size();
      if (progressed) continue;

      buffer_.erase(0, std::exchange(used_, 0));
      const std::size_t pending_size = buffer_.size();
      buffer_.resize(pending_size + (1 << 16));
      const auto count = source_->read(std::span(buffer_).subspan(pending_size));
      buffer_.resize(pending_size + count.value_or(0));
      if (!count && (pending_size > 0 || !complete_)) throw DataError(name_ + " is cut short");
      if (!count && flush_) {
        const std::size_t flushed = std::exchange(flush_, {})(destination);
        if (flushed > 0) return flushed;
      }
      if (count.value_or(0) == 0) return count;
    }
  }

 private:
  std::unique_ptr<ByteStream> source_;
  Convert convert_;
  Flush flush_;
  std::string buffer_;
  std::string name_;
  std::size_t used_ = 0;
  bool complete_ = true;
};

Convert make_gzip_decoder(const std::string& name) {
  const std::shared_ptr<z_stream> state(new z_stream{}, [](z_stream* z) {
    inflateEnd(z);
    delete z;
  });
  if (inflateInit2(state.get(), 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  return [=, between_members = false](std::span<char>& in, std::span<char>& out) mutable {
    // Tape and block devices pad the last member with zeros.
    while (between_members && !in.empty() && in[0] == '\0') in = in.subspan(1);
    if (between_members && in.empty()) return true;
    state->next_in = reinterpret_cast<Bytef*>(in.data());
    state->avail_in = static_cast<uInt>(in.size());
    state->next_out = reinterpret_cast<Bytef*>(out.data());
    state->avail_out = static_cast<uInt>(out.size());
    const int status = inflate(state.get(), Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      throw DataError(format_text("{}: the gzip data is damaged", name));
    }
    in = in.last(state->avail_in);
    out = out.last(state->avail_out);
    return between_members = status == Z_STREAM_END && inflateReset(state.get()) == Z_OK;
  };
}

Convert make_zstd_decoder(const std::string& name) {
  const std::shared_ptr<ZSTD_DCtx> state(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_DCtx_setParameter(state.get(), ZSTD_d_windowLogMax,
                         ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);  // for --long
  return [=, between_frames = true](std::span<char>& in, std::span<char>& out) mutable {
    if (in.empty() && between_frames) return true;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(state.get(), &to, &from);
    if (ZSTD_isError(status) != 0) {
      throw DataError(
          format_text("{}: the zstd data cannot be read: {}", name, ZSTD_getErrorName(status)));
    }
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    return between_frames = status == 0;
  };
}

std::unique_ptr<ByteStream> convert_to_utf8(std::unique_ptr<ByteStream> source,
                                            const std::string& encoding, const std::string& name) {
  iconv_t handle = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) == -1) {
    throw OptionError("iconv does not support the encoding " + encoding);
  }
  const std::shared_ptr<void> state(handle, iconv_close);
  const auto convert = [=, line = std::ptrdiff_t{1}](std::span<char>& in,
                                                     std::span<char>& out) mutable {
    char* from = in.data();
    char* to = out.data();
    std::size_t from_left = in.size();
    std::size_t to_left = out.size();
    const bool failed =
        iconv(state.get(), &from, &from_left, &to, &to_left) == std::size_t(-1) && errno == EILSEQ;
    line += std::count(out.data(), to, '\n');
    if (failed) {
      throw DataError(
          format_text("{}, line {}: this is not {} text; check `encoding`", name, line, encoding));
    }
    in = in.last(from_left);
    out = out.last(to_left);
    return true;
  };
  const auto flush = [=](std::span<char> out) {
    char* to = out.data();
    std::size_t to_left = out.size();
    iconv(state.get(), nullptr, nullptr, &to, &to_left);
    return out.size() - to_left;
  };
  return std::make_unique<ConvertedStream>(std::move(source), convert, "", name, flush);
}

/// Detects compression from the first bytes that arrive.
class DecompressedStream final : public ByteStream {
 public:
  DecompressedStream(std::unique_ptr<ByteStream> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {}

  std::optional<std::size_t> read(std::span<char> destination) override {
    if (is_detected_) return source_->read(destination);
    constexpr std::string_view gzip = "\x1f\x8b";
    constexpr std::string_view zstd = "\x28\xb5\x2f\xfd";
    const auto count = source_->read(destination.first(zstd.size() - start_.size()));
    start_.append(destination.data(), count.value_or(0));
    if (count && start_.size() < zstd.size() &&
        (gzip.starts_with(start_) || zstd.starts_with(start_) ||
         std::string_view("\x50\x2a\x4d").starts_with(start_))) {
      return 0;
    }
    is_detected_ = true;
    // pzstd starts with a skippable frame, whose magic number has 16 variants.
    const bool is_zstd = start_ == zstd || (start_.size() == 4 && (start_[0] & 0xF0) == 0x50 &&
                                            start_.ends_with("\x2a\x4d\x18"));
    if (start_.starts_with(gzip) || is_zstd) {
      source_ = std::make_unique<ConvertedStream>(
          std::move(source_), (is_zstd ? make_zstd_decoder : make_gzip_decoder)(name_), start_,
          name_);
      return source_->read(destination);
    }
    std::ranges::copy(start_, destination.begin());
    return start_.empty() ? std::nullopt : std::optional(start_.size());
  }

 private:
  std::unique_ptr<ByteStream> source_;
  std::string name_;
  std::string start_;
  bool is_detected_ = false;
};

}  // namespace

std::unique_ptr<ByteStream> open_stream(InputFile& file, const ReadOptions& options,
                                        StreamStatus& status) {
  auto bytes = convert_binary_formats(
      std::make_unique<DecompressedStream>(
          std::make_unique<FileStream>(file, status.consumed_bytes), file.name),
      file, options, status);
  if (options.encoding.empty()) return bytes;
  return convert_to_utf8(std::move(bytes), options.encoding, file.name);
}

}  // namespace rosenblatt
