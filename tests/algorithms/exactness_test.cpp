// Compares every fast path with a reference perceptron.
#include <numeric>

#include "simd/ops.hpp"
#include "support.hpp"
#include "training/async_row_prefetcher.hpp"
#include "training/plateau.hpp"
#include "training/quantized_rows.hpp"
#include "training/quantized_weight_cache.hpp"

namespace rosenblatt {
namespace {

template <class T>
struct ReferenceModel {
  std::vector<T> weights;
  double bias = 0;
  std::vector<std::uint64_t> mistakes;
};

/// Unshuffled, at rate 0.3, with scikit-learn's stopping rule.
template <class T>
ReferenceModel<T> fit_reference(const Sample<T>& data, const Options& options) {
  ReferenceModel<T> model{std::vector<T>(data.columns), 0, {}};
  double best = std::numeric_limits<double>::infinity();
  for (std::int64_t failures = 0;
       failures < options.n_iter_no_change && std::ssize(model.mistakes) < options.max_iter;) {
    model.mistakes.push_back(0);
    double loss = 0;
    for (std::size_t i = 0; i < data.rows; ++i) {
      const T* x = &data.values[i * data.columns];
      const double y = data.y.codes[i] == 1 ? 1 : -1;
      double dot = 0;
      for (std::size_t j = 0; j < data.columns; ++j) dot += model.weights[j] * x[j];
      const double margin = y * (static_cast<T>(dot) + model.bias);
      if (margin > 0) continue;
      ++model.mistakes.back();
      loss -= margin;
      const double step = static_cast<T>(y * options.eta0);
      for (std::size_t j = 0; j < data.columns; ++j) {
        model.weights[j] = static_cast<T>(model.weights[j] + x[j] * step);
      }
      model.bias += options.fit_intercept ? y * options.eta0 : 0;
    }
    loss /= static_cast<double>(data.rows);
    failures = loss > best - options.tol.value() ? failures + 1 : 0;
    best = std::min(best, loss);
  }
  return model;
}

template <class T>
void expect_reference_result(const Sample<T>& data, bool fit_intercept, std::int64_t epochs) {
  Options options(Algorithm::perceptron);
  options.shuffle = false;
  options.eta0 = 0.3;
  options.tol = 0;  // so that epochs tie, too
  options.n_iter_no_change = 2;
  options.max_iter = epochs;
  options.fit_intercept = fit_intercept;
  const ReferenceModel<T> expected = fit_reference(data, options);
  std::string first_bytes;
  for_each_instruction_set([&] {
    std::vector<std::uint64_t> reported;
    const Model model = fit(data.x(), data.y, options, {.on_epoch = [&](const EpochReport& report) {
                              reported.push_back(report.epoch.mistakes);
                            }});
    EXPECT_EQ(std::get<std::vector<T>>(model.coef), expected.weights);
    EXPECT_EQ(model.intercept[0], expected.bias);
    EXPECT_EQ(reported, expected.mistakes);
    if (first_bytes.empty()) first_bytes = serialize(model);
    EXPECT_TRUE(serialize(model) == first_bytes) << "the history differs";
  });
}

template <class T>
class Exactness : public testing::Test {};
TYPED_TEST_SUITE(Exactness, FloatTypes);

TYPED_TEST(Exactness, MatchesTheReferenceAtEveryWidthWithTies) {
  for (const ValueDistribution kind : value_distributions) {
    for (std::size_t columns = 1; columns <= 140; columns += columns < 41 ? 1 : 3) {
      SCOPED_TRACE(testing::Message()
                   << "kind " << static_cast<int>(kind) << ", columns " << columns);
      Sample<TypeParam> data(60, columns, 2, kind);
      expect_reference_result(data, columns % 2 == 0, 30);
      // Four distinct rows with conflicting labels make the weights cycle.
      for (std::size_t index = 4 * columns; index < data.values.size(); ++index) {
        data.values[index] = data.values[index - 4 * columns];
      }
      expect_reference_result(data, columns % 2 == 1, 30);
    }
  }
}

TYPED_TEST(Exactness, MatchesTheReferenceWithTheSpeculativeFilter) {
  for (const ValueDistribution kind : value_distributions) {
    SCOPED_TRACE(static_cast<int>(kind));
    expect_reference_result(Sample<TypeParam>(6500, 621, 2, kind, 0.002),
                            kind == ValueDistribution::normal, 4);
  }
}

TYPED_TEST(Exactness, NonFiniteValuesAreNeverCertified) {
  using Limits = std::numeric_limits<TypeParam>;
  const Options options(Algorithm::perceptron);
  for (const std::size_t columns : {3, 21, 150, 621}) {
    Sample<TypeParam> data(columns > 600 ? 6500 : 30, columns, 2, ValueDistribution::normal, 0);
    for (const auto non_finite : {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()}) {
      data.values[7 * columns + 1] = non_finite;
      for_each_instruction_set([&] {
        EXPECT_THAT(capture_error_message([&] { fit(data.x(), data.y, options); }),
                    testing::EndsWith("at row 7, column 1"));
      });
    }
  }
}

TYPED_TEST(Exactness, QuantizedRowBoundHoldsForWorstCaseWeights) {
  for (const ValueDistribution kind : value_distributions) {
    const Sample<TypeParam> data(40, 77, 2, kind);
    for_each_instruction_set([&] {
      const Execution execution;
      Executor executor(execution);
      const QuantizedRows quantized(data.x(), executor);
      for (std::size_t i = 0; i < data.rows; ++i) {
        // Weights parallel to the residual attain the Cauchy-Schwarz bound.
        const auto row = get_row_view(data.x(), i);
        const auto [scale, error_bound, norm_bound, q] =
            QuantizedRows::Record(get_row_view(quantized.records, i));
        double residual = 0;
        for (std::size_t j = 0; j < row.size; ++j) {
          residual = std::hypot(residual, row.values[j] - scale * q[j]);
        }
        EXPECT_LE(residual, error_bound);
        const auto norm = [](double total, double value) { return std::hypot(total, value); };
        EXPECT_LE(std::accumulate(row.values, row.values + row.size, 0.0, norm), norm_bound);
        if (kind == ValueDistribution::normal) {
          EXPECT_GT(residual, 0.9 * error_bound) << "the bound is needlessly loose";
        }
      }
    });
  }
}

TEST(Exactness, FindsTheMaxAbsValueAtEveryIndex) {
  for_each_instruction_set([] {
    with_ops(get_best_kernels().target, []<class Ops>(Ops) {
      for (std::size_t size = quantized_group_size; size <= 5 * quantized_group_size;
           size += quantized_group_size) {
        std::vector<float> x(size, 1);
        for (float& value : x) {
          value = std::numeric_limits<float>::lowest();
          EXPECT_EQ(Ops::QuantizedOps::find_max_abs(x.data(), size), -value);
          value = 1;
        }
      }
    });
  });
}

TYPED_TEST(Exactness, WeightCacheBoundHoldsForBiasedRounding) {
  // Rows of ones leave no residual. One weight sets the unit, and the rest are under half of it.
  constexpr std::size_t columns = 400;
  const std::vector<TypeParam> ones(columns, 1);
  const DenseView<TypeParam> x{ones.data(), 1, columns};
  for_each_instruction_set([&] {
    const Execution execution;
    Executor executor(execution);
    const QuantizedRows quantized(x, executor);
    const QuantizedRows::Record record(get_row_view(quantized.records, 0));
    std::vector<TypeParam> weights(columns);
    with_ops(get_best_kernels().target, [&]<class Ops>(Ops) {
      QuantizedWeightCache weight_cache(quantized);
      const auto compute_error_ratio = [&] {
        const double exact = ordered_dot(weights.data(), get_row_view(x, 0));
        return std::abs(weight_cache.dot<Ops>(record) - exact) /
               weight_cache.compute_error_bound(record);
      };
      for (const bool use_int16 : {true, false}) {
        std::ranges::fill(weights, 0.49 / 32'000);
        weights[0] = 1;
        weight_cache.copy<Ops, TypeParam>(weights, use_int16);
        EXPECT_LE(compute_error_ratio(), 1);
        EXPECT_EQ(compute_error_ratio() > 0.7, use_int16);
        for (const double step : {0.3, -1e4, 1e4, 1e-9}) {
          add_loop(weights.data(), get_row_view(x, 0), step);
          weight_cache.add<Ops>(record, step);
          EXPECT_LE(compute_error_ratio(), 1);
        }
      }
    });
  });
}

TYPED_TEST(Exactness, FullSparseRowsMatchDenseRowsOnEveryTarget) {
  using Weights = std::vector<TypeParam>;
  Options options(Algorithm::sgd);
  options.penalty = Penalty::elasticnet;
  options.alpha = 0.01;
  options.fit_intercept = false;  // whose step is smaller on sparse rows
  options.max_iter = 4;
  for (std::size_t columns = 1; columns <= 26; ++columns) {
    const Sample<TypeParam> data(40, columns, 2, ValueDistribution::tenths);
    const CsrSample sparse(data);
    options.average = columns % 2;
    const auto expected = std::get<Weights>(fit(data.x(), data.y, options).coef);
    std::set<std::string> serialized_models;
    for_each_instruction_set([&] {
      const Model model = fit(sparse.x(), data.y, options);
      const double tolerance =
          options.average > 0 ? 1e3 * std::numeric_limits<TypeParam>::epsilon() : 0;
      EXPECT_THAT(std::get<Weights>(model.coef),
                  testing::Pointwise(testing::DoubleNear(tolerance), expected));
      serialized_models.insert(serialize(model));
    });
    EXPECT_EQ(serialized_models.size(), 1) << columns << " columns";
  }
}

TEST(Exactness, ModelsAreIndependentOfTargetAndThreadCount) {
  const Sample data(900, 83, 4, ValueDistribution::tenths);
  for (const auto name : {"averaged", "perceptron", "classic", "sgd", "voted", "kernel"}) {
    Recipe recipe = make_recipe({{"algorithm", name}, {"max_iter", std::int64_t{3}}});
    if (recipe.options.algorithm == Algorithm::sgd) recipe.options.penalty = Penalty::elasticnet;
    if (recipe.options.algorithm == Algorithm::voted) recipe.options.multiclass = Multiclass::ovo;
    std::set<std::pair<std::string, std::vector<double>>> results;
    std::size_t threads = 0;
    for_each_instruction_set([&] {
      const Execution execution{++threads};
      const Model model = fit(data.x(), data.y, recipe.options, {.execution = execution});
      results.emplace(serialize(model), decision_function(model, data.x(), execution).values);
    });
    EXPECT_EQ(results.size(), 1) << name;
  }
}

TEST(Exactness, AsyncPrefetchDoesNotChangeTheModel) {
  static std::atomic<int> grant_count;
  grant_count = 0;
  const auto previous_policy = idle_core_policy.exchange([] { return ++grant_count > 0; });
  for (const std::size_t columns : {20, 200}) {  // the wide rows use the speculative filter
    const std::size_t problems = columns == 20 ? 3 : 1;
    const Sample data(problems * 4'100'000 / columns, columns, std::max<std::size_t>(problems, 2));
    ASSERT_TRUE(AsyncRowPrefetcher::is_profitable(data.x(), problems));
    std::vector<double> weights(data.rows);
    for (std::size_t i = 0; i < data.rows; ++i) weights[i] = 1.0 + i % 3;
    for (const Algorithm algorithm : {Algorithm::perceptron, Algorithm::sgd, Algorithm::averaged}) {
      Options options(algorithm);
      options.max_iter = 3;
      const auto fit_with = [&](std::size_t threads) {
        return serialize(
            fit(data.x(), data.y, options, {.sample_weights = weights, .execution = {threads}}));
      };
      EXPECT_TRUE(fit_with(1) == fit_with(6)) << to_string(algorithm) << ", " << columns;
    }
  }
  idle_core_policy = previous_policy;
  // RowOrder accounts for at most 18 grants: 3 algorithms x 3 problems x 2 epochs.
  EXPECT_GT(grant_count, 18) << "the prefetch thread was never started";
}

TEST(Plateau, RejectsAnIntervalThatContainsTheThreshold) {
  Plateau plateau(0.5);
  EXPECT_TRUE(plateau.record(9.9, 10.1));
  EXPECT_TRUE(plateau.record(9.7, 9.8));
  EXPECT_EQ(plateau.failure_count, 1);
  EXPECT_FALSE(plateau.record(9.1, 9.25));
}

}  // namespace
}  // namespace rosenblatt
