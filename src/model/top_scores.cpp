#include "model/top_scores.hpp"

#include <algorithm>
#include <numeric>

namespace rosenblatt {

void select_top_scores(std::span<const double> scores, std::span<std::int32_t> top) {
  if (top.empty()) return;
  const auto is_better = [&](std::int32_t a, std::int32_t b) {
    return scores[a] > scores[b] || (scores[a] == scores[b] && a < b);
  };
  std::ranges::iota(top, 0);
  std::ranges::make_heap(top, is_better);
  double lowest = scores[top[0]];
  for (std::size_t k = top.size(); k < scores.size(); ++k) {
    if (!(scores[k] > lowest)) [[likely]] {
      continue;
    }
    std::ranges::pop_heap(top, is_better);
    top.back() = static_cast<std::int32_t>(k);
    std::ranges::push_heap(top, is_better);
    lowest = scores[top[0]];
  }
  std::ranges::sort_heap(top, is_better);
}

}  // namespace rosenblatt
