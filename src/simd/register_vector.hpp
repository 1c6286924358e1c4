// A short vector kept in registers. Part of ops_per_target.hpp.

namespace rosenblatt::HWY_NAMESPACE {

/// If the last group overlaps the previous one, both store the shared entries.
template <class T, std::size_t Groups>
class RegisterVector {
  using Tag = hn::CappedTag<T, group_size>;
  using Part = hn::Vec<Tag>;
  static constexpr std::size_t width = hn::MaxLanes(Tag());
  static constexpr std::size_t size = Groups * group_size / width;

 public:
  RegisterVector(const T* values, std::size_t count) : max_abs_(hn::Zero(Tag())) {
    for_each_part(
        count, [&](std::size_t r, std::size_t j) HWY_ATTR { parts_[r] = load<Tag>(values + j); });
  }

  void store(T* values, std::size_t count) const {
    for_each_part(count, [&](std::size_t r, std::size_t j)
                             HWY_ATTR { hn::StoreU(parts_[r], Tag(), values + j); });
  }

  [[nodiscard]] DotEstimate estimate_dot(ShortRow<T, Groups> x) const {
    const auto weights = [&](std::size_t, std::size_t r) HWY_ATTR {
      if constexpr (width == lane_count) {
        return parts_[r];
      } else {
        return split_halves(parts_[r / 2])[r % 2];
      }
    };
    return estimate_dot_with(x, weights, [] {});
  }

  /// `approximate_dot` and `approximate_l1_norm` sum in T, in a target-dependent order.
  [[nodiscard]] T approximate_dot(ShortRow<T, Groups> x) const {
    return sum([&](std::size_t r, Part sums) HWY_ATTR {
      const Part weights = is_in_last_group(r)
                               ? zero_overlap(Tag(), x, r % (group_size / width), parts_[r])
                               : parts_[r];
      return hn::MulAdd(weights, load<Tag>(x.values + get_first_entry(r, x.size)), sums);
    });
  }
  [[nodiscard]] T approximate_l1_norm() const {
    return sum([&](std::size_t r, Part sums) HWY_ATTR { return sums + hn::Abs(parts_[r]); });
  }

  /// Tracks the largest magnitude in the given rows. May ignore a NaN.
  void track_max_abs(ShortRow<T, Groups> x) {
    Part largest = hn::Zero(Tag());
    for_each_part(x.size, [&](std::size_t, std::size_t j) HWY_ATTR {
      largest = hn::Max(largest, hn::Abs(load<Tag>(x.values + j)));
    });
    max_abs_ = hn::Max(max_abs_, largest);
  }
  [[nodiscard]] T get_max_abs() const { return hn::GetLane(hn::MaxOfLanes(Tag(), max_abs_)); }

  /// Rounds as `add_loop` does.
  void add(ShortRow<T, Groups> x, double step) {
    const auto add_as_doubles = [=](auto part, auto values) HWY_ATTR {
      return narrow<T>(widen(part) + widen(values) * hn::Set(Doubles(), step));
    };
    for_each_part(x.size, [&](std::size_t r, std::size_t j) HWY_ATTR {
      Part& part = parts_[r];
      const Part values = load<Tag>(x.values + j);
      if (is_exact_in<T>(step)) {
        part = part + values * hn::Set(Tag(), static_cast<T>(step));
      } else if constexpr (width == lane_count) {
        part = add_as_doubles(part, values);
      } else {
        part = Combine(Tag(), add_as_doubles(split_halves(part)[1], split_halves(values)[1]),
                       add_as_doubles(split_halves(part)[0], split_halves(values)[0]));
      }
    });
  }

 private:
  /// A full register of floats needs two registers as doubles.
  static auto split_halves(Part part) {
    const hn::Half<Tag> half;
    return std::array{LowerHalf(half, part), UpperHalf(half, part)};
  }

  /// add(index, sums) adds the terms of one register. Several sums alternate, to hide its latency.
  static T sum(auto add) {
    constexpr std::size_t sum_count = std::min<std::size_t>(size, size < 10 ? 2 : 4);
    std::array<Part, sum_count> sums;
#pragma GCC unroll 64
    for (std::size_t r = 0; r < size; ++r) {
      sums[r % sum_count] = add(r, r < sum_count ? hn::Zero(Tag()) : sums[r % sum_count]);
    }
    return reduce_lanes(Tag(), reduce_registers(sums));
  }

  static constexpr bool is_in_last_group(std::size_t r) {
    return r * width / group_size == Groups - 1;
  }
  static std::size_t get_first_entry(std::size_t r, std::size_t count) {
    return r * width - (is_in_last_group(r) ? Groups * group_size - count : 0);
  }

  /// Calls visit(index, j) for each register, where j is its first entry.
  static void for_each_part(std::size_t count, auto visit) {
#pragma GCC unroll 64
    for (std::size_t r = 0; r < size; ++r) visit(r, get_first_entry(r, count));
  }

  std::array<Part, size> parts_;
  Part max_abs_;
};

}  // namespace rosenblatt::HWY_NAMESPACE
