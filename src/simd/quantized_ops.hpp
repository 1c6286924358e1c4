// Arithmetic on 8-bit rows, whose size is a multiple of `quantized_group_size`. Float sums vary in
// their last bits by instruction set, so callers must bound that error. Part of ops_per_target.hpp.

namespace rosenblatt::HWY_NAMESPACE {

class QuantizedOps {
 public:
  /// Exact, if |v| |q| < 2^31.
  template <std::size_t Lanes = 2 * quantized_group_size>
  static std::int32_t dot(const std::int16_t* v, const std::int8_t* q, std::size_t size) {
    const hn::CappedTag<std::int16_t, Lanes> shorts;
    const hn::RepartitionToWide<decltype(shorts)> ints;
    constexpr std::size_t width = hn::MaxLanes(shorts);
    auto sums = hn::Zero(ints);
    auto odd_sums = sums;
    std::size_t j = 0;
#pragma GCC unroll 2
    for (; j + width <= size; j += width) {
      const auto values = hn::PromoteTo(shorts, load<decltype(shorts)>(q + j));
      sums = hn::ReorderWidenMulAccumulate(ints, hn::LoadU(shorts, v + j), values, sums, odd_sums);
    }
    const std::int32_t total = reduce_lanes(ints, sums + odd_sums);
    if constexpr (width > quantized_group_size) {
      if (j < size) return total + dot<quantized_group_size>(v + j, q + j, quantized_group_size);
    }
    return total;
  }

  static float dot(const float* w, const std::int8_t* q, std::size_t size) {
    return sum(size, [=](std::size_t j, hn::Vec<Floats> sums) HWY_ATTR {
      return hn::MulAdd(load<Floats>(w + j), load_as_floats(q + j), sums);
    });
  }

  /// May ignore a NaN.
  static float find_max_abs(const float* x, std::size_t size) {
    auto largest = hn::Zero(Floats());
    for (std::size_t j = 0; j < size; j += float_lanes) {
      largest = hn::Max(largest, hn::Abs(load<Floats>(x + j)));
    }
    return hn::GetLane(hn::MaxOfLanes(Floats(), largest));
  }

  static float squares(const float* w, std::size_t size) {
    return sum_squares(size, [=](std::size_t j) HWY_ATTR { return load<Floats>(w + j); });
  }

  /// w += factor * q. Returns the new w . w.
  static float add(float* w, const std::int8_t* q, std::size_t size, float factor) {
    return sum_squares(size, [=](std::size_t j) HWY_ATTR {
      const auto weights =
          hn::MulAdd(load_as_floats(q + j), hn::Set(Floats(), factor), load<Floats>(w + j));
      hn::StoreU(weights, Floats(), w + j);
      return weights;
    });
  }

  /// Rounds w * factor to integers. Returns the sum of the squared rounding errors.
  template <class Integer>
  static float round(const float* w, std::size_t size, float factor, Integer* output) {
    return sum_squares(size, [=](std::size_t j) HWY_ATTR {
      const hn::Rebind<Integer, Floats> tag;
      const auto exact = load<Floats>(w + j) * hn::Set(Floats(), factor);
      // Floats of this magnitude are integers, and consecutive ones have consecutive bit patterns.
      const auto offset = hn::Set(Floats(), 0x1.8p23F);
      const auto nearest = hn::BitCast(Ints(), exact + offset) - hn::BitCast(Ints(), offset);
      hn::StoreU(hn::DemoteTo(tag, nearest), tag, output + j);
      return exact - hn::ConvertTo(Floats(), nearest);
    });
  }

 private:
  using Floats = hn::CappedTag<float, quantized_group_size>;
  using Ints = hn::RebindToSigned<Floats>;
  static constexpr std::size_t float_lanes = hn::MaxLanes(Floats());

  static hn::Vec<Floats> load_as_floats(const std::int8_t* q) {
    return hn::ConvertTo(Floats(), hn::PromoteTo(Ints(), load<Floats>(q)));
  }

  /// terms(j) returns the register of terms that starts at entry j.
  static float sum_squares(std::size_t size, auto terms) {
    return sum(size, [=](std::size_t j, hn::Vec<Floats> sums) HWY_ATTR {
      const auto values = terms(j);
      return hn::MulAdd(values, values, sums);
    });
  }

  /// add(j, sums) returns `sums` plus the register of terms that starts at entry j.
  static float sum(std::size_t size, auto add) {
    std::array<hn::Vec<Floats>, 4> sums;
    sums.fill(hn::Zero(Floats()));
    std::size_t j = 0;
    for (; j + 4 * float_lanes <= size; j += 4 * float_lanes) {
      for (std::size_t r = 0; r < 4; ++r) sums[r] = add(j + r * float_lanes, sums[r]);
    }
    for (; j < size; j += float_lanes) sums[3] = add(j, sums[3]);
    return reduce_lanes(Floats(), reduce_registers(sums));
  }
};

}  // namespace rosenblatt::HWY_NAMESPACE
