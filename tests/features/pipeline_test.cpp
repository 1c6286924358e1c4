#include "features/pipeline.hpp"

#include "support.hpp"

namespace rosenblatt {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::FieldsAre;
using enum FeatureOrigin::Kind;

constexpr std::string_view mixed_rows =
    "note,size,colour,y\ngood day,1,red,a\nbad day,2,RED,b\ngood,3,blue,a\nbad,5,red,b\n";

Table read_mixed_table() {
  return read_text(mixed_rows, {.categorical = {"colour"}, .text = {"note"}});
}

auto has_origin(FeatureOrigin::Kind kind, const char* name,
                const std::vector<std::size_t>& columns) {
  return Contains(FieldsAre(kind, name, ElementsAreArray(columns)));
}

TEST(StringColumn, HoldsEachValueOfItsRowsOnce) {
  const Table table = read_mixed_table();
  EXPECT_THAT(table.string_columns[1].codes, ElementsAre(0, 1, 2, 0));
  const StringColumn subset =
      take_rows(table, std::vector<std::uint32_t>{2, 3, 0}).string_columns[1];
  EXPECT_EQ(subset.dictionary.bytes, "bluered");
  EXPECT_THAT(subset.codes, ElementsAre(0, 1, 1));
}

TEST(StringColumn, OmitsTheValuesOfSkippedLines) {
  const Table table = read_text("colour,size,y\nred,1,a\ngreen,oops,b\nblue,2,b\nred,3,a\n",
                                {.skip_bad_lines = true, .numeric = {"size"}});
  EXPECT_EQ(table.string_columns[0].dictionary.bytes, "redblue");
  EXPECT_THAT(table.string_columns[0].codes, ElementsAre(0, 1, 0));
}

TEST(Pipeline, OrdersHashedFeaturesByFirstOccurrence) {
  const Model model = fit(read_mixed_table(), {Algorithm::averaged, {.ngrams = 1}});
  EXPECT_THAT(feature_names(model), ElementsAre("size", "good", "day", "colour=RED", "bad",
                                                testing::StartsWith("(rare")));
}

TEST(Pipeline, ReportsTheOriginOfEachFeatureOfALoadedModel) {
  const Model model = deserialize(serialize(fit(read_mixed_table(), {.features = {.poly = 2}})));
  const auto origins = model.pipeline->get_feature_origins();
  EXPECT_EQ(origins.size(), model.features);
  EXPECT_THAT(origins, has_origin(input, "size", {1}));
  EXPECT_THAT(origins, has_origin(product, "size^2", {1}));
  EXPECT_THAT(origins, has_origin(category, "colour=RED", {2}));
  EXPECT_THAT(origins, has_origin(product, "size * colour=RED", {1, 2}));
  EXPECT_THAT(origins, has_origin(term, "day", {0}));
  EXPECT_THAT(origins, Contains(testing::Field(&FeatureOrigin::kind, unknown)));  // colour=blue
}

TEST(Pipeline, ReportsTheOriginOfSparseFeatures) {
  const Model model = fit(read_text("1 1:1 3:2\n-1 2:1 9999999999:1\n"), {.features = {.poly = 2}});
  const auto origins = model.pipeline->get_feature_origins();
  EXPECT_THAT(origins, has_origin(input, "3", {2}));
  EXPECT_THAT(origins, has_origin(product, "1 * 3", {0, 2}));
  EXPECT_THAT(origins, has_origin(product, "9999999999^2", {9999999998}));
}

TEST(Pipeline, ACopyEncodesAsTheOriginal) {
  const Table table = read_mixed_table();
  const Model model = fit(table, {.features = {.scale = Scale::minmax, .poly = 2}});
  const Execution execution;
  Executor executor(execution);
  const auto get_values = [&](const Pipeline& pipeline) {
    return std::get<OwnedMatrix>(encode(pipeline, table, executor)).values;
  };
  EXPECT_EQ(get_values(Pipeline(*model.pipeline)), get_values(*model.pipeline));
}

}  // namespace
}  // namespace rosenblatt
