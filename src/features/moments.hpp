#pragma once

namespace rosenblatt {

/// The running mean and variance of a series of values.
struct Moments {
  void add(double value) { update(value - mean, 1 / ++count); }

  /// Gives a value that is `step` from the mean the weight `gain`, of a total of 1.
  void update(double step, double gain) {
    mean += gain * step;
    variance = (1 - gain) * (variance + gain * step * step);
  }

  /// Whether the values differ by more than rounding error.
  [[nodiscard]] bool has_variation() const { return variance > 1e-26 * mean * mean; }

  double count = 0;
  double mean = 0;
  double variance = 0;
};

}  // namespace rosenblatt
