// Kernels for sparse rows and a block of weight vectors, with one vector in each SIMD lane. Lanes
// never interact, so every instruction set gives the same bits.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace rosenblatt {

/// The upper half of a float: its range, with 8 significant bits.
struct BFloat16 {
  BFloat16() {}  // NOLINT(modernize-use-equals-default): large arrays are not zeroed
  explicit BFloat16(float value)
      : bits(static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(value) + 0x8000) >> 16)) {}
  operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

  std::uint16_t bits;
};

struct CompactRow {
  const std::uint32_t* indices;
  const BFloat16* values;
  std::size_t size;
};

/// A value for each of `Width` weight vectors, which is 1, 8 or `max_block_width`.
template <std::size_t Width>
using Lanes = std::array<float, Width>;
constexpr std::size_t max_block_width = 16;

template <std::size_t Width>
struct WeightBlock {
  Lanes<Width>* weights;          ///< by feature
  const Lanes<Width>* variances;  ///< by feature; a weight's step is proportional to its variance
  Lanes<Width> biases;
  float bias_variance;
  /// Twice the weight of the loss, by target. Both are zero in an unused lane.
  Lanes<Width> positive_costs;
  Lanes<Width> negative_costs;
  // Sums over the rows.
  Lanes<Width> losses{};
  Lanes<Width> mistakes{};
};

template <std::size_t Width>
struct DualExample {
  float weight;
  std::uint16_t positive_lanes;  ///< a bit mask
  bool has_squared_norms = false;
  Lanes<Width> squared_norms{};  ///< the sums of x^2 * variance
  Lanes<Width> duals{};          ///< the sums of this row's steps
};

/// Takes the step that minimizes the dual of the squared hinge loss. Returns whether a lane moved.
template <std::size_t Width>
using DualStep = bool(WeightBlock<Width>& block, CompactRow x, DualExample<Width>& example);

template <std::size_t Width>
DualStep<Width>* get_dual_step();

/// The sum of exp((value - maximum) * scale) over values <= maximum, to a relative error of 1e-14.
double sum_exponentials(const double* values, std::size_t size, double maximum, double scale);

}  // namespace rosenblatt
