#include <format>
#include <random>
#include <ranges>

#include "data/string_column.hpp"
#include "data/unicode.hpp"
#include "features/word_attribution.hpp"
#include "serialization/bit_stream.hpp"
#include "serialization/packed_arrays.hpp"
#include "support.hpp"
#include "training/one_vs_rest/one_vs_rest.hpp"

namespace rosenblatt {
namespace {

using testing::HasSubstr;

Table make_text_table(std::span<const std::string> texts, std::span<const std::string> labels) {
  StringColumnBuilder builder;
  for (const std::string& text : texts) builder.add(text);
  Table table;
  table.schema.columns = {{"text", ColumnKind::text}, {"label", ColumnKind::label}};
  table.rows = texts.size();
  table.string_columns = {builder.column};
  table.labels = encode_labels(labels);
  return table;
}

/// Each text has two of its class's four words, and `noise_count` of 500 shared words.
Table generate_text_table(std::size_t row_count, std::size_t class_count, unsigned seed,
                          int noise_count = 6) {
  std::mt19937 random(seed);
  std::vector<std::string> texts;
  std::vector<std::string> labels;
  for (std::size_t row = 0; row < row_count; ++row) {
    std::string& text = texts.emplace_back();
    for (int i = 0; i < 2; ++i) text += std::format("k{}x{} ", row % class_count, random() % 4);
    for (int i = 0; i < noise_count; ++i) text += std::format("w{} ", random() % 500);
    labels.push_back(std::format("c{}", row % class_count));
  }
  return make_text_table(texts, labels);
}

double measure_accuracy(const Model& model, const Table& table) {
  const TopLabels top = predict_top_k(model, table, 1);
  double correct_count = 0;
  for (std::size_t i = 0; i < table.rows; ++i) {
    const auto& expected = table.labels.classes.names[table.labels.codes[i]];
    correct_count += model.classes.names[top.classes[i]] == expected ? 1 : 0;
  }
  return correct_count / static_cast<double>(table.rows);
}

TEST(AutoText, PredictsTheSameAfterSavingAndForAnyThreadCount) {
  for (const std::size_t class_count : {2, 5, 40}) {
    const Table table = generate_text_table(1500, class_count, 1);
    const Model model = fit(table, {}, {.execution = {1}});
    EXPECT_GT(measure_accuracy(model, generate_text_table(500, class_count, 2)), 0.97);
    EXPECT_EQ(serialize(model), serialize(fit(table, {}, {.execution = {3}})));
    const Model loaded = deserialize(serialize(model));
    EXPECT_EQ(decision_function(loaded, table).values, decision_function(model, table).values);
    EXPECT_EQ(serialize(loaded), serialize(model));
  }
}

TEST(AutoText, ResumesFromItsWeights) {
  const Table table = generate_text_table(600, 12, 1);
  const Model model = deserialize(serialize(fit(table)));
  const Model resumed = resume(model, take_rows(table, std::array{0U, 1U}));
  EXPECT_GT(measure_accuracy(resumed, table), 0.97);
  EXPECT_EQ(resumed.logit_scale, model.logit_scale);
}

TEST(AutoText, ShortlistsLearnClassesOfOneRowAndTopLabelsMatchAFullSort) {
  constexpr std::size_t class_count = 8000;
  const Table table = generate_text_table(12'000, class_count, 1, 12);
  ASSERT_TRUE(uses_shortlists(class_count, table.rows * 12));
  const Recipe recipe{.selects_ngrams = false};
  const Model model = fit(table, recipe, {.execution = {1}});
  EXPECT_EQ(serialize(model), serialize(fit(table, recipe, {.execution = {3}})));
  const Table rows = take_rows(table, std::array{7U, 5000U, 7999U});
  EXPECT_EQ(measure_accuracy(model, rows), 1);

  const Scores scores = decision_function(model, rows);
  const Scores expected = probabilities(model, scores);
  const TopLabels top = predict_top_k(model, rows, 5, true);
  for (std::size_t i = 0; i < rows.rows; ++i) {
    std::vector<std::int32_t> order(std::from_range, std::views::iota(0, int{class_count}));
    std::ranges::stable_sort(order, std::greater{}, [&](int k) { return scores.row(i)[k]; });
    for (std::size_t rank = 0; rank < 5; ++rank) {
      EXPECT_EQ(top.classes[5 * i + rank], order[rank]);
      EXPECT_NEAR(top.probabilities[5 * i + rank] / expected.row(i)[order[rank]], 1, 1e-11);
    }
  }
}

TEST(WordAttribution, SharesEveryContributionAmongTheRowsWords) {
  const std::vector<std::string> texts{"Good food, good price", "bad food",  "很好吃，送餐快",
                                       "太难吃，送餐慢",        "好吃 good", "难吃 bad"};
  const Table table =
      make_text_table(texts, std::vector<std::string>{"a", "b", "a", "b", "a", "b"});
  for (const Algorithm algorithm : {Algorithm::automatic, Algorithm::averaged}) {
    const Recipe recipe{algorithm,
                        {.char_ngrams = 4, .hash_bits = algorithm == Algorithm::averaged ? 6 : 20}};
    const Model model = fit(table, recipe);
    const Execution execution;
    Executor executor(execution);
    const auto x = std::get<OwnedMatrix>(encode(*model.pipeline, table, executor));
    const auto weights = get_weight_vector(model, 0);
    for (std::size_t row = 0; row < table.rows; ++row) {
      std::vector<double> contributions(model.features);
      for (auto k = x.offsets[row]; k < x.offsets[row + 1]; ++k) {
        contributions[x.indices[k]] = x.values[k] * weights[x.indices[k]];
      }
      double total = model.intercept[0];
      for (const auto& [word, column, value] :
           attribute_to_words(*model.pipeline, std::array{std::string_view(texts[row])},
                              [&](std::size_t index) { return contributions[index]; })) {
        EXPECT_THAT(fold_case(texts[row]), HasSubstr(word));
        total += value;
      }
      EXPECT_NEAR(total, decision_function(model, table).values[row], 1e-12);
    }
  }
}

TEST(PackedArrays, CodesRoundTripAtEveryOrder) {
  const std::array<std::uint64_t, 5> values{0, 1, 255, 65'536, code_limit - 1};
  BitWriter writer;
  for (int order = 0; order <= 30; ++order) {
    for (const std::uint64_t value : values) writer.write_code(value, order);
  }
  const std::string bytes = writer.take_bytes();
  BitReader reader(bytes);
  for (int order = 0; order <= 30; ++order) {
    for (const std::uint64_t value : values) EXPECT_EQ(reader.read_code(order), value);
  }
  EXPECT_THROW(reader.read_code(), DataError);
}

TEST(PackedArrays, RefuseTruncationAndSurviveAnyChangedByte) {
  const Model model = fit(generate_text_table(30, 5, 1, 1), {.selects_ngrams = false});
  const Vocabulary& vocabulary = model.pipeline->vocabulary;
  const std::string names(std::from_range, vocabulary.names | std::views::join);
  const auto check = [](const std::string& bytes, auto unpack) {
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      EXPECT_THROW(unpack(bytes.substr(0, i)), DataError);
      std::string changed = bytes;
      changed[i] = static_cast<char>(~changed[i]);
      capture_error_message([&] { unpack(changed); });
    }
  };
  check(pack_weights(model).value(),
        [&](const auto& bytes) { unpack_weights(bytes, model, true); });
  check(pack_vocabulary(vocabulary), [&](const auto& bytes) { unpack_vocabulary(bytes, names); });
}

TEST(PackedArrays, WeightsOffTheGridAreSavedExactly) {
  Model model = fit(generate_text_table(30, 2, 1));
  std::get<std::vector<double>>(model.coef)[0] = 0.123456789;
  EXPECT_EQ(deserialize(serialize(model)).coef, model.coef);
}

}  // namespace
}  // namespace rosenblatt
