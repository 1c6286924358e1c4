#include "data/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

struct Decoded {
  std::size_t bytes;
  std::int32_t code;  // negative for a stray byte
};

const std::uint8_t* as_bytes(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

Decoded decode(std::string_view text) {
  std::int32_t code = 0;
  const auto bytes = utf8proc_iterate(as_bytes(text), std::ssize(text), &code);
  return bytes > 0 ? Decoded{static_cast<std::size_t>(bytes), code} : Decoded{1, -1};
}

void for_each_code(std::string_view text, auto visit) {
  while (!text.empty()) {
    const auto [bytes, code] = decode(text);
    visit(code, text.substr(0, bytes));
    text.remove_prefix(bytes);
  }
}

bool is_plain_ascii(std::string_view text) {
  unsigned char non_ascii = 0;
  for (const char c : text) non_ascii |= static_cast<signed char>(c) <= 0 ? 1 : 0;
  return non_ascii == 0;
}

bool is_unspaced(std::int32_t code) {
  // Thai and Lao, Myanmar, Khmer, kana, and Han in three ranges.
  constexpr std::array<std::pair<int, int>, 7> ranges{{{0xE00, 0xEFF},
                                                       {0x1000, 0x109F},
                                                       {0x1780, 0x17FF},
                                                       {0x3040, 0x30FF},
                                                       {0x3400, 0x9FFF},
                                                       {0xF900, 0xFAFF},
                                                       {0x20000, 0x3FFFF}}};
  return std::ranges::any_of(
      ranges, [&](auto range) { return code >= range.first && code <= range.second; });
}

}  // namespace

bool is_text(std::string_view bytes) {
  bool valid = true;
  if (!is_plain_ascii(bytes)) {
    for_each_code(bytes, [&](auto code, auto) { valid = valid && code > 0; });
  }
  return valid;
}

std::string fold_case(std::string_view text) {
  if (is_plain_ascii(text)) {  // twenty times as fast
    std::string lower(text);
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
  }
  std::uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(
      as_bytes(text), std::ssize(text), &mapped,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                     UTF8PROC_CASEFOLD | UTF8PROC_IGNORE));
  const std::unique_ptr<std::uint8_t, void (*)(void*)> owner(mapped, std::free);
  if (size < 0) throw DataError(format_text("{}: {}", quote(text), utf8proc_errmsg(size)));
  return {reinterpret_cast<const char*>(mapped), static_cast<std::size_t>(size)};
}

bool matches_any(std::string_view text, std::initializer_list<std::string_view> candidates) {
  return std::ranges::contains(candidates, fold_case(text));
}

Character decode_first_character(std::string_view text) {
  const char c = text[0];
  if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) return {1, CharacterKind::letter};
  if (c == ' ') return {1, CharacterKind::space};
  const auto [bytes, code] = decode(text);
  const auto category = utf8proc_category(code);
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO) {
    return {bytes, is_unspaced(code) ? CharacterKind::ideograph : CharacterKind::letter};
  }
  return {bytes, category >= UTF8PROC_CATEGORY_ZS ? CharacterKind::space : CharacterKind::symbol};
}

bool has_currency_sign(std::string_view text) {
  bool found = false;
  for_each_code(text, [&](auto code, auto) {
    found = found || utf8proc_category(code) == UTF8PROC_CATEGORY_SC;
  });
  return found;
}

std::size_t measure_display_width(std::string_view text) {
  std::size_t width = 0;
  for_each_code(text, [&](auto code, auto) { width += utf8proc_charwidth(code); });
  return width;
}

std::string escape_unprintable(std::string_view text) {
  std::string escaped;
  for_each_code(text, [&](std::int32_t code, std::string_view bytes) {
    // XML forbids U+FFFE and U+FFFF.
    if (code >= 0 && (code | 1) != 0xFFFF && utf8proc_category(code) != UTF8PROC_CATEGORY_CC) {
      escaped += bytes;
    } else {
      for (const char byte : bytes) {
        escaped += format_text("\\x{:02x}", static_cast<unsigned char>(byte));
      }
    }
  });
  return escaped;
}

std::string truncate_text(std::string_view text, std::size_t columns) {
  std::string escaped = escape_unprintable(text);
  if (measure_display_width(escaped) <= columns) return escaped;
  std::string start;
  std::size_t width = 0;
  for_each_code(escaped, [&](std::int32_t code, std::string_view bytes) {
    width += utf8proc_charwidth(code);
    if (width < columns) start += bytes;
  });
  return start + "…";
}

std::string quote(std::string_view text) {
  std::size_t prefix_size = 0;
  while (prefix_size < std::min<std::size_t>(text.size(), 60)) {
    prefix_size += decode(text.substr(prefix_size)).bytes;
  }
  return format_text("'{}{}'", escape_unprintable(text.substr(0, prefix_size)),
                     prefix_size < text.size() ? "..." : "");
}

}  // namespace rosenblatt
