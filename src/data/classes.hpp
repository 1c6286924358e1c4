// Ordering, merging and weighing classes.
#pragma once

#include <map>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "data/rows.hpp"
#include "rosenblatt/labels.hpp"
#include "rosenblatt/options.hpp"

namespace rosenblatt {

/// Turns labels that arrive one by one as text into Labels.
class LabelEncoder {
 public:
  /// Appends a row with one label.
  void add(std::string_view label) {
    labels_.codes.push_back(get_code(label));
    if (labels_.is_multilabel()) labels_.offsets.push_back(std::ssize(labels_.codes));
  }
  /// Appends a row with any number of labels, which makes the result multi-label.
  void add_list(std::ranges::input_range auto&& labels) {
    set_multilabel();
    for (const std::string_view label : labels) labels_.codes.push_back(get_code(label));
    labels_.offsets.push_back(std::ssize(labels_.codes));
  }
  /// Gives the result offsets, even if each row has one label.
  void set_multilabel();
  /// Appends labels that are already encoded.
  void add(const Labels& labels);
  /// Hands over the labels so far, and starts again.
  Labels take();
  /// The same with one class for each spelling, in order of arrival, for `add` to merge later.
  Labels take_unsorted();

 private:
  std::int32_t get_code(std::string_view label);

  std::map<std::string, std::int32_t, std::less<>> codes_;
  Labels labels_;  // with the classes in order of arrival
};

/// The classes that `names` spell. Of several spellings of a number, the first is kept,
/// unless they differ in leading zeros: "0420" and "420" are different codes.
Classes sort_classes(std::vector<std::string> names);

/// The classes of both, keeping the spelling of `known`.
Classes merge_classes(const Classes& known, const Classes& incoming);

/// The same labels as positions in `classes`. Throws DataError if one is not there.
Labels recode(const Labels& labels, const Classes& classes);

/// Sorts each row's codes and removes repeats. Does nothing to labels with no offsets.
void normalize_label_lists(Labels& labels);

/// False if so many distinct labels in `row_count` rows suggest an identifier or a quantity. A
/// column that the user named needs less evidence than one that `is_inferred`.
bool are_plausible_classes(const Classes& classes, std::size_t row_count, bool is_inferred);

/// Throws DataError if there is only one class.
void require_two_classes(const Classes& classes);

Labels take_labels(const Labels& labels, std::span<const RowId> rows);
std::vector<std::size_t> count_classes(const Labels& labels);
/// A row with several labels is in the group of each.
std::vector<std::vector<RowId>> group_rows_by_class(const Labels& labels);

/// Whether the label changes from row to row far less often than it would in a random order.
bool is_sorted_by_class(std::span<const std::int32_t> codes);

inline double compute_balanced_weight(double class_rows, double all_rows, std::size_t classes) {
  return all_rows / (static_cast<double>(classes) * std::max(class_rows, 1.0));
}

/// The weight of each class. `allows_new_classes` allows weights for classes that are not there
/// yet.
std::vector<double> compute_class_weights(const ClassWeight& weight, const Labels& labels,
                                          bool allows_new_classes);

}  // namespace rosenblatt
