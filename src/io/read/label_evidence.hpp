// What the labels of a table's sample show about another column.
#pragma once

#include <cstdint>
#include <vector>

#include "data/association.hpp"
#include "io/read/layout.hpp"

namespace rosenblatt {

class LabelEvidence {
 public:
  /// `layout` must outlive this.
  LabelEvidence(const Layout& layout, std::size_t label_column);

  /// Whether the class distribution jumps up and down between adjacent integers, as it does for
  /// codes but not for quantities.
  [[nodiscard]] bool has_unordered_levels(std::size_t column) const;

  struct Trend {
    bool is_gradual;  ///< false if each class is one range, as in a file that was sorted by class
    bool is_dense;    ///< the values fill a third of their range or more
    bool starts_at_origin;  ///< the lowest is 0 or 1
  };
  /// Nothing unless the labels differ between the lower and the upper half of the integers.
  [[nodiscard]] std::optional<Trend> find_trend(std::size_t column) const;

  /// Whether a word within the cells, such as a URL's domain, is associated with the label.
  [[nodiscard]] bool has_predictive_token(std::size_t column) const;

 private:
  /// Each row's integer and class, sorted.
  [[nodiscard]] std::vector<std::pair<std::int64_t, std::size_t>> sort_by_value(
      std::size_t column) const;

  const Layout& layout_;
  std::vector<std::size_t> classes_;  ///< of each row; classes past the first 32 share one
  ClassCounts totals_;
};

}  // namespace rosenblatt
