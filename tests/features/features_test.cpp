#include "data/classes.hpp"
#include "data/tokenizer.hpp"
#include "support.hpp"

namespace rosenblatt {
namespace {

using testing::Each;
using testing::ElementsAre;

std::vector<std::string> extract_terms(std::string_view text, const FeatureOptions& options = {}) {
  std::vector<std::string> found;
  for_each_term(text, options, [&](std::string_view term) { found.emplace_back(term); });
  return found;
}

TEST(Text, SplitsWordsAndChinese) {
  EXPECT_THAT(extract_terms("Not BAD, really!"),
              ElementsAre("not", "not bad", "bad", "bad really", "really", "really !", "!"));
  EXPECT_THAT(extract_terms("很好吃ok"),
              ElementsAre("很", "很好", "好", "好吃", "吃", "吃 ok", "ok"));
  EXPECT_THAT(extract_terms("né", {.ngrams = 0, .char_ngrams = 3}),
              ElementsAre("~<n", "~<né", "~né", "~né>", "~é>"));
}

TEST(Text, IgnoresCaseAndUnicodeForm) {
  EXPECT_EQ(extract_terms("Cafe\u0301 ＯＫ Straße it\u2019s"),
            extract_terms("caf\u00e9 ok STRASSE it's"));
}

Sample<> make_imbalanced_sample() {
  Sample data(200, 2);
  for (std::size_t i = 0; i < data.rows; ++i) data.y.codes[i] = i % 10 == 0 ? 1 : 0;
  return data;
}

TEST(Resample, CopiesOrDropsRowsUntilTheClassesAreBalanced) {
  const Sample data = make_imbalanced_sample();
  for (const auto& [method, rows] : {std::pair(Resample::over, 180), {Resample::under, 20}}) {
    const Resampled balanced = resample(data.x(), data.y, method, 0);
    EXPECT_THAT(count_classes(balanced.y), Each(rows));
    EXPECT_EQ(balanced.x.values, take_rows(data.x(), balanced.origins).values);
    EXPECT_EQ(std::set(balanced.origins.begin(), balanced.origins.end()).size(),
              method == Resample::over ? 200 : 40);
  }
}

TEST(Resample, SmoteRowsLieBetweenNearNeighboursOfTheirClass) {
  const Sample data = make_imbalanced_sample();
  const Resampled balanced = resample(data.x(), data.y, Resample::smote, 0);
  ASSERT_THAT(count_classes(balanced.y), Each(180));
  const auto distance = [](const double* a, const double* b) {
    return std::hypot(a[0] - b[0], a[1] - b[1]);
  };
  for (std::size_t i = 200; i < 360; ++i) {
    const double* synthetic = &balanced.x.values[2 * i];
    const double* origin = &data.values[2 * std::size_t{balanced.origins[i]}];
    auto others = group_rows_by_class(data.y)[1];
    std::ranges::sort(others, {},
                      [&](std::size_t j) { return distance(origin, &data.values[2 * j]); });
    EXPECT_GT(distance(origin, synthetic), 0);
    EXPECT_TRUE(std::ranges::any_of(std::span(others).subspan(1, 5), [&](std::size_t j) {
      const double* neighbour = &data.values[2 * j];
      return distance(origin, synthetic) + distance(synthetic, neighbour) <
             distance(origin, neighbour) + 1e-12;
    }));
  }
}

TEST(Resample, DoesNotResampleValidationRows) {
  const Sample data = make_imbalanced_sample();
  Options options(Algorithm::perceptron);
  options.resample = Resample::over;
  options.early_stopping = true;
  std::set<std::size_t> learned;
  fit(data.x(), data.y, options,
      {.on_epoch = [&](const EpochReport& report) { learned.insert(report.rows); }});
  EXPECT_THAT(learned, ElementsAre(2 * 162));  // a tenth of the 180 is held out first
}

}  // namespace
}  // namespace rosenblatt
