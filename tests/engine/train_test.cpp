#include <thread>

#include "engine/registry.hpp"
#include "model/stored_rows.hpp"
#include "support.hpp"

namespace rosenblatt {
namespace {

using testing::HasSubstr;

TEST(Train, NamesTheFirstBadValue) {
  for (const Algorithm algorithm : list_algorithms()) {
    Sample data(50, 20, 3);
    const Model model = fit(data.x(), data.y, algorithm);
    data.values[7 * 20 + 19] = std::numeric_limits<double>::infinity();
    data.values[30 * 20 + 2] = std::numeric_limits<double>::quiet_NaN();
    EXPECT_EQ(capture_error_message([&] { fit(data.x(), data.y, algorithm); }),
              "X contains infinity at row 7, column 19");
    EXPECT_EQ(capture_error_message([&] { predict(model, data.x()); }),
              "X contains infinity at row 7, column 19");
  }
}

TEST(Train, RefusesBrokenCsr) {
  const Labels y = encode_labels(std::vector{0, 1});
  const auto get_error = [&](std::vector<std::int64_t> indices, std::vector<std::int64_t> offsets) {
    return capture_error_message(
        [&] { fit(OwnedMatrix{{1, 2, 3}, std::move(indices), std::move(offsets), 4}, y); });
  };
  EXPECT_EQ(get_error({0, 1, 3}, {0, 1, 3}), "no error");
  EXPECT_THAT(get_error({0, 1, 4}, {0, 1, 3}), HasSubstr("row 1 of X has column index 4"));
  EXPECT_THAT(get_error({-1, 1, 3}, {0, 1, 3}), HasSubstr("row 0 of X has column index -1"));
  EXPECT_THAT(get_error({0, 1, 3}, {0, 3, 2}), HasSubstr("decrease at row 1"));
  EXPECT_THAT(get_error({0, 1, 3}, {0, 1, 4}), HasSubstr("end at 4"));
  EXPECT_THAT(get_error({0, 1, 3}, {1, 1, 3}), HasSubstr("start with 0"));
}

TEST(Train, RefusesLabelsAndModelsThatDoNotFit) {
  Sample data(20, 3);
  Model model = fit(data.x(), data.y);
  EXPECT_THAT(capture_error_message([&] { predict(model, Sample(20, 4).x()); }),
              HasSubstr("X has 4 features"));
  EXPECT_THAT(capture_error_message([&] { predict(Model{}, data.x()); }),
              HasSubstr("not been trained"));
  EXPECT_THAT(capture_error_message([&] { fit(data.x(), encode_labels(std::vector(20, 1))); }),
              HasSubstr("only 1 class"));
  EXPECT_THAT(capture_error_message([&] { fit(data.x(), encode_labels(std::vector{0, 1})); }),
              HasSubstr("20 and 2"));
  model.intercept.push_back(0);
  EXPECT_THAT(capture_error_message([&] { predict(model, data.x()); }),
              HasSubstr("intercept has 2 elements, expected 1"));
  data.y.codes[3] = 2;
  EXPECT_THAT(capture_error_message([&] { fit(data.x(), data.y); }), HasSubstr("out of range"));
}

TEST(Train, RefusesAnOptionThatWouldBeIgnored) {
  const Sample data(20, 3);
  Options options;
  options.alpha = 0.5;
  EXPECT_EQ(capture_error_message<OptionError>([&] { fit(data.x(), data.y, options); }),
            "alpha does not apply to the algorithm averaged, only to perceptron, sgd, mlp");
}

TEST(Train, ASpareCoreChangesNothing) {
  const Sample data(100'000, 3);
  for (const Algorithm algorithm : {Algorithm::perceptron, Algorithm::averaged}) {
    EXPECT_EQ(fit(data.x(), data.y, algorithm, {.execution = {1}}).coef,
              fit(data.x(), data.y, algorithm, {.execution = {2}}).coef);
  }
}

TEST(StoredRows, ABlockHasTheDotsOfItsRows) {
  const Sample data(30, 700);
  StoredRows rows(data.columns, false);
  RowBuffer buffer;
  for (std::size_t i = 0; i < 23; ++i) rows.append(buffer.read(data.x(), i));
  std::vector<double> block(7 * rows.size());
  rows.compute_block_dots(get_row_view(data.x(), 23).values, 7, block.data());
  StoredRows::Scratch scratch;
  for (std::size_t r = 0; r < 7; ++r) {
    const auto known = std::span(block).subspan(r * rows.size(), rows.size());
    const RowView x = buffer.read(data.x(), 23 + r);
    EXPECT_TRUE(std::ranges::equal(rows.dots(x, scratch), known));
    EXPECT_TRUE(std::ranges::equal(rows.dots(x, scratch, known.first(10)), known));
  }
}

TEST(OnlineLearner, GivesTheModelOfOneCallThoughClassesArriveLate) {
  Sample data(300, 9, 4);
  for (std::size_t i = 0; i < 150; ++i) {
    data.y.codes[i] = i < 20 ? 2 : 1 + 2 * (data.y.codes[i] % 2);
  }
  const Model expected = partial_fit({}, data.x(), data.y);
  OnlineLearner online_learner;
  for (RowId i = 0; i < data.rows; ++i) {
    online_learner.learn(take_rows(data.x(), {&i, 1}), encode_labels(std::vector{data.y.codes[i]}));
    if (i == 200) {
      const std::vector<double> bad(9, std::numeric_limits<double>::quiet_NaN());
      EXPECT_THROW(
          online_learner.learn(DenseView<double>{bad.data(), 1, 9}, encode_labels(std::vector{1})),
          DataError);
    }
  }
  EXPECT_EQ(online_learner.model().coef, expected.coef);
  EXPECT_EQ(online_learner.model().intercept, expected.intercept);
  EXPECT_EQ(online_learner.model().progressive_accuracy(), expected.progressive_accuracy());
}

TEST(Predict, ManyThreadsShareOneModel) {
  const Sample data(200, 12, 3);
  for (const Algorithm algorithm : list_algorithms()) {
    const Model model = fit(data.x(), data.y, algorithm);
    const auto expected = predict(model, data.x());
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([&] { EXPECT_EQ(predict(model, data.x()), expected); });
    }
  }
}

}  // namespace
}  // namespace rosenblatt
