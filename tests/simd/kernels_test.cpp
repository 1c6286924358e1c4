#include "simd/kernels.hpp"

#include "support.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t max_size = 70;

template <class T>
class TypedKernels : public testing::Test {};
TYPED_TEST_SUITE(TypedKernels, FloatTypes);

// Each vector has exactly its size, so the address sanitizer sees any read past a tail.
template <class T>
void for_each_pair(auto check) {
  for_each_instruction_set([&] {
    std::mt19937 random(0);
    for (const ValueDistribution kind : value_distributions) {
      for (std::size_t size = 0; size <= max_size; ++size) {
        check(generate_values<T>(size, kind, random), generate_values<T>(size, kind, random));
      }
    }
  });
}

TYPED_TEST(TypedKernels, DotEstimateIsWithinItsBoundAndEqualOnEveryTarget) {
  using T = TypeParam;
  std::map<std::pair<std::vector<T>, std::vector<T>>, double> first_results;
  int inexact_count = 0;
  for_each_pair<T>([&](const auto& w, const auto& x) {
    const DotEstimate estimate =
        get_best_kernels().uniform<T>().estimate_dot(w.data(), x.data(), x.size());
    const double exact = ordered_dot(w.data(), DenseRow<T>{x.data(), x.size()});
    EXPECT_LE(std::abs(estimate.sum - exact), compute_error_bound(estimate, x.size()));
    EXPECT_EQ(estimate.sum, first_results.try_emplace({w, x}, estimate.sum).first->second);
    inexact_count += estimate.sum != exact ? 1 : 0;
  });
  EXPECT_GT(inexact_count, 20) << "the bound was never needed";
}

TYPED_TEST(TypedKernels, BatchedDotsEqualSingleDots) {
  using T = TypeParam;
  for_each_pair<T>([&](const auto& w, const auto& x) {
    std::vector<T> vectors;
    for (int v = 0; v < 7; ++v) std::ranges::copy(v % 3 == 0 ? x : w, std::back_inserter(vectors));
    std::array<double, 7> sums{};
    get_best_kernels().mixed<T, T>().dots(vectors.data(), sums.size(), x.data(), x.size(),
                                          sums.data());
    for (std::size_t v = 0; v < sums.size(); ++v) {
      const T* vector = vectors.data() + v * x.size();
      double single = 0;
      get_best_kernels().mixed<T, T>().dots(vector, 1, x.data(), x.size(), &single);
      EXPECT_EQ(sums.at(v), single);
      EXPECT_LE(
          std::abs(single - ordered_dot(vector, DenseRow<T>{x.data(), x.size()})),
          compute_error_bound(
              get_best_kernels().uniform<T>().estimate_dot(vector, x.data(), x.size()), x.size()));
    }
  });
}

TEST(Kernels, AddRoundsTheProductAndThenTheSum) {
  for_each_pair<double>([&](auto w, const auto& x) {
    std::vector<double> expected;
    for (std::size_t j = 0; j < x.size(); ++j) {
      const volatile double product = x[j] * 0.1;
      expected.push_back(w[j] + product);
    }
    get_best_kernels().add(w.data(), {x.data(), x.size()}, 0.1);
    EXPECT_EQ(w, expected);
  });
}

TYPED_TEST(TypedKernels, DetectsANonFiniteValueAtEveryIndex) {
  using T = TypeParam;
  for_each_pair<T>([&](const auto& w, auto x) {
    const auto& kernels = get_best_kernels().uniform<T>();
    EXPECT_TRUE(kernels.all_finite(x.data(), x.size()));
    for (T& value : x) {
      const T original = std::exchange(value, value > 0 ? -std::numeric_limits<T>::infinity()
                                                        : std::numeric_limits<T>::quiet_NaN());
      EXPECT_FALSE(kernels.all_finite(x.data(), x.size()));
      EXPECT_FALSE(std::isfinite(kernels.estimate_dot(w.data(), x.data(), x.size()).sum));
      value = original;
    }
  });
}

TEST(Kernels, InterleavedDotsAreLeftToRightSums) {
  for_each_instruction_set([] {
    std::mt19937 random(0);
    const std::vector<std::int32_t> indices{4, 0, 9, 4};
    const auto values = generate_values<double>(indices.size(), ValueDistribution::normal, random);
    for (std::size_t vectors = 1; vectors < 60; ++vectors) {
      const auto w = generate_values<double>(10 * vectors + interleaved_padding,
                                             ValueDistribution::normal, random);
      std::vector<double> expected(vectors);
      for (std::size_t k = 0; k < indices.size(); ++k) {
        for (std::size_t v = 0; v < vectors; ++v) {
          expected[v] += w[indices[k] * vectors + v] * values[k];
        }
      }
      std::vector<double> actual(vectors);
      get_best_kernels().interleaved_dots(
          w.data(), vectors, {values.data(), indices.data(), indices.size()}, actual.data());
      EXPECT_EQ(actual, expected);
    }
  });
}

TEST(Kernels, CountsNewlinesAndChecksIndicesAtEveryLength) {
  for_each_instruction_set([] {
    std::string text;
    std::vector<std::int32_t> indices;
    for (std::size_t size = 1; size < 200; ++size) {
      text += size % 3 == 0 ? '\n' : 'a';
      EXPECT_EQ(get_best_kernels().count_newlines(text.data(), size), size / 3);
      for (const std::int32_t last : {-1, 5, 4}) {
        indices.resize(size);
        indices.back() = last;
        EXPECT_EQ(get_best_kernels().index<std::int32_t>().all_below(indices.data(), size, 5),
                  last == 4);
      }
    }
  });
}

}  // namespace
}  // namespace rosenblatt
