#include <random>

#include "support.hpp"

namespace rosenblatt {
namespace {

using testing::HasSubstr;

/// Label k has the log-odds 3 * z_k - 2, where column k is 100 + 10 * z_k.
struct LabelLists {
  LabelLists(std::size_t row_count, unsigned seed) {
    std::mt19937 random(seed);
    x.columns = 3;
    y = {{{"a", "b", "c"}}, {}, {0}};
    for (std::size_t row = 0; row < row_count; ++row) {
      for (std::int32_t k = 0; k < 3; ++k) {
        const double z = std::normal_distribution()(random);
        x.values.push_back(100 + 10 * z);
        expected.push_back(1 / (1 + std::exp(2 - 3 * z)));
        if (std::bernoulli_distribution(expected.back())(random)) y.codes.push_back(k);
      }
      y.offsets.push_back(std::ssize(y.codes));
    }
  }

  [[nodiscard]] double measure_error(const Model& model) const {
    const Scores actual = probabilities(model, decision_function(model, x));
    double total = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      total += std::abs(actual.values[i] - expected[i]);
    }
    return total / static_cast<double>(expected.size());
  }

  OwnedMatrix x;
  Labels y;
  std::vector<double> expected;
};

TEST(Multilabel, RecoversTheProbabilitiesAndKeepsThemWhenSavedOrResumed) {
  const LabelLists train(4000, 1);
  const LabelLists test(1000, 2);
  const Model model = deserialize(serialize(fit(train.x, train.y)));
  EXPECT_TRUE(model.is_multilabel());
  EXPECT_LT(test.measure_error(model), 0.03);
  EXPECT_NEAR(model.threshold.value(), 0.4, 0.15);
  EXPECT_FALSE(model.keeps_top_label);  // many rows have no label

  const Model resumed = resume(model, train.x, train.y);
  EXPECT_LT(test.measure_error(resumed), 0.04);
  EXPECT_EQ(resumed.threshold, model.threshold);
}

TEST(Multilabel, RefusesWhatItCannotLearn) {
  LabelLists data(50, 1);
  EXPECT_THAT(capture_error_message<OptionError>([&] { fit(data.x, data.y, Algorithm::svm); }),
              HasSubstr("learn lists of labels, not svm"));
  EXPECT_THAT(capture_error_message<OptionError>([&] { partial_fit({}, data.x, data.y); }),
              HasSubstr("one label for each row"));
  data.y.codes[0] = 3;
  EXPECT_THAT(capture_error_message([&] { fit(data.x, data.y); }), HasSubstr("be below 3"));
}

TEST(Averaged, ResumesFromTheWeightsOfAModelWithoutState) {
  const Sample data(200, 10, 3);
  for (const bool auto_scale : {false, true}) {
    for (const Multiclass multiclass : {Multiclass::joint, Multiclass::ovr}) {
      Options options;
      options.auto_scale = auto_scale;
      options.multiclass = multiclass;
      Model model = fit(data.x(), data.y, options);
      drop_resume_state(model);
      model.options.aggressiveness = 1e-15;
      const Model resumed = resume(model, data.x(), data.y);
      EXPECT_THAT(
          decision_function(resumed, data.x()).values,
          testing::Pointwise(testing::DoubleNear(1e-9), decision_function(model, data.x()).values));
    }
  }
}

}  // namespace
}  // namespace rosenblatt
