#pragma once

#include <functional>

#include "features/pipeline.hpp"

namespace rosenblatt {

struct WordContribution {
  std::string word;    ///< case-folded; in a script without spaces, a run of up to 4 characters
  std::size_t column;  ///< of the schema
  double value;
};

/// Shares the contributions of a row's terms among its words. `cells` has one for each text column,
/// in schema order. `get_contribution` maps the vocabulary index of one of the row's terms to its
/// weight times its value. A contribution is split equally among the term's occurrences, and then
/// among their words, so the result has the same sum. It has the distinct words of each column that
/// any known term covers, in order of first occurrence.
std::vector<WordContribution> attribute_to_words(
    const Pipeline& pipeline, std::span<const std::string_view> cells,
    const std::function<double(std::size_t)>& get_contribution);

}  // namespace rosenblatt
