#include "data/string_column.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "data/cell.hpp"

namespace rosenblatt {

std::uint64_t StringHash::operator()(std::string_view text, std::uint64_t seed) const {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

std::uint32_t& StringColumnBuilder::find_code(std::string_view value) {
  for (std::uint64_t hash = StringHash{}(value);; ++hash) {  // a collision takes the next key
    std::uint32_t& code = codes_.try_emplace(hash, no_code).first.value();
    if (code == no_code || column.dictionary[code] == value) return code;
  }
}

std::uint32_t StringColumnBuilder::intern(std::string_view value) {
  std::uint32_t& code = find_code(value);
  if (code == no_code) {
    code = static_cast<std::uint32_t>(column.dictionary.size());
    column.dictionary.push_back(value);
  }
  return code;
}

void StringColumnBuilder::add_cell(std::string_view cell, const Schema& schema) {
  const std::uint32_t code = find_code(cell);
  column.codes.push_back(code != no_code ? code : intern(parse_string_cell(cell, schema)));
}

}  // namespace rosenblatt
