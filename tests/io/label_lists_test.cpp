#include <gmock/gmock.h>

#include "data/label_matching.hpp"
#include "support.hpp"

namespace rosenblatt {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

/// Each row's labels, joined by '+'.
std::vector<std::string> format_rows(const Labels& labels) {
  std::vector<std::string> rows(labels.get_row_count());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const std::int32_t code : labels.get_row(row)) {
      rows[row] += (rows[row].empty() ? "" : "+") + labels.classes.names[code];
    }
  }
  return rows;
}

std::string repeat_text(std::string_view text, std::size_t count) {
  std::string repeated;
  for (std::size_t i = 0; i < count; ++i) repeated += text;
  return repeated;
}

TEST(LabelLists, AreTheSameInEveryFormat) {
  for (const auto& [text, separator] : std::vector<std::pair<std::string, std::string>>{
           {"__label__10 __label__2 __label__10 a\nb\nc __label__2\n", ""},
           {"10,2,10 1:1\n 2:1\n2 3:1\n", ""},
           {"labels,x\n10 | 2|10,1.5\n,2.5\n2|,3.5\n", "|"},
           {"x,y\n1.5,\"['10', '2']\"\n2.5,[]\n3.5,['2']\n", ","},
           {"{\"x\":1.5,\"y\":[10,2.0,\"2\"]}\n{\"x\":2.5,\"y\":[]}\n{\"x\":3.5,\"y\":2}\n", ""},
       }) {
    const Table table = read_text(text, {.label_separator = separator});
    EXPECT_TRUE(table.schema.is_multilabel) << text;
    EXPECT_THAT(table.labels.offsets, ElementsAre(0, 2, 2, 3)) << text;
    EXPECT_THAT(table.labels.codes, ElementsAre(0, 1, 0)) << text;
    EXPECT_THAT(binarize_labels(table.labels, "10").codes, ElementsAre(1, 0, 0)) << text;
  }
}

TEST(LabelLists, MayFirstOccurAfterTheSample) {
  const std::string start = "no label\n" + repeat_text("__label__b x\n__label__a y\n", 30'000);
  const auto rows = format_rows(read_text(start + "__label__b __label__a z\n").labels);
  ASSERT_EQ(rows.size(), 60'002);
  EXPECT_THAT(std::span(rows).first(3), ElementsAre("", "b", "a"));
  EXPECT_EQ(rows.back(), "a+b");
  EXPECT_THAT(capture_error_message([&] { read_text(start); }),
              HasSubstr("line 1, column 1: the line has no __label__"));
}

TEST(LabelLists, AreNotInferredFromRepeatsOrJoinedCells) {
  EXPECT_FALSE(read_text("__label__a __label__a x\n__label__b y\n").labels.is_multilabel());
  const Table table = read_text("x,label\n1.5,a\n2.5,b\n3.5,a|b\n");
  EXPECT_FALSE(table.labels.is_multilabel());
  EXPECT_THAT(table.notes, Contains(HasSubstr("`label_separator='|'`")));
}

TEST(LabelLists, FollowTheModelsSchema) {
  const Model model =
      fit(read_text("x,label\n1.5,a;b\n2.5,b\n3.5,a\n4.5,\n", {.label_separator = ";"}),
          Recipe{Algorithm::averaged});
  EXPECT_THAT(read_table(TemporaryFile("x,label\n1,a\n2,b\n").path, model).labels.offsets,
              ElementsAre(0, 1, 2));
  EXPECT_THAT(format_rows(read_table(TemporaryFile("x,label\n1,b;a\n").path, model).labels),
              ElementsAre("a+b"));
}

}  // namespace
}  // namespace rosenblatt
