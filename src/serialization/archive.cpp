#include "serialization/archive.hpp"
#include "runtime/format.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cmath>
#include <cstring>

namespace rosenblatt {
namespace {

constexpr std::string_view magic = "\x89RSNBLT\n";
constexpr std::uint64_t format_version = 2;
constexpr std::size_t word = sizeof(std::uint64_t);
constexpr std::size_t header_bytes = magic.size() + 2 * word;
constexpr int max_metadata_depth = 16;

void append_word(std::string& bytes, std::uint64_t value) {
  bytes.append(reinterpret_cast<const char*>(&value), word);
}

std::uint64_t read_word(std::string_view bytes, std::size_t offset) {
  std::uint64_t value = 0;
  std::memcpy(&value, bytes.data() + offset, word);
  return value;
}

/// All but the checksum.
std::string_view get_body(std::string_view bytes) {
  if (bytes.size() < header_bytes + word) throw DataError("the model file is cut short");
  return bytes.substr(0, bytes.size() - word);
}

void for_each_set_bit(std::string_view bitmap, auto visit) {
  for (std::size_t at = 0; at < bitmap.size(); at += word) {
    std::uint64_t bits = 0;
    bitmap.copy(reinterpret_cast<char*>(&bits), word, at);
    for (; bits != 0; bits &= bits - 1) visit(8 * at + std::countr_zero(bits));
  }
}

/// Stops once there are more than `limit`.
std::size_t count_nonzero_words(std::string_view bytes, std::size_t limit) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < bytes.size() && count <= limit; at += word) {
    count += read_word(bytes, at) != 0 ? 1 : 0;
  }
  return count;
}

/// A bitmap of the words that are not zero, and then those words.
std::string pack_nonzeros(std::string_view bytes, std::size_t nonzeros) {
  const std::size_t count = bytes.size() / word;
  std::size_t offset = (count + 7) / 8;
  std::string packed(offset + (nonzeros + 1) * word, '\0');
  for (std::size_t first = 0; first < count; first += 8) {
    unsigned bits = 0;
    for (std::size_t i = first; i < std::min(first + 8, count); ++i) {  // branchless
      const std::uint64_t value = read_word(bytes, i * word);
      std::memcpy(&packed[offset], &value, word);
      offset += value != 0 ? word : 0;
      bits |= static_cast<unsigned>(value != 0) << (i - first);
    }
    packed[first / 8] = static_cast<char>(bits);
  }
  packed.resize(offset);
  return packed;
}

/// The doubles in LEB128, or nothing unless all are unsigned 32-bit integers.
std::optional<std::string> encode_varints(std::string_view bytes) {
  std::string encoded;
  for (std::size_t offset = 0; offset < bytes.size(); offset += word) {
    const auto value = std::bit_cast<double>(read_word(bytes, offset));
    if (std::signbit(value) || !(value < 0x1p32) || value != std::floor(value)) return std::nullopt;
    auto rest = static_cast<std::uint32_t>(value);
    for (; rest >= 128; rest >>= 7) encoded += static_cast<char>(rest | 128);
    encoded += static_cast<char>(rest);
  }
  return encoded;
}

void decode_varints(std::string_view bytes, std::span<double> values) {
  for (double& value : values) {
    for (int shift = 0, has_more = 1; has_more != 0; shift += 7) {
      if (bytes.empty() || shift > 28) throw DataError("the model file has an invalid varint");
      value += static_cast<double>((bytes[0] & 127ULL) << shift);
      has_more = bytes[0] & 128;
      bytes.remove_prefix(1);
    }
  }
}

}  // namespace

Json ArchiveWriter::add_bytes(std::string_view bytes, std::size_t item_size, const char* type) {
  const std::size_t count = bytes.size() / item_size;
  Json reference{{"type", type}, {"offset", array_bytes_}, {"count", count}};
  // The weights of text models are mostly zero.
  if (item_size == word && count >= 1024) {
    if (const std::size_t nonzeros = count_nonzero_words(bytes, count / 2); nonzeros <= count / 2) {
      reference["nonzeros"] = nonzeros;
      bytes = owned_parts_.emplace_back(pack_nonzeros(bytes, nonzeros));
    } else if (auto varints =
                   type == std::string_view("f64") ? encode_varints(bytes) : std::nullopt) {
      reference["varint_bytes"] = varints->size();
      bytes = owned_parts_.emplace_back(std::move(*varints));
    }
  }
  if (!bytes.empty()) parts_.push_back(bytes);
  array_bytes_ += bytes.size();
  return reference;
}

/// Arrays cannot overlap, which bounds what a file unpacks to.
std::string_view ArchiveReader::take_bytes(std::size_t offset, std::size_t items,
                                           std::size_t item_size) {
  if (offset > arrays_.size() ||
      items > std::min(arrays_.size() - offset, unread_byte_count_) / item_size) {
    throw DataError("an array lies outside the model file");
  }
  unread_byte_count_ -= items * item_size;
  return arrays_.substr(offset, items * item_size);
}

void ArchiveReader::read_bytes(const Json& reference, std::size_t item_size, const char* type,
                               const std::function<char*(std::size_t)>& allocate) {
  if (reference.at("type") != type) {
    throw DataError("an array in the model file has the wrong type");
  }
  const auto offset = reference.at("offset").get<std::size_t>();
  const auto count = reference.at("count").get<std::size_t>();
  if (reference.contains("varint_bytes") && type == std::string_view("f64")) {
    const std::size_t size = std::max(reference.at("varint_bytes").get<std::size_t>(), count);
    const std::string_view bytes = take_bytes(offset, size, 1);
    return decode_varints(bytes, {reinterpret_cast<double*>(allocate(count)), count});
  }
  if (!reference.contains("nonzeros")) {
    const std::string_view bytes = take_bytes(offset, count, item_size);
    char* items = allocate(count);
    executor_.run_slices(bytes.size(), bytes.size() / 32, [&](std::size_t begin, std::size_t end) {
      bytes.copy(items + begin, end - begin, begin);
    });
    return;
  }
  const std::string_view bitmap = take_bytes(offset, count / 8 + (count % 8 > 0 ? 1 : 0), 1);
  std::string_view stored =
      take_bytes(offset + bitmap.size(), reference.at("nonzeros").get<std::size_t>(), word);
  char* items = allocate(count);
  for_each_set_bit(bitmap, [&](std::size_t i) {
    if (i >= count || stored.empty() || item_size != word) {
      throw DataError("an array in the model file does not match its bitmap");
    }
    std::memcpy(items + i * word, stored.data(), word);
    stored.remove_prefix(word);
  });
}

std::span<const std::string_view> ArchiveWriter::finish(const Json& metadata) {
  const std::string text = metadata.dump() + '\n';
  std::string& header = owned_parts_.emplace_back(magic);
  append_word(header, format_version);
  append_word(header, text.size());
  parts_[0] = header += text;

  XXH3_state_t hash{};
  XXH3_64bits_reset(&hash);
  for (const std::string_view part : parts_) XXH3_64bits_update(&hash, part.data(), part.size());
  append_word(owned_parts_.emplace_back(), XXH3_64bits_digest(&hash));
  parts_.emplace_back(owned_parts_.back());
  return parts_;
}

void ArchiveReader::check_magic(std::string_view start) {
  if (start.empty()) throw DataError("the model file is empty");
  if (!magic.starts_with(start.substr(0, magic.size()))) {
    throw DataError("this is not a Rosenblatt model file");
  }
}

void ArchiveReader::verify_checksum(std::string_view bytes) {
  check_magic(bytes);
  const std::string_view body = get_body(bytes);
  const bool intact = XXH3_64bits(body.data(), body.size()) == read_word(bytes, body.size());
  if (const auto version = read_word(bytes, magic.size());
      version < 1 || version > format_version) {
    throw DataError(
        format_text("the model file has format version {}, and this release reads up to version "
                    "{}: it is from a "
                    "newer release{}",
                    version, format_version, intact ? "" : ", or damaged"));
  }
  if (!intact) {
    throw DataError("the model file is damaged or cut short: its checksum does not match");
  }
}

ArchiveReader::ArchiveReader(std::string_view bytes, Executor& executor) : executor_(executor) {
  const std::string_view body = get_body(bytes);
  const std::size_t text_bytes = read_word(bytes, magic.size() + word);
  if (text_bytes > body.size() - header_bytes) throw DataError("the model file is cut short");
  metadata = Json::parse(body.substr(header_bytes, text_bytes), [](int depth, auto, auto&) {
    if (depth > max_metadata_depth) {
      throw DataError("the model file's metadata is nested too deeply");
    }
    return true;
  });
  version = read_word(bytes, magic.size());
  arrays_ = body.substr(header_bytes + text_bytes);
  unread_byte_count_ = arrays_.size();
}

}  // namespace rosenblatt
