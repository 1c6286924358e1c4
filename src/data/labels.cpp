#include "rosenblatt/labels.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "data/classes.hpp"
#include "data/limits.hpp"
#include "data/number.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

/// `slot(label)` is a cell for that label, initially 0; `for_each_slot` visits them in sorted
/// order.
template <class T>
Labels encode_with(std::span<const T> values, auto slot, auto for_each_slot) {
  Labels labels{{{}, true}, std::vector<std::int32_t>(values.size())};
  for (const T value : values) slot(value) = 1;
  for_each_slot([&](T value, std::int32_t& cell) {
    if (cell == 0) return;
    cell = static_cast<std::int32_t>(labels.classes.size());
    labels.classes.names.push_back(std::to_string(value));
  });
  std::ranges::transform(values, labels.codes.begin(), slot);
  return labels;
}

template <class T>
Labels encode_integers(std::span<const T> values) {
  if (values.empty()) return {};
  T lowest = values[0];
  T highest = values[0];
  for (const T value : values) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  const auto range = static_cast<std::uint64_t>(highest) - static_cast<std::uint64_t>(lowest);
  if (range < values.size() + 256) {
    std::vector<std::int32_t> table(range + 1);
    return encode_with(
        values, [&](T value) -> std::int32_t& { return table[value - lowest]; },
        [&](auto visit) {
          for (std::size_t i = 0; i <= range; ++i) visit(static_cast<T>(lowest + i), table[i]);
        });
  }
  std::map<T, std::int32_t> tree;
  return encode_with(
      values, [&](T value) -> std::int32_t& { return tree[value]; },
      [&](auto visit) {
        for (auto& [value, cell] : tree) visit(value, cell);
      });
}

}  // namespace

Labels encode_labels(std::span<const std::int32_t> labels) { return encode_integers(labels); }
Labels encode_labels(std::span<const std::int64_t> labels) { return encode_integers(labels); }

Labels encode_labels(std::span<const std::string> labels) {
  LabelEncoder encoder;
  for (const auto& label : labels) encoder.add(label);
  return encoder.take();
}

std::int32_t LabelEncoder::get_code(std::string_view label) {
  auto found = codes_.find(label);
  if (found == codes_.end()) {
    if (codes_.size() == limits::classes) {
      throw DataError(format_text("the labels have more than {} classes: is that the right column?",
                                  limits::classes));
    }
    found = codes_.emplace(label, labels_.classes.size()).first;
    labels_.classes.names.emplace_back(label);
  }
  return found->second;
}

void LabelEncoder::add(const Labels& labels) {
  std::vector<std::int32_t> codes;
  codes.reserve(labels.classes.size());
  for (const auto& name : labels.classes.names) codes.push_back(get_code(name));
  if (labels.is_multilabel()) set_multilabel();
  const std::int64_t start = std::ssize(labels_.codes);
  for (const std::int32_t code : labels.codes) labels_.codes.push_back(codes[code]);
  for (std::size_t row = 1; labels_.is_multilabel() && row <= labels.get_row_count(); ++row) {
    labels_.offsets.push_back(
        start + (labels.is_multilabel() ? labels.offsets[row] : static_cast<std::int64_t>(row)));
  }
}

void LabelEncoder::set_multilabel() {
  if (labels_.is_multilabel()) return;
  labels_.offsets.resize(labels_.codes.size() + 1);
  std::iota(labels_.offsets.begin(), labels_.offsets.end(), 0);
}

Labels LabelEncoder::take() {
  Labels unsorted = take_unsorted();
  normalize_label_lists(unsorted);
  return recode(unsorted, sort_classes(unsorted.classes.names));
}

Labels LabelEncoder::take_unsorted() { return std::exchange(*this, {}).labels_; }

std::optional<std::int64_t> parse_integer(std::string_view label) {
  // Digits are read as an integer, since a double merges labels above 2^53.
  const std::string_view digits =
      label.substr(label.starts_with('+') && !label.starts_with("+-") ? 1 : 0);
  std::int64_t exact = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), exact);
  if (error == std::errc{} && end == digits.data() + digits.size()) return exact;
  const auto number = parse_number(label);
  if (!number || std::abs(*number) >= 0x1p53 || *number != std::trunc(*number)) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

}  // namespace rosenblatt
