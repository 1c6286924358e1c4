#include <gmock/gmock.h>

#include "support.hpp"

namespace rosenblatt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Each kept column as "name:cell|cell|".
std::vector<std::string> format_kept_columns(const Table& table) {
  std::vector<std::string> columns;
  for (const auto& [name, cells] : table.kept_columns) {
    std::string& text = columns.emplace_back(name + ':');
    for (std::size_t row = 0; row < cells.codes.size(); ++row) text.append(cells[row]) += '|';
  }
  return columns;
}

TEST(KeptColumns, HaveTheCellsAsWritten) {
  const ReadOptions options{.skip_bad_lines = true, .keep_columns = {"y", "id", "x"}};
  EXPECT_THAT(format_kept_columns(read_text("ID,x,y\n007,1.50,p\n8,2,\n\" 9\",NA,q\n", options)),
              ElementsAre("y:p|q|", "ID:007| 9|", "x:1.50|NA|"));
  EXPECT_THAT(format_kept_columns(read_text(R"({"ID":"007","x":1.50,"y":["p", "q"] }
                                               {"y":[],"ID":123456789012345678901})",
                                            options)),
              ElementsAre(R"(y:["p", "q"]|[]|)", "ID:007|123456789012345678901|", "x:1.50||"));
  EXPECT_THAT(capture_error_message<OptionError>([&] { read_text("a,y\n1,p\n", options); }),
              HasSubstr("there is no column 'id'; the columns are 1 to 2, 'a', 'y'"));
}

TEST(KeptColumns, IncludeBlankRowsAndColumnsUnknownToTheModel) {
  const Model model = fit(read_text("x,y\n1.5,p\n2.5,q\n"), Recipe{Algorithm::averaged});
  std::vector<std::string> kept;
  read_batches(TemporaryFile("key,x,y\n01,1,p\n,,\n03,2,\n").path, model, false,
               {.keep_columns = {"key", "y"}},
               [&](const Table& table) { kept = format_kept_columns(table); });
  EXPECT_THAT(kept, ElementsAre("key:01||03|", "y:p|||"));
}

TEST(SampleWeights, ComeFromAColumnThatIsNeitherFeatureNorLabel) {
  const Table table = read_text("x;y;w\na;p;0,5\nb;q;1,500\nc;;3\na;p;0\n",
                                {.skip_bad_lines = true, .weight = "w"});
  EXPECT_THAT(table.sample_weights, ElementsAre(0.5, 1.5, 0));
  EXPECT_EQ(table.schema.columns[1].kind, ColumnKind::label);
  EXPECT_EQ(table.schema.columns[2].kind, ColumnKind::ignored);
  for (const std::string weight : {"-1", "", "NA", "heavy", "inf"}) {
    EXPECT_THAT(capture_error_message(
                    [&] { read_text("x,y,w\n1,p,2\n2,q," + weight + "\n", {.weight = "w"}); }),
                HasSubstr("line 3, column 3 (w): the sample weight"));
  }
}

}  // namespace
}  // namespace rosenblatt
