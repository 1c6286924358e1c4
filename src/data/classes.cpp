#include "data/classes.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "data/cell.hpp"
#include "data/string_format.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

std::size_t count_leading_zeros(std::string_view name) {
  if (name.starts_with('+') || name.starts_with('-')) name.remove_prefix(1);
  std::size_t count = 0;
  while (count + 1 < name.size() && name[count] == '0' && is_digit(name[count + 1])) ++count;
  return count;
}

/// Whether two of the names are the same number with different zero padding.
bool has_padding_conflict(std::span<const std::string> names) {
  if (std::ranges::none_of(names, count_leading_zeros)) return false;
  std::unordered_map<std::int64_t, std::size_t> zero_counts;
  return std::ranges::any_of(names, [&](const std::string& name) {
    const auto number = parse_integer(name);
    const std::size_t zero_count = count_leading_zeros(name);
    return number && zero_counts.try_emplace(*number, zero_count).first->second != zero_count;
  });
}

}  // namespace

Classes sort_classes(std::vector<std::string> names) {
  const bool numeric =
      std::ranges::all_of(names,
                          [](const auto& name) { return parse_integer(name).has_value(); }) &&
      !has_padding_conflict(names);
  const auto sort_by = [&](auto key) {
    std::ranges::stable_sort(names, {}, key);
    names.erase(std::ranges::unique(names, {}, key).begin(), names.end());
  };
  if (numeric) {
    sort_by([](const std::string& name) { return parse_integer(name); });
  } else {
    sort_by(std::identity{});
  }
  return {std::move(names), numeric};
}

std::vector<std::int32_t> find_classes(const Classes& classes, std::span<const std::string> names) {
  const bool compares_values = classes.numeric && !has_padding_conflict(names);
  const auto key = [&](const std::string& name) {
    const auto number = compares_values ? parse_integer(name) : std::nullopt;
    return number ? std::to_string(*number) : name;
  };
  std::unordered_map<std::string, std::int32_t> positions;
  for (std::int32_t k = 0; k < std::ssize(classes.names); ++k) positions[key(classes.names[k])] = k;

  std::vector<std::int32_t> found;
  for (const auto& name : names) {
    const auto position = positions.find(key(name));
    found.push_back(position == positions.end() ? -1 : position->second);
  }
  return found;
}

Classes merge_classes(const Classes& known, const Classes& incoming) {
  if (known == incoming) return known;
  const auto contains_all = [](const Classes& all, const Classes& some) {
    return std::ranges::count(find_classes(all, some.names), -1) == 0;
  };
  if (contains_all(known, incoming)) return known;
  // A caller that lists every class as text has chosen their order.
  if (!incoming.numeric && contains_all(incoming, known)) return incoming;
  std::vector<std::string> names = known.names;
  names.append_range(incoming.names);
  return sort_classes(std::move(names));
}

Labels recode(const Labels& labels, const Classes& classes) {
  if (labels.classes == classes) return labels;
  const auto positions = find_classes(classes, labels.classes.names);
  Labels recoded{classes, labels.codes, labels.offsets};
  for (auto& code : recoded.codes) {
    if (positions[code] < 0) {
      throw DataError(
          format_text("the label '{}' is not in classes [{}], and this model cannot add any",
                      labels.classes.names[code], format_list(classes.names)));
    }
    code = positions[code];
  }
  normalize_label_lists(recoded);
  return recoded;
}

void normalize_label_lists(Labels& labels) {
  if (!labels.is_multilabel()) return;
  auto& codes = labels.codes;
  auto row_begin = codes.begin();
  std::int64_t kept_count = 0;
  for (std::int64_t& offset : labels.offsets) {
    const std::span row(row_begin, codes.begin() + offset);
    row_begin = codes.begin() + offset;
    std::ranges::sort(row);
    for (const std::int32_t code : std::span(row.begin(), std::ranges::unique(row).begin())) {
      codes[kept_count++] = code;
    }
    offset = kept_count;
  }
  codes.resize(kept_count);
}

bool are_plausible_classes(const Classes& classes, std::size_t row_count, bool is_inferred) {
  const std::size_t class_count = classes.size();
  const bool all_numbers = classes.numeric || std::ranges::all_of(classes.names, is_number);
  const bool has_fractions =
      all_numbers && !classes.numeric && !std::ranges::all_of(classes.names, [](const auto& name) {
        return parse_integer(name).has_value();
      });
  if (has_fractions && is_inferred) return class_count <= 20 && 4 * class_count <= row_count;
  if (class_count <= 50) return true;
  if (has_fractions || is_inferred) return 2 * class_count <= row_count;
  return !all_numbers || 10 * class_count <= 9 * row_count;
}

void require_two_classes(const Classes& classes) {
  if (classes.size() >= 2) return;
  if (classes.size() == 0) throw DataError("no row has a label");
  throw DataError(format_text("the labels have only 1 class ('{}'); training needs two or more",
                              classes.names[0]));
}

Labels take_labels(const Labels& labels, std::span<const RowId> rows) {
  Labels taken{labels.classes, {}};
  if (!labels.is_multilabel()) {
    taken.codes.assign_range(rows |
                             std::views::transform([&](RowId i) { return labels.codes[i]; }));
    return taken;
  }
  taken.offsets = {0};
  for (const RowId row : rows) {
    taken.codes.append_range(labels.get_row(row));
    taken.offsets.push_back(std::ssize(taken.codes));
  }
  return taken;
}

std::vector<std::size_t> count_classes(const Labels& labels) {
  std::vector<std::size_t> counts(labels.classes.size());
  for (const auto code : labels.codes) ++counts[code];
  return counts;
}

std::vector<std::vector<RowId>> group_rows_by_class(const Labels& labels) {
  std::vector<std::vector<RowId>> rows(labels.classes.size());
  for (RowId i = 0; i < labels.get_row_count(); ++i) {
    for (const std::int32_t code : labels.get_row(i)) rows[code].push_back(i);
  }
  return rows;
}

bool is_sorted_by_class(std::span<const std::int32_t> codes) {
  const auto row_count = static_cast<double>(codes.size());
  std::vector<double> counts;
  double change_count = 0;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    counts.resize(std::max<std::size_t>(counts.size(), codes[i] + 1));
    ++counts[codes[i]];
    change_count += i > 0 && codes[i] != codes[i - 1] ? 1 : 0;
  }
  double expected = row_count;
  for (const double count : counts) expected -= count * count / row_count;
  return 5 * change_count <= expected;
}

std::vector<double> compute_class_weights(const ClassWeight& weight, const Labels& labels,
                                          bool allows_new_classes) {
  const std::size_t classes = labels.classes.size();
  std::vector<double> weights(classes, 1.0);
  if (weight.balanced) {
    const auto counts = count_classes(labels);
    for (std::size_t k = 0; k < classes; ++k) {
      weights[k] = compute_balanced_weight(static_cast<double>(counts[k]),
                                           static_cast<double>(labels.codes.size()), classes);
    }
  }
  if (weight.by_label.empty()) return weights;

  const std::vector<std::string> names(std::from_range, weight.by_label | std::views::keys);
  const auto positions = find_classes(labels.classes, names);
  std::vector<std::string> unknown_labels;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (positions[i] < 0) {
      unknown_labels.push_back(names[i]);
    } else {
      weights[positions[i]] = weight.by_label.at(names[i]);
    }
  }
  // An unknown label is harmless when every class has its weight; otherwise it is likely a typo.
  if (!allows_new_classes && !unknown_labels.empty() &&
      names.size() - unknown_labels.size() < classes) {
    throw DataError(format_text("class_weight names '{}', which is not among the classes",
                                unknown_labels.front()));
  }
  return weights;
}

}  // namespace rosenblatt
