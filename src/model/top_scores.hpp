#pragma once

#include <cstdint>
#include <span>

namespace rosenblatt {

/// Fills `top`, which is no longer than `scores`, with the indices of the highest scores, best
/// first. Ties go to the lower index. It makes one pass and allocates nothing.
void select_top_scores(std::span<const double> scores, std::span<std::int32_t> top);

}  // namespace rosenblatt
