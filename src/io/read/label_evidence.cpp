#include "io/read/label_evidence.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "data/amount.hpp"
#include "data/tokenizer.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t max_class_count = 32;

double sum_counts(const ClassCounts& counts) { return std::reduce(counts.begin(), counts.end()); }

ClassCounts subtract_counts(ClassCounts totals, const ClassCounts& part) {
  std::ranges::transform(totals, part, totals.begin(), std::minus{});
  return totals;
}

}  // namespace

LabelEvidence::LabelEvidence(const Layout& layout, std::size_t label_column) : layout_(layout) {
  std::map<std::string_view, std::size_t> codes;
  for (const SampleRow& row : layout.rows) {
    classes_.push_back(
        codes.try_emplace(row.cells[label_column], std::min(codes.size(), max_class_count))
            .first->second);
    totals_.resize(std::max(totals_.size(), classes_.back() + 1));
    ++totals_[classes_.back()];
  }
}

std::vector<std::pair<std::int64_t, std::size_t>> LabelEvidence::sort_by_value(
    std::size_t column) const {
  std::vector<std::pair<std::int64_t, std::size_t>> pairs;
  for (std::size_t row = 0; row < classes_.size(); ++row) {
    const std::string& cell = layout_.rows[row].cells[column];
    const auto value = parse_integer(cell).or_else([&] {
      return split_amount(cell).and_then(
          [](const Amount& amount) { return parse_integer(amount.number); });
    });
    if (value) pairs.emplace_back(*value, classes_[row]);
  }
  std::ranges::sort(pairs);
  return pairs;
}

bool LabelEvidence::has_unordered_levels(std::size_t column) const {
  const auto pairs = sort_by_value(column);
  std::vector<ClassCounts> levels;
  std::vector<double> sizes;
  for (const auto level :
       pairs | std::views::chunk_by([](auto a, auto b) { return a.first == b.first; })) {
    if (level.size() < 3) continue;
    ClassCounts& counts = levels.emplace_back(totals_.size());
    for (const auto& pair : level) ++counts[pair.second];
    sizes.push_back(static_cast<double>(level.size()));
  }
  if (levels.size() < 3 || 2 * sum_counts(sizes) < static_cast<double>(pairs.size())) return false;

  // Two chi-squared statistics: of each level against all rows, and of each local extremum against
  // its nearer neighbour.
  double association = 0;
  double roughness = 0;
  double class_count = 0;
  for (std::size_t k = 0; k < totals_.size(); ++k) {
    const double prior = totals_[k] / static_cast<double>(classes_.size());
    if (prior < 0.02 || prior > 0.98) continue;
    ++class_count;
    const auto get_rate = [&](std::size_t i) { return levels[i][k] / sizes[i]; };
    for (std::size_t i = 0; i < levels.size(); ++i) {
      association += std::pow(get_rate(i) - prior, 2) * sizes[i] / prior;
      if (i == 0 || i + 1 == levels.size()) continue;
      const double left_gap = get_rate(i) - get_rate(i - 1);
      const double right_gap = get_rate(i) - get_rate(i + 1);
      if (left_gap * right_gap <= 0) continue;
      const auto compute_statistic = [&](double gap, std::size_t neighbour) {
        const double pooled_rate =
            (levels[i][k] + levels[neighbour][k]) / (sizes[i] + sizes[neighbour]);
        return gap * gap / (std::max(prior, pooled_rate) * (1 / sizes[i] + 1 / sizes[neighbour]));
      };
      roughness +=
          std::min(compute_statistic(left_gap, i - 1), compute_statistic(right_gap, i + 1));
    }
  }
  // Under a smooth trend, noise gives each level a roughness of about a third.
  const double degrees_of_freedom = static_cast<double>(levels.size()) * (class_count - 1) / 3;
  return class_count > 1 && is_significant(roughness - 5, degrees_of_freedom) &&
         roughness - degrees_of_freedom >= 0.15 * association;
}

std::optional<LabelEvidence::Trend> LabelEvidence::find_trend(std::size_t column) const {
  const auto pairs = sort_by_value(column);
  std::size_t block_count = 0;
  ClassCounts lower_half(totals_.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    block_count += i == 0 || pairs[i].second != pairs[i - 1].second ? 1 : 0;
    if (2 * i < pairs.size()) ++lower_half[pairs[i].second];
  }
  if (!differ_significantly(lower_half, subtract_counts(totals_, lower_half))) return std::nullopt;
  const double range =
      static_cast<double>(pairs.back().first) - static_cast<double>(pairs.front().first);
  return Trend{block_count > totals_.size() + 1, range < 3 * static_cast<double>(pairs.size()),
               pairs.front().first <= 1};
}

bool LabelEvidence::has_predictive_token(std::size_t column) const {
  std::map<std::string, ClassCounts, std::less<>> tokens;
  for (std::size_t row = 0; row < classes_.size(); ++row) {
    std::set<std::string> row_tokens;
    for_each_term(layout_.rows[row].cells[column], {.ngrams = 1}, [&](std::string_view token) {
      if (!parse_integer(token)) row_tokens.emplace(token);
    });
    for (const auto& token : row_tokens) {
      ++tokens.try_emplace(token, totals_.size()).first->second[classes_[row]];
    }
  }
  std::erase_if(tokens, [](const auto& entry) { return sum_counts(entry.second) < 5; });
  return std::ranges::any_of(tokens | std::views::values, [&](const ClassCounts& counts) {
    return differ_significantly(counts, subtract_counts(totals_, counts),
                                static_cast<double>(tokens.size()));
  });
}

}  // namespace rosenblatt
