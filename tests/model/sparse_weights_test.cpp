#include "model/weight_table.hpp"
#include "support.hpp"

namespace rosenblatt {
namespace {

TEST(SparseWeights, MatchDenseWeightsAfterRandomUpdates) {
  constexpr std::size_t feature_count = 40;
  for (const std::size_t vector_count : {1, 3, 8, 33, 100}) {
    std::mt19937 random(vector_count);
    WeightTable dense(vector_count, feature_count, WeightLayout::feature_major, true);
    WeightTable sparse(vector_count, feature_count, WeightLayout::sparse, true);
    std::vector<double> expected(vector_count);
    std::vector<double> actual(vector_count);
    for (int step = 0; step < 400; ++step) {
      const std::array indices{0, static_cast<int>(1 + random() % (feature_count - 1))};
      const std::array values{0.3, std::normal_distribution()(random)};
      const RowView x{values.data(), indices.data(), 2, true};
      const std::size_t vector = random() % vector_count;
      dense.add(x, vector, 0.7);
      sparse.add(x, vector, 0.7);
      dense.score(x, expected);
      sparse.score(x, actual);
      ASSERT_EQ(actual, expected);
    }
    EXPECT_NEAR(sparse.norm(), dense.norm(), 1e-9);
    StateDict arrays;
    sparse.export_arrays(arrays, "w");
    EXPECT_EQ(WeightTable(arrays, "w", vector_count, feature_count, true).flatten(),
              dense.flatten());
  }
}

TEST(SparseWeights, RefuseArraysThatDisagree) {
  const StateDict valid{{"sizes", {1, 0, 1}}, {"vectors", {0, 4}}, {"values", {1, 2}}};
  EXPECT_EQ(SparseWeights(valid, "", 5).at(4, 2), 2);
  EXPECT_THROW(SparseWeights(valid, "", 4), DataError);
  for (const double size : {0.0, 2.0, -1.0}) {
    StateDict invalid = valid;
    invalid["sizes"][0] = size;
    EXPECT_THROW(SparseWeights(invalid, "", 5), DataError);
  }
}

TEST(OnlineLearner, LeavesAnEarlierModelUnchanged) {
  const Sample data(50, 4, 3);
  OnlineLearner learner;
  learner.learn(data.x(), data.y);
  const Model snapshot = learner.model();
  const std::string expected = serialize(snapshot);
  learner.learn(data.x(), data.y);
  EXPECT_EQ(serialize(snapshot), expected);
  EXPECT_EQ(learner.model().coef, partial_fit(snapshot, data.x(), data.y).coef);
}

}  // namespace
}  // namespace rosenblatt
