#include "data/label_matching.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "data/classes.hpp"
#include "data/unicode.hpp"

namespace rosenblatt {
namespace {

std::multimap<std::string, std::int32_t> index_by_normalized_name(const Classes& classes) {
  std::multimap<std::string, std::int32_t> keys;
  for (std::int32_t k = 0; k < std::ssize(classes.names); ++k) {
    keys.emplace(normalize_label(classes.names[k]), k);
  }
  return keys;
}

}  // namespace

std::string normalize_label(std::string_view name) {
  if (name.size() > 1 && name.ends_with('.')) name.remove_suffix(1);
  const auto number = parse_integer(name);
  return number ? std::to_string(*number) : fold_case(name);
}

std::vector<std::int32_t> match_labels(const Classes& classes, std::span<const std::string> names) {
  auto found = find_classes(classes, names);
  if (std::ranges::count(found, -1) == 0) return found;
  const auto keys = index_by_normalized_name(classes);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string key = normalize_label(names[i]);
    if (found[i] < 0 && keys.count(key) == 1) found[i] = keys.find(key)->second;
  }
  return found;
}

std::optional<std::pair<std::string, std::string>> find_normalization_collision(
    const Classes& classes) {
  const auto keys = index_by_normalized_name(classes);
  const auto first =
      std::ranges::adjacent_find(keys, {}, [](const auto& entry) { return entry.first; });
  if (first == keys.end()) return std::nullopt;
  return std::pair(classes.names[first->second], classes.names[std::next(first)->second]);
}

Labels canonicalize_labels(const Labels& labels, const Classes& known) {
  const auto& names = labels.classes.names;
  const auto found = match_labels(known, names);
  const std::set<std::string_view> spellings(names.begin(), names.end());
  Labels renamed = labels;
  for (std::size_t k = 0; k < found.size(); ++k) {
    // Beside the known "0420", "420" is another code, as it would be in a whole table.
    if (found[k] < 0 || (parse_integer(names[k]) && spellings.contains(known.names[found[k]]))) {
      continue;
    }
    renamed.classes.names[k] = known.names[found[k]];
  }
  LabelEncoder encoder;
  encoder.add(renamed);
  return encoder.take();
}

Labels binarize_labels(const Labels& labels, const std::string& positive) {
  const auto found = match_labels(sort_classes({positive}), labels.classes.names);
  // Where the exact label is there, one that only resembles it is another class.
  const auto exact =
      std::ranges::find(labels.classes.names, positive) - labels.classes.names.begin();
  const auto is_positive = [&](std::int32_t code) {
    return exact < std::ssize(found) ? code == exact : found[code] == 0;
  };
  Labels binary{{{"not " + positive, positive}, false},
                std::vector<std::int32_t>(labels.get_row_count())};
  for (std::size_t row = 0; row < binary.codes.size(); ++row) {
    binary.codes[row] = std::ranges::any_of(labels.get_row(row), is_positive) ? 1 : 0;
  }
  return binary;
}

}  // namespace rosenblatt
