// Vectorized updates to the weights of a row's columns. Part of ops_per_target.hpp.

namespace rosenblatt::HWY_NAMESPACE {

using ScalarTag = hn::CappedTag<double, 1>;

/// The entries of a row from index `first`, one for each lane of D, and access to their weights.
template <class D, class Row>
struct Columns {
  static constexpr std::size_t size = hn::MaxLanes(D());

  [[nodiscard]] auto load_values() const { return widen<D>(load<D>(x.values + first)); }

  template <class W>
  auto read(const W* w) const {
    if constexpr (Row::sparse) {
      return widen<D>(gather<D>(w, get_indices()));
    } else {
      return widen<D>(load<D>(w + first));
    }
  }

  /// Returns the stored values, which are rounded to W.
  template <class W>
  auto write(W* w, hn::Vec<D> exact) const {
    const auto rounded = narrow<W, D>(exact);
    if constexpr (Row::sparse) {
      std::array<W, size> lane_values;
      hn::StoreU(rounded, hn::Rebind<W, D>(), lane_values.data());
      const auto* columns = get_indices();
      for (std::size_t i = 0; i < size; ++i) w[columns[i]] = lane_values[i];
    } else {
      hn::StoreU(rounded, hn::Rebind<W, D>(), w + first);
    }
    return widen<D>(rounded);
  }

  /// Opaque to the compiler, which would otherwise cache every address and spill registers.
  [[nodiscard]] auto get_indices() const {
    const auto* columns = x.indices + first;
    if constexpr (size > 2) asm volatile("" : "+r"(columns));
    return columns;
  }

  D tag;
  Row x;
  std::size_t first;
};

/// Whether the group at entry k has increasing, hence distinct, columns. Reads one index past it.
template <class Row>
HWY_INLINE bool are_columns_increasing(Row x, std::size_t k) {
  if constexpr (Row::sparse) {
    for (std::size_t j = k; j < k + group_size; j += lane_count) {
      const auto left = load(x.indices + j);
      if (!hn::AllTrue(hn::DFromV<decltype(left)>(), left < load(x.indices + j + 1))) return false;
    }
  }
  return true;
}

/// update(columns, weights) stores and returns the new weights; it is called for every entry of x.
/// For a sparse row, also updates `accumulator` and returns the change in the norms.
template <bool skips_zeros, class T, class Row>
HWY_INLINE Norms update_columns(T* w, Row x, AverageAccumulator accumulator, auto update) {
  const auto update_lanes = [&]<class D>(D tag, std::size_t k, [[maybe_unused]] auto& squares,
                                         [[maybe_unused]] auto& absolutes) HWY_ATTR {
    const Columns<D, Row> columns{tag, x, k};
    const auto before = columns.read(w);
    if (skips_zeros && Row::sparse && hn::AllTrue(tag, before == hn::Zero(tag))) return;
    const auto after = update(columns, before);
    if constexpr (Row::sparse) {
      squares = squares + (after * after - before * before);
      absolutes = absolutes + (hn::Abs(after) - hn::Abs(before));
      if (accumulator.sums == nullptr) return;
      columns.write(accumulator.sums, columns.read(accumulator.sums) -
                                          (after - before) * hn::Set(tag, accumulator.factor));
    }
  };

  std::array<Register, register_count> squares;
  squares.fill(hn::Zero(Doubles()));
  auto absolutes = squares;
  std::size_t k = 0;
  for (; k + group_size + (Row::sparse ? 1 : 0) <= x.size && are_columns_increasing(x, k);
       k += group_size) {
#pragma GCC unroll 8
    for (std::size_t r = 0; r < register_count; ++r) {
      update_lanes(Doubles(), k + r * lane_count, squares[r], absolutes[r]);
    }
  }
  auto square_sum = hn::Set(ScalarTag(), reduce_sum(squares));
  auto absolute_sum = hn::Set(ScalarTag(), reduce_sum(absolutes));
  for (; k < x.size; ++k) update_lanes(ScalarTag(), k, square_sum, absolute_sum);
  return {hn::GetLane(square_sum), hn::GetLane(absolute_sum)};
}

template <class T, class Row>
HWY_FLATTEN Norms add_columns(T* w, const Row& x, double step, AverageAccumulator accumulator) {
  return update_columns<false>(w, x, accumulator, [=](auto columns, auto before) HWY_ATTR {
    return columns.write(w, before + columns.load_values() * hn::Set(columns.tag, step));
  });
}

template <class T, class Row>
HWY_FLATTEN Norms truncate_columns(T* w, const Row& x, T* applied_penalty, double total_penalty,
                                   double scale, AverageAccumulator accumulator) {
  return update_columns<true>(w, x, accumulator, [=](auto columns, auto before) HWY_ATTR {
    const auto tag = columns.tag;
    const auto scales = hn::Set(tag, scale);
    const auto sign = hn::CopySignToAbs(hn::Set(tag, 1), before);
    const auto applied = columns.read(applied_penalty);
    auto pending = hn::Set(tag, total_penalty) + sign * applied;
    if (scale != 1) pending = pending / scales;
    const auto remainder = hn::Abs(before) - pending;
    const auto truncated = hn::IfThenZeroElse(remainder <= hn::Zero(tag), sign * remainder);
    const auto after =
        columns.write(w, hn::IfThenElse(scales * before == hn::Zero(tag), before, truncated));
    columns.write(applied_penalty, applied + scales * (after - before));
    return after;
  });
}

}  // namespace rosenblatt::HWY_NAMESPACE
