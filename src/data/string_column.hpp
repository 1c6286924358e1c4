#pragma once

#include <tsl/robin_map.h>

#include <ranges>

#include "rosenblatt/table.hpp"

namespace rosenblatt {

/// XXH3. Saved models contain these hashes, so the function must not change.
struct StringHash {
  using is_transparent = void;
  std::uint64_t operator()(std::string_view text, std::uint64_t seed = 0) const;
};

class StringColumnBuilder {
 public:
  void add(std::string_view value) { column.codes.push_back(intern(value)); }
  /// Adds `parse_string_cell(cell)`, which is skipped for a value that is in the dictionary.
  void add_cell(std::string_view cell, const Schema& schema);

  /// Adds these rows of `source`, with one lookup for each distinct value.
  void add_rows(const StringColumn& source, std::ranges::input_range auto&& rows) {
    std::vector<std::uint32_t> new_codes(source.dictionary.size(), no_code);
    for (const std::size_t row : rows) {
      std::uint32_t& code = new_codes[source.codes[row]];
      if (code == no_code) code = intern(source[row]);
      column.codes.push_back(code);
    }
  }

  StringColumn column;

 private:
  static constexpr std::uint32_t no_code = UINT32_MAX;

  /// The entry of `codes_` for `value`, which is `no_code` if the value is new.
  std::uint32_t& find_code(std::string_view value);
  std::uint32_t intern(std::string_view value);

  tsl::robin_map<std::uint64_t, std::uint32_t> codes_;  ///< by the value's hash
};

}  // namespace rosenblatt
