
#include "runtime/format.hpp"
#include "support.hpp"

namespace rosenblatt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string format_kinds(const Table& table) {
  std::string text;
  for (const Field& column : table.schema.columns) {
    text += format_text("{} ", to_string(column.kind));
  }
  return text.substr(0, text.size() - 1);
}

std::string get_read_error(std::string_view text, const ReadOptions& options = {}) {
  return capture_error_message([&] { read_text(text, options); });
}

TEST(ReadTable, GivesTheCleanResultHoweverItWasSaved) {
  for (const char* text : {
           "a,b,y\n1.5,-2,no\n1234.25,0.5,yes\n3,4,no\n",
           "1.5,-2,no\n1234.25,0.5,yes\n3,4,no",
           "\ufeffa,b,y\r\n1.5,-2,no\r\n1234.25,0.5,yes\r\n3,4,no\r\n",
           "a,b,y\r1.5,-2,no\r1234.25,0.5,yes\r3,4,no\r",
           "a;b;y\n1,5;-2;no\n1.234,25;0,5;yes\n3;4;no\n",
           "1,5;-2;no\n1234,25;0,5;yes\n3;4;no\n",
           "a\tb\ty\n1,5\t-2\tno\n1234,25\t,5\tyes\n3\t4\tno\n",
           "a|b|y\n1.5|-2|no\n1234.25|.5|yes\n3|4|no\n",
           "      a    b  y\n    1.5   -2  no\n1234.25  0.5  yes\n      3    4  no\n",
           "first one  second  y\n1.5  -2  no\n1234.25  0.5  yes\n3  4  no\n",
           "1.5 -2 no\n1234.25 0.5 yes\n3 4 no\n",
           "a, b, y\n 1.5 , -2, no \n1234.25,\t0.5,\u00a0yes\n3, 4, no\n",
           "\"a\",\"b\nc\",\"y\"\n\"1.5\",\"-2\",\"no\"\n\"1,234.25\",\"0.5\",\"yes\"\n3,4,'no'\n",
           "a,b,y\n\"1,5\",-2,no\n\"1234,25\",\"0,5\",yes\n3,4,no\n",
           "a,b,y,\n1.5,-2,no,\n\n1234.25,0.5,yes,,\n,,,\n   \n3,4,no,\n\n",
           "Survey of 2024\n\na,b,y\n1.5,-2,no\n1234.25,0.5,yes\n3,4,no\n",
           "Survey,,\n,,\na,b,y\n1.5,-2,no\n1234.25,0.5,yes\n3,4,no\n",
           "sep=;\na;b;y\n1,5;-2;no\n1234,25;0,5;yes\n3;4;no\n",
           "# a,b,y\n15e-1,(2),no\n$1234.25,50%,yes\n+3,\uff14,no\n",
           "a,b,y\n1.5,\u22122,no\n1 234.25,0.5,yes\n3,4,no\n",
           ",a,b,y\n0,1.5,-2,no\n1,1234.25,0.5,yes\n2,3,4,no\n",
           "\"a\",\"b\",\"y\"\n\"1\",1.5,-2,no\n\"2\",1234.25,0.5,yes\n\"3\",3,4,no\n",
       }) {
    SCOPED_TRACE(text);
    const Table table = read_text(text);
    EXPECT_THAT(table.numbers.values, ElementsAre(1.5, -2, 1234.25, 0.5, 3, 4));
    EXPECT_THAT(table.labels.classes.names, ElementsAre("no", "yes"));
    EXPECT_THAT(table.labels.codes, ElementsAre(0, 1, 0));
  }
}

TEST(ReadTable, NamesTheLocationAndTheCause) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "is empty"},
           {"a,b,y\n", "no rows of data"},
           {"a,b,y\n1,2,p\n3,q\n4,5,p\n", "line 3, column 2 (b): 'q' is not a number"},
           {"a,b,y\n1,2,p\n3,4\n4,5,p\n",
            "line 3, column 3 (y): the row ends after 2 of its 3 cells"},
           {"1,2,p\n3,4,q,7\n4,5,p\n", "line 2, column 4: the row has more than the 3 cells"},
           {"1,2,p\n\n3,-inf,q\n4,5,p\n", "line 3, column 2: '-inf' is infinity"},
           {"1,2,p\n3,1e999,q\n4,5,p\n", "line 2, column 2: '1e999' is infinity"},
           {"oops,2,p\n3,4,q\n4,5,p\n", "line 1, column 1: 'oops' is not a number"},
           {"1,2,p\n3,4,\n4,5,p\n", "line 2, column 3: the label is missing"},
           {"a;y\n1,234;p\n2,345;q\n", "line 2, column 1: '1,234' could have a decimal comma"},
           {"text,y\n\"two\nlines\",p\n\"open,q\nmore,p\n",
            "line 4, column 1 (text): the quote that opens"},
           {"a,y\n1,caf\xe9\n",
            "line 2: this is not UTF-8 text; name its encoding with `encoding`"},
           {"[{\"a\": 1}]\n", "is a JSON array"},
           {"\x1f\x8b\x08", "is cut short"},
           {"1 1:2 3:4\n-1 2:1 2:5\n", "line 2, column 3: index 2 comes twice"},
           {"1 1:2 3:4\n-1 2:inf\n", "line 2, column 2: '2:inf' is not index:value"},
           {"1 1:2 3:4\n-1 qidx:1 2:1\n", "line 2, column 2: 'qidx:1' is not"},
           {"1 1:2 3:4\n1 99999999999999999999:1\n", "line 2, column 2"},
           {"1 1:2\n 1:3\n", "line 2, column 1: the label is missing"},
           {"__label__a x\ny\n__label__b z\n", "line 2, column 1: the line has no __label__"},
       }) {
    EXPECT_THAT(get_read_error(text), HasSubstr(message));
  }
}

TEST(ReadTable, OptionsResolveAmbiguity) {
  EXPECT_THAT(read_text("a;y\n1,234;p\n2,345;q\n", {.decimal = ','}).numbers.values,
              ElementsAre(1.234, 2.345));
  EXPECT_THAT(read_text("a;y\n1,234;p\n2,345;q\n", {.decimal = '.'}).numbers.values,
              ElementsAre(1234, 2345));
  EXPECT_THAT(read_text("a,y\n1,\xca\xc7\n", {.encoding = "GBK"}).labels.classes.names,
              ElementsAre("是"));
  EXPECT_EQ(read_text("7,8\n1,0\n2,1\n", {.header = true}).rows, 2);
  EXPECT_THAT(read_text("1,NA\n-999,EU\n", {.missing = {"-999"}}).numbers.values,
              ElementsAre(1, testing::IsNan()));
  const Table skipping = read_text("1,2,p\n3,x,q\n5,6,q\n7\n", {.skip_bad_lines = true});
  EXPECT_THAT(skipping.numbers.values, ElementsAre(1, 2, 5, 6));
  EXPECT_THAT(skipping.skipped, ElementsAre(1, 2));
}

TEST(ReadTable, RecognisesKindsOfColumn) {
  std::string text = "n,user_id,code,size,colour,comment,ok\n";
  for (int i = 0; i < 40; ++i) {
    text +=
        format_text("{},{},x{},{},{},it was number {} in the queue,{}\n", i, i * 37 % 101, i,
                    i % 7 == 0 ? "?" : "2.5", i % 2 == 0 ? "red" : "dark blue", i, i < 20 ? 0 : 1);
  }
  EXPECT_EQ(format_kinds(read_text(text)),
            "identifier identifier identifier numeric categorical text label");
  EXPECT_EQ(
      format_kinds(read_text(
          text, {.label = "COLOUR", .ignore = {"6"}, .numeric = {"n"}, .categorical = {"size"}})),
      "numeric identifier identifier categorical label ignored numeric");
  EXPECT_EQ(format_kinds(read_text(text, {.columns = {"n", "size"}})),
            "numeric ignored ignored numeric ignored ignored label");
  EXPECT_EQ(format_kinds(read_text("ham\tsee you at noon today\nspam\twin a big prize now\n")),
            "label text");
  EXPECT_EQ(format_kinds(read_text("label,review\n1,很快，好吃，味道足\n0,太慢了，都凉了\n")),
            "label text");
}

TEST(ReadTable, AnUnmatchedQuoteInTsvMergesNoRows) {
  const Table table = read_text(
      "ham\t\"he said so and left\nspam\tcall us now \"free\"\nham\t\"two lines\nin "
      "\"\"quotes\"\"\"\nham\t\"never closed at all\n");
  ASSERT_EQ(table.rows, 4);
  EXPECT_EQ(table.string_columns[0][0], "\"he said so and left");
  EXPECT_EQ(table.string_columns[0][2], "two lines\nin \"quotes\"");
}

TEST(ReadTable, BlockBoundariesPreserveRowsAndLineNumbers) {
  std::string text = "y,n,t\r\n";
  constexpr int rows = 150'000;
  for (int i = 0; i < rows; ++i) {
    text += format_text("{},{}.5,\"one, \"\"two\"\"\r\nthree four five\"\r\n", i % 3, i);
  }
  for (const std::size_t threads : {1, 4}) {
    const Table table = read_text(text, {.execution = {threads}});
    ASSERT_EQ(table.rows, rows);
    for (int i = 0; i < rows; ++i) {
      ASSERT_EQ(table.numbers.values[i], i + 0.5);
      ASSERT_EQ(table.labels.codes[i], i % 3);
      ASSERT_EQ(table.string_columns[0][i], "one, \"two\"\nthree four five");
    }
    EXPECT_THAT(get_read_error(text + "1,x,t\r\n", {.execution = {threads}}),
                HasSubstr("line 300002, column 2"));
  }
}

TEST(ReadLibsvm, TakesQueriesCommentsAndUnsortedIndices) {
  const Table table = read_text(
      "\ufeff# made by hand\n+1 qid:3 4:0.30000000000000004 2:+1 # doc\n-1\n1.0\t1:-2e1 \n");
  EXPECT_THAT(table.numbers.values, ElementsAre(1, 0.1 + 0.2, -20));
  EXPECT_THAT(table.numbers.indices, ElementsAre(1, 3, 0));
  EXPECT_THAT(table.numbers.offsets, ElementsAre(0, 2, 2, 3));
  EXPECT_THAT(table.labels.codes, ElementsAre(1, 0, 1));
}

TEST(ReadLibsvm, NeverShiftsColumnsBetweenFiles) {
  const auto scores = [](const Model& model, std::string_view text,
                         const ReadOptions& options = {}) {
    return decision_function(model, read_table(TemporaryFile(text).path, model, options)).values;
  };
  const Model zero_based = fit(read_text("1 0:1 2:1\n0 1:1\n"));
  EXPECT_EQ(scores(zero_based, "0 1:1\n"),
            std::vector{scores(zero_based, "0 0:1\n0 1:1 7:3\n")[1]});
  const Model one_based = fit(read_text("1 1:1 3:1\n0 2:1\n"));
  EXPECT_EQ(scores(one_based, "0 0:5 3:1\n"), scores(one_based, "0 3:1\n"));
  EXPECT_THAT(capture_error_message([&] { scores(one_based, "1 0:1 2:1\n"); }),
              HasSubstr("`index_base=0`"));
  EXPECT_EQ(scores(one_based, "1 0:1 2:1\n", {.index_base = 0}), scores(one_based, "1 1:1 3:1\n"));
}

TEST(ReadLibsvm, HugeIndicesAllocateOnlyUsedFeatures) {
  const Table table = read_text("1 5:1 9000000000000000000:1\n0 4000000000:1\n");
  const Model model = fit(table);
  EXPECT_THAT(feature_names(model), ElementsAre("5", "9000000000000000000", "4000000000"));
  EXPECT_THAT(predict(deserialize(serialize(model)), table), ElementsAre("1", "0"));
}

}  // namespace
}  // namespace rosenblatt
