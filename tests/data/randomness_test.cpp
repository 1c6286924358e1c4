#include "data/random.hpp"
#include "support.hpp"
#include "training/row_order.hpp"

namespace rosenblatt {
namespace {

using testing::ElementsAre;

TEST(Random, GivesNumpysValues) {
  Random seeds(0);
  EXPECT_EQ(seeds.seed(), 209652396);
  EXPECT_EQ(seeds.seed(), 398764591);
  EXPECT_EQ(seeds.seed(), 924231285);
  EXPECT_EQ(Random(0).uniform(), 0.5488135039273248);
  EXPECT_DOUBLE_EQ(Random(0).normal(), 1.764052345967664);
  EXPECT_THAT(Random(0).permutation(10), ElementsAre(2, 8, 4, 9, 1, 6, 7, 3, 0, 5));
}

TEST(RowOrder, RepeatsOnePermutationAsScikitLearnDoes) {
  RowOrder order = RowOrder::repeated_shuffle(8, 398764591);
  const auto next = [&] {
    const auto rows = order.next_epoch();
    return std::vector(rows.begin(), rows.end());
  };
  EXPECT_THAT(next(), ElementsAre(7, 0, 4, 2, 5, 3, 6, 1));
  EXPECT_THAT(next(), ElementsAre(1, 7, 5, 4, 3, 2, 6, 0));
}

TEST(RowOrder, FreshShufflesReachEveryOrderAndCanResume) {
  RowOrder order = RowOrder::fresh_shuffles(4, 1, 0);
  std::set<std::vector<RowId>> seen;
  for (std::uint64_t epoch = 0; epoch < 300; ++epoch) {
    const auto rows = order.next_epoch();
    EXPECT_TRUE(std::ranges::equal(rows, RowOrder::fresh_shuffles(4, 1, epoch).next_epoch()));
    seen.emplace(rows.begin(), rows.end());
  }
  EXPECT_EQ(seen.size(), 24);
}

TEST(Labels, NumbersSortByValueAndKeepTheirFirstSpelling) {
  const Labels labels = encode_labels(std::vector<std::string>{"10", "+1", "2", "1.0", "-1"});
  EXPECT_THAT(labels.classes.names, ElementsAre("-1", "+1", "2", "10"));
  EXPECT_THAT(labels.codes, ElementsAre(3, 1, 2, 1, 0));
  EXPECT_EQ(encode_labels(std::vector<std::string>{"9007199254740993", "9007199254740992"})
                .classes.size(),
            2);
  EXPECT_THAT(encode_labels(std::vector<std::int64_t>{INT64_MAX, INT64_MIN, 0}).codes,
              ElementsAre(2, 0, 1));
}

}  // namespace
}  // namespace rosenblatt
