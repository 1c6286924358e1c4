// One line of JSON Lines as a flat list of cells. Only json_row.cpp includes simdjson.
#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace rosenblatt {

enum class JsonType { null, number, string, string_list, number_list, nested_list };

struct JsonCell {
  [[nodiscard]] bool is_list() const { return type >= JsonType::string_list; }

  std::string_view key;  ///< dotted, for a member of a nested object
  JsonType type = JsonType::null;
  /// A number or boolean as written, an unescaped string, or a list's elements on a line each.
  std::string_view text{};
  std::string_view list_source{};  ///< a list as written
};

class JsonRowParser {
 public:
  JsonRowParser();
  ~JsonRowParser();

  /// The cells of the object in `line`, valid until the next call. Throws CellParseError.
  std::span<const JsonCell> parse(std::string_view line);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace rosenblatt
