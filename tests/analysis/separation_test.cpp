#include "analysis/separation/certificates.hpp"
#include "support.hpp"

namespace rosenblatt {
namespace {

TEST(Separation, AndIsSeparableAndXorIsNot) {
  const OwnedMatrix x{{0, 0, 0, 1, 1, 0, 1, 1}, {}, {}, 2};
  const Separation and_gate = separate(x, encode_labels(std::vector{0, 0, 0, 1}))[0];
  EXPECT_NEAR(and_gate.margin, 1 / std::sqrt(17), 1e-9);  // of the plane 2 a + 2 b - 3
  const Separation xor_gate = separate(x, encode_labels(std::vector{0, 1, 1, 0}))[0];
  EXPECT_EQ(xor_gate.separable, false);
  EXPECT_THAT(xor_gate.weights, testing::Each(testing::DoubleNear(0.5, 1e-9)));
}

TEST(Separation, RejectsInvalidCertificates) {
  const OwnedMatrix x{{1e9, 1e9 + 1, 1e9 + 2}, {}, {}, 1};
  const Labels y = encode_labels(std::vector{0, 1, 0});
  SignedRows rows(x, y, {.positive = 1}, nullptr);
  EXPECT_TRUE(verify_hull_intersection(rows, {{0, 1}, {1, 1}, {2, 1}}));
  EXPECT_FALSE(verify_hull_intersection(rows, {{0, 1}, {1, 1}, {2, 1.001}}));
  EXPECT_FALSE(verify_hull_intersection(rows, {{0, 1}, {2, 1}}));
  Hyperplane plane{{1}, -1e9 - 0.5};
  EXPECT_FALSE(verify_margin(rows, plane));
}

TEST(Separation, UpdatesStayWithinTheBound) {
  for (const std::size_t columns : {30, 600}) {
    const Sample data(40, columns, 3);
    for (const Separation& result : separate(data.x(), data.y)) {
      EXPECT_TRUE(result.separable == true && result.margin_is_best && result.converged);
      EXPECT_LE(result.updates, result.bound());
    }
  }
}

}  // namespace
}  // namespace rosenblatt
