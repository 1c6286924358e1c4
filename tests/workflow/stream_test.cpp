
#include <atomic>

#include "runtime/format.hpp"
#include "support.hpp"

namespace rosenblatt {
namespace {

/// About 7 MB, which makes several batches.
std::string make_csv(bool sorted) {
  const Sample data(120'000, 8, 3, ValueDistribution::normal, 0.03);
  std::array<std::string, 3> parts;
  for (std::size_t i = 0; i < data.rows; ++i) {
    std::string& text = parts.at(sorted ? data.y.codes[i] : 0);
    for (std::size_t j = 0; j < data.columns; ++j) {
      text += format_text("{:.4f},", data.values[i * data.columns + j]);
    }
    text += format_text("{}\n", data.y.codes[i]);
  }
  return parts[0] + parts[1] + parts[2];
}

TEST(Stream, IsOnePassOfPartialFit) {
  const TemporaryFile file(make_csv(false));
  const Table table = read_table(file.path);
  const Model expected = partial_fit({}, table.numbers, table.labels);
  for (const std::size_t threads : {1, 3}) {
    const Model model = fit_stream(file.path, {}, {.execution = {threads}}).model;
    EXPECT_EQ(model.coef, expected.coef);
    EXPECT_EQ(model.progressive_accuracy(), expected.progressive_accuracy());
    EXPECT_TRUE(has_probabilities(model));
  }
}

TEST(Stream, LearnsAFileSortedByClass) {
  const TemporaryFile file(make_csv(true));
  const Table table = read_table(file.path);
  EXPECT_GT(evaluate(fit_stream(file.path).model, table).accuracy, 0.96);
  Recipe in_order;
  in_order.options.shuffle = false;
  EXPECT_LT(evaluate(fit_stream(file.path, in_order).model, table).accuracy, 0.9);
}

TEST(Stream, ResumesFromAnyCheckpointToTheSameModel) {
  for (const bool sorted : {false, true}) {
    const TemporaryFile file(make_csv(sorted));
    std::vector<std::string> checkpoints;
    const auto keep = [&](const Model& model) { checkpoints.push_back(serialize(model)); };
    const Model whole =
        fit_stream(file.path, {}, {}, {.passes = 2, .checkpoint = keep, .checkpoint_interval = {}})
            .model;
    ASSERT_GE(checkpoints.size(), 6);
    EXPECT_EQ(whole.rows_visited, 240'000);
    EXPECT_EQ(whole.rows_streamed, 120'000);
    for (const std::size_t i :
         {std::size_t{1}, checkpoints.size() / 2 - 1, checkpoints.size() - 2}) {
      const Model checkpoint = deserialize(checkpoints[i]);
      const Model resumed =
          fit_stream(file.path, {}, {}, {.passes = 2, .resume = &checkpoint}).model;
      EXPECT_EQ(resumed.coef, whole.coef);
      EXPECT_EQ(resumed.progressive_accuracy(), whole.progressive_accuracy());
    }
  }
}

TEST(Stream, StopsOnRequestAndResumes) {
  const TemporaryFile file(make_csv(false));
  std::atomic<bool> stop = false;
  const StreamResult part = fit_stream(
      file.path, {}, {},
      {.should_stop = [&] { return stop.load(); }, .on_start = [&](const Table&) { stop = true; }});
  EXPECT_FALSE(part.finished);
  const StreamResult rest = fit_stream(file.path, {}, {}, {.resume = &part.model});
  EXPECT_GT(rest.rows, 0);
  EXPECT_EQ(part.rows + rest.rows, 120'000);
  EXPECT_EQ(rest.model.coef, fit_stream(file.path).model.coef);
}

TEST(Stream, APerceptronAcceptsNewFeatures) {
  Recipe recipe{Algorithm::perceptron};
  recipe.options.penalty = Penalty::l1;
  const Model narrow = fit_stream(TemporaryFile("1 1:1\n0 2:1\n").path, recipe).model;
  const Model wide =
      fit_stream(TemporaryFile("1 1:-1 5:2\n").path, {}, {}, {.resume = &narrow}).model;
  EXPECT_EQ(wide.coef,
            fit_stream(TemporaryFile("1 1:1\n0 2:1\n1 1:-1 5:2\n").path, recipe).model.coef);
  EXPECT_EQ(wide.features, 5);
}

TEST(Stream, AcceptsNewTermsAndClasses) {
  const Model first =
      fit_stream(TemporaryFile("__label__a apple pie\n__label__b bean soup\n").path).model;
  std::string more;
  for (int i = 0; i < 30; ++i) {
    more += "__label__c carrot cake\n__label__A apple pie\n__label__b bean soup\n";
  }
  const Model model = fit_stream(TemporaryFile(more).path, {}, {}, {.resume = &first}).model;
  EXPECT_THAT(predict(deserialize(serialize(model)), {{"carrot"}, {"apple"}}),
              testing::ElementsAre("c", "a"));
}

}  // namespace
}  // namespace rosenblatt
