#include "training/margin_filter.hpp"

#include "data/random.hpp"
#include "model/trainer_state.hpp"
#include "support.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t feature_count = 205;

TrainingContext make_context(const Matrix& x, const Labels& y, std::span<const double> weights) {
  static const Options options(Algorithm::svm);
  static const TrainArguments arguments;
  static Executor executor(arguments.execution);
  static const Model start;
  return {TrainingMode::fit,
          start,
          options,
          x,
          y,
          weights,
          {1, 1},
          plan_problems(Multiclass::ovr, 2),
          feature_count,
          arguments,
          executor};
}

EpochStatistics make_statistics(std::uint64_t updates) {
  return {.rows = 1000, .updates = updates};
}

template <class T>
class TypedMarginFilter : public testing::Test {};
TYPED_TEST_SUITE(TypedMarginFilter, FloatTypes);

TYPED_TEST(TypedMarginFilter, SkipsRowsWellAboveTheThresholdButNotAtIt) {
  for (const ValueDistribution kind : value_distributions) {
    const Sample<TypeParam> data(60, feature_count, 2, kind);
    const Matrix x = data.x();
    const TrainingContext context = make_context(x, data.y, {});
    std::mt19937 random(0);
    WeightTable weights(1, feature_count, false, true);
    weights.set(0, generate_values<double>(feature_count, ValueDistribution::normal, random));
    weights.bias[0] = 3 * data.values[0];
    for_each_instruction_set([&] {
      QuantizedRowCache row_cache;
      MarginFilter filter(&row_cache, context, context.problems[0]);
      ASSERT_TRUE(filter.should_filter(make_statistics(0), 0));
      filter.set_weights(weights);
      for (const RowId row : make_row_indices(data.rows)) {
        const double dot =
            ordered_dot(weights.get_dense_vector(0).data(), get_row_view(data.x(), row));
        const double margin = (2 * data.y.codes[row] - 1) * (dot + weights.bias[0]);
        EXPECT_EQ(filter.count_rows_above_margin({&row, 1}, margin), 0);
        if (kind != ValueDistribution::normal) continue;
        EXPECT_EQ(filter.count_rows_above_margin({&row, 1}, margin - 4), 1);
      }
    });
  }
}

TYPED_TEST(TypedMarginFilter, ClassicStateEqualsThatOfUnfilteredSparseRows) {
  Options options(Algorithm::classic);
  options.max_iter = 4;
  options.pocket = true;
  for (const ValueDistribution kind : value_distributions) {
    const Sample<TypeParam> data(6500, 621, 2, kind, 0.002);
    ASSERT_TRUE(QuantizedRows::is_profitable(data.x(), 4));
    const CsrSample sparse(data);
    EXPECT_TRUE(*serialize_state(fit(data.x(), data.y, options).states[0]) ==
                *serialize_state(fit(sparse.x(), data.y, options).states[0]))
        << static_cast<int>(kind);
  }
}

TEST(MarginFilter, StopsAtAZeroWeightRow) {
  const Sample data(60, feature_count);
  const Matrix x = data.x();
  std::vector<double> weights(data.rows, 1);
  weights[41] = 0;
  const TrainingContext context = make_context(x, data.y, weights);
  QuantizedRowCache row_cache;
  MarginFilter filter(&row_cache, context, context.problems[0]);
  ASSERT_TRUE(filter.should_filter(make_statistics(0), 0));
  filter.set_weights(WeightTable(1, feature_count, false, true));
  EXPECT_EQ(filter.count_rows_above_margin(make_row_indices(data.rows), -1), 41);
}

TEST(MarginFilter, IsBypassedAtHighUpdateOrUncertaintyRates) {
  const Sample data(2, feature_count);
  const Matrix x = data.x();
  const TrainingContext context = make_context(x, data.y, {});
  QuantizedRowCache row_cache;
  MarginFilter filter(&row_cache, context, context.problems[0]);
  EXPECT_FALSE(filter.should_filter(make_statistics(600), 0));
  ASSERT_TRUE(filter.should_filter(make_statistics(10), 0));
  filter.set_weights(WeightTable(1, feature_count, false, true));
  for (int i = 0; i < 5000; ++i) {
    ASSERT_EQ(filter.count_rows_above_margin(make_row_indices(1), 0), 0);
  }
  EXPECT_FALSE(filter.should_filter(make_statistics(10), 0));
}

}  // namespace
}  // namespace rosenblatt
