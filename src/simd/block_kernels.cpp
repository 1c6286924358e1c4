#include "simd/block_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <utility>

#include "simd/ops.hpp"

namespace rosenblatt {
namespace {

/// Relative to the cost. Skipping such steps lets most rows go without an update.
constexpr float negligible_step = 0.004F;

constexpr std::size_t register_width = 8;
using FloatRegister = float __attribute__((vector_size(register_width * sizeof(float))));

/// Lanes as registers, which GCC would otherwise not keep them in.
template <std::size_t Width>
using Registers = std::array<std::conditional_t<Width == 1, float, FloatRegister>,
                             (Width + register_width - 1) / register_width>;

template <std::size_t Width>
auto load_register(const Lanes<Width>& lanes, std::size_t index) {
  typename Registers<Width>::value_type value;
  std::memcpy(&value, &lanes[index * register_width], sizeof value);
  return value;
}

/// The sum over the entries of table[index] * transform(value), in two interleaved parts.
template <std::size_t Width>
Lanes<Width> sum_products(const Lanes<Width>* table, CompactRow x, auto transform) {
  Registers<Width> even{};
  Registers<Width> odd{};
  const auto add_entry = [&](Registers<Width>& sums, std::size_t k) {
    const float value = transform(x.values[k]);
    for (std::size_t r = 0; r < sums.size(); ++r) {
      sums[r] += load_register<Width>(table[x.indices[k]], r) * value;
    }
  };
  for (std::size_t k = 0; k + 1 < x.size; k += 2) {
    add_entry(even, k);
    add_entry(odd, k + 1);
  }
  if (x.size % 2 == 1) add_entry(even, x.size - 1);
  for (std::size_t r = 0; r < even.size(); ++r) even[r] += odd[r];
  return std::bit_cast<Lanes<Width>>(even);
}

template <std::size_t Width>
bool take_dual_step(WeightBlock<Width>& block, CompactRow x, DualExample<Width>& example) {
  const Lanes<Width> scores = sum_products(block.weights, x, [](float value) { return value; });
  if (!std::exchange(example.has_squared_norms, true)) {
    example.squared_norms =
        sum_products(block.variances, x, [](float value) { return value * value; });
  }
  const WeightBlock<Width> before = block;
  const DualExample<Width> previous = example;
  Lanes<Width> steps;
  std::uint32_t moved_count = 0;
#pragma GCC unroll 0
  for (std::uint32_t lane = 0; lane < Width; ++lane) {
    const bool is_positive = (std::uint32_t{previous.positive_lanes} >> lane & 1) != 0;
    const float sign = is_positive ? 1 : -1;
    const float positive_cost = before.positive_costs[lane];
    const float negative_cost = before.negative_costs[lane];
    const float cost = previous.weight * (is_positive ? positive_cost : negative_cost);
    const float violation = 1 - sign * (scores[lane] + before.biases[lane]);
    const float dual = previous.duals[lane];
    const float unbounded = (cost * violation - dual) /
                            (cost * (previous.squared_norms[lane] + before.bias_variance) + 1);
    const float bounded = unbounded > -dual ? unbounded : -dual;
    const float step = std::abs(bounded) > negligible_step * cost ? bounded : 0;
    steps[lane] = sign * step;
    moved_count += step != 0 ? 1 : 0;
    example.duals[lane] = dual + step;
    block.biases[lane] = before.biases[lane] + sign * step * before.bias_variance;
    block.losses[lane] = before.losses[lane] + (violation < 0 ? 0 : violation) * violation;
    block.mistakes[lane] = before.mistakes[lane] + (violation >= 1 ? 1.0F : 0.0F);
  }
  if (moved_count == 0) return false;

  const auto step_registers = std::bit_cast<Registers<Width>>(steps);
  for (std::size_t k = 0; k < x.size; ++k) {
    Lanes<Width>& weights = before.weights[x.indices[k]];
    const Lanes<Width>& variances = before.variances[x.indices[k]];
    const float value = x.values[k];
    for (std::size_t r = 0; r < step_registers.size(); ++r) {
      const auto sum = load_register<Width>(weights, r) +
                       load_register<Width>(variances, r) * step_registers[r] * value;
      std::memcpy(&weights[r * register_width], &sum, sizeof sum);
    }
  }
  return true;
}

/// exp(x) for x <= 0, as 2^n times a Taylor polynomial. Unlike std::exp, it can be vectorized.
double compute_exponential(double x) {
  constexpr double rounding_shift = 0x1.8p52;
  constexpr auto coefficients = [] {
    std::array<double, 12> inverse_factorials{1};
    for (std::size_t i = 1; i < inverse_factorials.size(); ++i) {
      inverse_factorials[i] = inverse_factorials[i - 1] / static_cast<double>(i);
    }
    return inverse_factorials;
  }();
  x = x > -700 ? x : -700;
  const double shifted = x * std::numbers::log2e + rounding_shift;
  const double remainder = x - (shifted - rounding_shift) * std::numbers::ln2;
  // Estrin's scheme, since Horner's is one long chain of dependent operations.
  const double square = remainder * remainder;
  const auto get_cubic = [&](std::size_t i) {
    return (coefficients[i] + coefficients[i + 1] * remainder) +
           (coefficients[i + 2] + coefficients[i + 3] * remainder) * square;
  };
  const double fourth = square * square;
  const double sum = get_cubic(0) + get_cubic(4) * fourth + get_cubic(8) * (fourth * fourth);
  return sum * std::bit_cast<double>((std::bit_cast<std::uint64_t>(shifted) + 1023) << 52);
}

double sum_exponentials_in_lanes(const double* values, std::size_t size, double maximum,
                                 double scale) {
  std::array<double, 64> sums{};
  for (std::size_t first = 0; first < size; first += sums.size()) {
    const std::size_t count = std::min(sums.size(), size - first);
    for (std::size_t i = 0; i < count; ++i) {
      sums[i] += compute_exponential((values[first + i] - maximum) * scale);
    }
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace

template <std::size_t Width>
DualStep<Width>* get_dual_step() {
  return with_ops(get_best_kernels().target, []<class Ops>(Ops) -> DualStep<Width>* {
    return Ops::template compiled<take_dual_step<Width>>;
  });
}
template DualStep<1>* get_dual_step();
template DualStep<register_width>* get_dual_step();
template DualStep<max_block_width>* get_dual_step();

double sum_exponentials(const double* values, std::size_t size, double maximum, double scale) {
  static const std::int64_t target = get_best_kernels().target;
  return with_ops(target, [&]<class Ops>(Ops) {
    return Ops::template compiled<sum_exponentials_in_lanes>(values, size, maximum, scale);
  });
}

}  // namespace rosenblatt
