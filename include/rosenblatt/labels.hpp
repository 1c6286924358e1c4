#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rosenblatt {

/// The distinct labels, sorted. With two of them, the second is the positive class.
struct Classes {
  std::vector<std::string> names;  ///< as first spelled
  bool numeric = false;            ///< whole numbers, compared by value: "+1" is "1.0"

  [[nodiscard]] std::size_t size() const { return names.size(); }
  bool operator==(const Classes&) const = default;
};

/// One class for each row or, if there are `offsets`, any number of distinct classes.
struct Labels {
  Classes classes;
  std::vector<std::int32_t> codes;  ///< indices into `classes`
  /// Row i has the codes from offsets[i] to offsets[i + 1], in increasing order.
  std::vector<std::int64_t> offsets{};

  [[nodiscard]] bool is_multilabel() const { return !offsets.empty(); }
  [[nodiscard]] std::size_t get_row_count() const {
    return is_multilabel() ? offsets.size() - 1 : codes.size();
  }
  [[nodiscard]] std::span<const std::int32_t> get_row(std::size_t row) const {
    if (!is_multilabel()) return {&codes[row], 1};
    return {codes.begin() + offsets[row], codes.begin() + offsets[row + 1]};
  }
};

Labels encode_labels(std::span<const std::int32_t> labels);
Labels encode_labels(std::span<const std::int64_t> labels);
/// The classes are numeric if every label spells a whole number.
Labels encode_labels(std::span<const std::string> labels);

/// The value of a label such as "7", "+1" or "-2.0"; nothing for any other text.
std::optional<std::int64_t> parse_integer(std::string_view label);

/// The index in `classes` of each name, or -1 where it is none of them.
std::vector<std::int32_t> find_classes(const Classes& classes, std::span<const std::string> names);

}  // namespace rosenblatt
