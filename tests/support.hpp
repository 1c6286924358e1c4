#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "rosenblatt/rosenblatt.hpp"
#include "simd/kernels.hpp"

namespace rosenblatt {

/// Runs `check` on each instruction set that is both built and available.
void for_each_instruction_set(auto check) {
  std::set<std::string> tested_sets;
  for (std::int64_t remaining = get_supported_targets(); remaining != 0;
       remaining &= remaining - 1) {
    setenv("ROSENBLATT_SIMD", hwy::TargetName(remaining & -remaining), 1);
    if (!tested_sets.emplace(get_instruction_set()).second) continue;
    SCOPED_TRACE(std::string(get_instruction_set()));
    check();
  }
  unsetenv("ROSENBLATT_SIMD");
  EXPECT_GT(tested_sets.size(), HWY_ARCH_X86_64) << "an instruction set was not tested";
}

using FloatTypes = testing::Types<double, float>;

/// Value distributions that make scores tie, nearly tie, overflow or underflow.
enum class ValueDistribution { normal, small_integers, tenths, huge, tiny, mixed_scales };
inline constexpr std::array value_distributions{
    ValueDistribution::normal, ValueDistribution::small_integers, ValueDistribution::tenths,
    ValueDistribution::huge,   ValueDistribution::tiny,           ValueDistribution::mixed_scales};

template <class T>
std::vector<T> generate_values(std::size_t count, ValueDistribution kind, std::mt19937& random) {
  const double extreme = sizeof(T) == sizeof(float) ? 1e14 : 1e145;
  std::normal_distribution<double> normal;
  std::vector<T> values(count);
  for (T& value : values) {
    const double z = normal(random);
    const std::array choices{
        z,           std::round(z),     std::round(z) / 10,
        z * extreme, z / extreme / 1e8, z * std::pow(10, std::round(3 * normal(random)))};
    value = static_cast<T>(choices.at(static_cast<std::size_t>(kind)));
  }
  return values;
}

/// Rows labelled by the argmax of their first `classes` values, except for a fraction `noise`.
template <class T = double>
struct Sample {
  Sample(std::size_t rows, std::size_t columns, std::size_t classes = 2,
         ValueDistribution kind = ValueDistribution::normal, double noise = 0.1)
      : rows(rows), columns(columns) {
    std::mt19937 random(rows + columns);
    values = generate_values<T>(rows * columns, kind, random);
    std::vector<std::int64_t> labels;
    for (std::size_t i = 0; i < rows; ++i) {
      const auto leading = std::span(values).subspan(i * columns, std::min(classes, columns));
      const bool is_noisy = i < classes || std::bernoulli_distribution(noise)(random);
      labels.push_back(is_noisy ? static_cast<std::int64_t>(i % classes)
                                : std::ranges::max_element(leading) - leading.begin());
    }
    y = encode_labels(labels);
  }

  [[nodiscard]] DenseView<T> x() const { return {values.data(), rows, columns}; }

  std::size_t rows;
  std::size_t columns;
  std::vector<T> values;
  Labels y;
};

/// A sample's rows as CSR, with every entry stored.
template <class T>
struct CsrSample {
  explicit CsrSample(const Sample<T>& data)
      : data(data), indices(data.values.size()), offsets(data.rows + 1) {
    for (std::size_t k = 0; k < indices.size(); ++k) indices[k] = k % data.columns;
    for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = i * data.columns;
  }

  [[nodiscard]] CsrView<T, std::int32_t> x() const {
    return {data.values, indices, offsets, data.columns};
  }

  const Sample<T>& data;
  std::vector<std::int32_t> indices;
  std::vector<std::int32_t> offsets;
};

class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view content = "") {
    std::string name = std::filesystem::temp_directory_path() / "rosenblatt-test-XXXXXX";
    close(mkstemp(name.data()));
    path = name;
    std::ofstream(path, std::ios::binary) << content;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { std::filesystem::remove(path); }

  std::filesystem::path path;
};

inline Table read_text(std::string_view text, const ReadOptions& options = {}) {
  return read_table(TemporaryFile(text).path, options);
}

/// Returns the message of the `E` that `call` throws, or "no error".
template <class E = DataError>
std::string capture_error_message(auto call) {
  try {
    call();
  } catch (const E& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace rosenblatt
