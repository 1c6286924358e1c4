#include "runtime/format.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace rosenblatt {
namespace {

TEST(FormatNumber, MatchesTheTextThatReleasedModelsHashed) {
  const std::pair<double, std::string_view> cases[] = {
      {0, "0"},
      {-0.0, "-0"},
      {1.5, "1.5"},
      {0.0001, "0.0001"},
      {0.00001, "1e-05"},
      {100000, "100000"},
      {1e15, "1000000000000000"},
      {1e16, "1e+16"},
      {0.1 + 0.2, "0.30000000000000004"},
      {-1.2345678901234567e-4, "-0.00012345678901234567"},
      {-HUGE_VAL, "-inf"}};
  for (const auto& [value, expected] : cases) EXPECT_EQ(format_number(value), expected);
}

}  // namespace
}  // namespace rosenblatt
