// Loads, conversions and reductions of vector registers. Part of ops_per_target.hpp.

namespace rosenblatt::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, group_size>;
using Register = hn::Vec<Doubles>;
constexpr std::size_t lane_count = hn::MaxLanes(Doubles());
constexpr std::size_t register_count = group_size / lane_count;

/// Loads one value of type T for each lane of D.
template <class D = Doubles, class T>
HWY_INLINE auto load(const T* values) {
  return hn::LoadU(hn::Rebind<T, D>(), values);
}

/// As `load`, from scattered columns. Scalar loads are faster than most processors' gathers.
template <class D = Doubles, class W, class Index>
HWY_INLINE auto gather(const W* w, const Index* columns) {
  return [=]<std::size_t... Lane>(std::index_sequence<Lane...>) HWY_ATTR {
    using Values [[gnu::vector_size(sizeof...(Lane) * sizeof(W))]] = W;
    const Values values{w[columns[Lane]]...};
    return load<D>(reinterpret_cast<const W*>(&values));
  }(std::make_index_sequence<hn::MaxLanes(D())>());
}

template <class D = Doubles, class V>
HWY_INLINE hn::Vec<D> widen(V values) {
  if constexpr (std::is_same_v<V, hn::Vec<D>>) {
    return values;
  } else {
    return hn::PromoteTo(D(), values);
  }
}

template <class T, class D = Doubles>
HWY_INLINE auto narrow(hn::Vec<D> values) {
  if constexpr (std::is_same_v<T, double>) {
    return values;
  } else {
    return hn::DemoteTo(hn::Rebind<T, D>(), values);
  }
}

/// Two floats give a float product, as in `ordered_dot`.
template <class W, class X>
HWY_INLINE Register multiply_widened(W w, X x) {
  if constexpr (std::is_same_v<W, X>) {
    return widen(hn::Mul(w, x));
  } else {
    return hn::Mul(widen(w), widen(x));
  }
}

/// Zeroes the terms in register `r` of the row's last group that overlap the previous group.
template <class D, class Row>
HWY_INLINE hn::Vec<D> zero_overlap(D tag, Row x, std::size_t r, hn::Vec<D> terms) {
  const auto overlap = hn::Set(tag, static_cast<int>(x.groups() * group_size - x.size));
  return hn::IfThenZeroElse(hn::Iota(tag, r * hn::MaxLanes(tag)) < overlap, terms);
}

template <class D>
HWY_INLINE hn::TFromD<D> reduce_lanes(D /*tag*/, hn::Vec<D> sums) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    return hn::GetLane(sums);
  } else {
    const hn::Half<D> half;
    return reduce_lanes(half, Add(LowerHalf(half, sums), UpperHalf(half, sums)));
  }
}

/// The sum of every `Stride`th register from `First`. GCC would copy an array that is passed by
/// value through memory, in halves, which stalls the loads that follow.
template <std::size_t First = 0, std::size_t Stride = 1, class V, std::size_t Count>
HWY_INLINE V reduce_registers(const std::array<V, Count>& sums) {
  if constexpr (First + Stride >= Count) {
    return sums[First];
  } else {
    return reduce_registers<First, 2 * Stride>(sums) +
           reduce_registers<First + Stride, 2 * Stride>(sums);
  }
}

/// Sums all lanes by repeated halving, so that the result is independent of the register width.
template <std::size_t Count>
HWY_INLINE double reduce_sum(const std::array<Register, Count>& sums) {
  return reduce_lanes(Doubles(), reduce_registers(sums));
}

}  // namespace rosenblatt::HWY_NAMESPACE
