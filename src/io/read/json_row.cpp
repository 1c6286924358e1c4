#include "io/read/json_row.hpp"

#include <simdjson.h>

#include <algorithm>
#include <deque>
#include <vector>

#include "data/cell.hpp"
#include "data/limits.hpp"
#include "data/number.hpp"
#include "data/unicode.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {

namespace json = simdjson::ondemand;

class JsonRowParser::Implementation {
 public:
  std::span<const JsonCell> parse(std::string_view line) {
    if (!line.starts_with('{')) throw CellParseError{quote(line) + " is not a JSON object"};
    cells_.clear();
    strings_.clear();
    dotted_key_bytes_ = 0;
    padded_line_.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
    try {
      document_ = parser_.iterate(padded_line_.data(), line.size(), padded_line_.size());
      add_object(document_.get_object(), "", 0);
    } catch (const simdjson::simdjson_error& error) {
      require_text(line);
      throw CellParseError{format_text("{} is not valid JSON: {}", quote(line), error.what())};
    }
    if (document_.current_location().error() == simdjson::SUCCESS) {
      throw CellParseError{"the line has more text after its JSON object"};
    }
    return cells_;
  }

 private:
  static constexpr int max_depth = 64;

  void add_object(json::object object, std::string_view prefix, int depth) {
    if (depth == max_depth) throw_too_nested();
    for (auto member : object) {
      std::string_view key = member.unescaped_key();
      if (depth > 0) {
        key = strings_.emplace_back(prefix).append(".").append(key);
        dotted_key_bytes_ += key.size();
        if (dotted_key_bytes_ > limits::line_bytes) throw_too_nested();
      }
      json::value value = member.value();
      const char first = *value.raw_json_token().data();
      if (first == '{') {
        add_object(value.get_object(), key, depth + 1);
      } else {
        cells_.push_back(first == '[' ? read_list(key, value) : read_scalar(key, value));
      }
    }
  }

  [[noreturn]] static void throw_too_nested() {
    throw CellParseError{
        format_text("the objects are nested over {} deep, or their dotted keys exceed {} MiB",
                    max_depth, limits::line_bytes >> 20)};
  }

  /// Takes numbers as written, which keeps long integers exact and accepts Python's NaN.
  static JsonCell read_scalar(std::string_view key, json::value& value) {
    const std::string_view token = trim(value.raw_json_token());
    if (token.starts_with('"')) return {key, JsonType::string, value.get_string().value()};
    if (token == "null" || token == "NaN") return {key};
    if (token == "true" || token == "false") return {key, JsonType::string, token};
    if (parse_number(token)) return {key, JsonType::number, token};
    throw CellParseError{
        format_text("the value {} of the key {} is not valid JSON", quote(token), quote(key))};
  }

  JsonCell read_list(std::string_view key, json::value& list) {
    const char* start = list.raw_json_token().data();
    std::string& text = strings_.emplace_back();
    JsonType type = JsonType::string_list;
    for (json::value element : list.get_array()) {
      const char first = *element.raw_json_token().data();
      if (first == '{' || first == '[') {
        type = JsonType::nested_list;
        continue;
      }
      const JsonCell cell = read_scalar(key, element);
      if (cell.type == JsonType::number) type = std::max(type, JsonType::number_list);
      if (!text.empty()) text += '\n';
      for (const char character : cell.text) text += character == '\n' ? ' ' : character;
    }
    return {key, type, text, trim({start, document_.current_location().value()})};
  }

  json::parser parser_;
  json::document document_;
  std::string padded_line_;
  std::vector<JsonCell> cells_;
  std::deque<std::string> strings_;  ///< dotted keys and the text of lists
  std::size_t dotted_key_bytes_ = 0;
};

JsonRowParser::JsonRowParser() : implementation_(std::make_unique<Implementation>()) {}
JsonRowParser::~JsonRowParser() = default;

std::span<const JsonCell> JsonRowParser::parse(std::string_view line) {
  return implementation_->parse(line);
}

}  // namespace rosenblatt
