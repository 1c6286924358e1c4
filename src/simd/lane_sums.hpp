// Sums whose order is the same on every instruction set. Part of ops_per_target.hpp.

namespace rosenblatt::HWY_NAMESPACE {

/// Computes `Count` sums over a row of at least `group_size` entries, calling prefetch() once per
/// group. term(s, j, index) returns the terms of sum s for register `index`, which starts at entry
/// j. `in_order` is faster on contiguous rows; shuffled rows are faster with the last group first.
template <std::size_t Count, bool in_order = false, class Row>
HWY_INLINE std::array<double, Count> sum_lanes(Row x, auto term, auto&& prefetch) {
  std::array<std::array<Register, 2 * register_count>, Count> sums;
  const auto add_group = [&](std::size_t sum_set, std::size_t g, std::size_t j,
                             auto combine) HWY_ATTR {
    prefetch();
#pragma GCC unroll 8
    for (std::size_t r = 0; r < register_count; ++r) {
#pragma GCC unroll 8
      for (std::size_t s = 0; s < Count; ++s) {
        Register& sum = sums[s][sum_set * register_count + r];
        sum = combine(sum, term(s, j + r * lane_count, g * register_count + r), r);
      }
    }
  };
  const auto add = [](Register sum, Register terms, std::size_t) HWY_ATTR { return sum + terms; };
  const auto assign = [](Register, Register terms, std::size_t) HWY_ATTR { return terms; };
  for (auto& sum : sums) sum.fill(hn::Zero(Doubles()));

  const std::size_t last = x.groups() - 1;
  const auto add_last_group = [&]() HWY_ATTR {
    add_group(1, last, x.size - group_size,
              [&](Register sum, Register terms, std::size_t r) HWY_ATTR {
                terms = zero_overlap(Doubles(), x, r, terms);
                return in_order ? sum + terms : terms;
              });
  };
  if (!in_order) add_last_group();
  std::size_t g = 0;
  if constexpr (!Row::sparse) {  // two sets of sums alternate, to hide the latency of addition
    if (last > 0) add_group(0, g++, 0, assign);
    const auto add_two_groups = [&]() HWY_ATTR {
      add_group(1, g, g * group_size, add);
      add_group(0, g + 1, (g + 1) * group_size, add);
    };
    if constexpr (requires { Row::groups(); }) {  // NOLINT(bugprone-branch-clone): one is unrolled
#pragma GCC unroll 8
      for (; g + 2 <= last; g += 2) add_two_groups();
    } else {
      for (; g + 2 <= last; g += 2) add_two_groups();
    }
  }
  for (; g < last; ++g) add_group(1, g, g * group_size, add);
  if (in_order) add_last_group();

  std::array<double, Count> totals{};
#pragma GCC unroll 8
  for (std::size_t s = 0; s < Count; ++s) totals[s] = reduce_sum(sums[s]);
  return totals;
}

/// weights(j, index) returns the weights for one register of the row.
template <class Row>
HWY_INLINE DotEstimate estimate_dot_with(Row x, auto weights, auto&& prefetch) {
  const auto term = [&](std::size_t s, std::size_t j, std::size_t index) HWY_ATTR {
    const Register terms = multiply_widened(weights(j, index), load(x.values + j));
    return s == 0 ? terms : hn::Abs(terms);
  };
  const auto [sum, magnitude] = sum_lanes<2>(x, term, prefetch);
  return {sum, magnitude};
}

}  // namespace rosenblatt::HWY_NAMESPACE
