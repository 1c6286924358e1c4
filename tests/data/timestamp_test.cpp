#include "data/timestamp.hpp"

#include <gtest/gtest.h>

namespace rosenblatt {
namespace {

TEST(ParseTimestamp, CountsDaysWithOrWithoutATime) {
  EXPECT_EQ(parse_timestamp("1970-01-03", "%F"), 2);
  EXPECT_EQ(parse_timestamp("1970-01-03 06:00:00", "%F"), 2.25);
  EXPECT_EQ(parse_timestamp("1970-01-03T06:00:00+12:00", "%F"), 1.75);
  EXPECT_EQ(parse_timestamp("18:00", ""), 0.75);
}

}  // namespace
}  // namespace rosenblatt
