#include "rosenblatt/arrow.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "rosenblatt/workflow.hpp"

namespace rosenblatt {
namespace {

/// A stream of two batches, each of the doubles -1.5, null, 2.5 after an offset of 1.
class DoubleStream : public ArrowArrayStream {
 public:
  DoubleStream() : ArrowArrayStream{export_schema, export_batch, nullptr, [](auto*) {}, nullptr} {}

  int released_count = 0;

 private:
  static int export_schema(ArrowArrayStream*, ArrowSchema* out) {
    out->format = "g";
    out->release = [](ArrowSchema* schema) { schema->release = nullptr; };
    return 0;
  }

  static int export_batch(ArrowArrayStream* stream, ArrowArray* out) {
    auto& self = static_cast<DoubleStream&>(*stream);
    if (self.batch_count_++ == 2) return 0;
    const auto release = [](ArrowArray* array) {
      ++static_cast<DoubleStream*>(array->private_data)->released_count;
    };
    *out = {3, 1, 1, 2, 0, self.buffers_.data(), nullptr, nullptr, release, &self};
    return 0;
  }

  int batch_count_ = 0;
  std::uint8_t validity_ = 0b1011;
  std::array<double, 4> values_{9, -1.5, 9, 2.5};
  std::array<const void*, 2> buffers_{&validity_, values_.data()};
};

TEST(Arrow, TrainsAndPredictsFromAStream) {
  DoubleStream training;
  const std::array<std::int32_t, 6> labels{0, 1, 1, 0, 1, 1};
  const Table table = read_arrow(training, encode_labels(labels));
  EXPECT_EQ(training.released_count, 2);
  ASSERT_EQ(table.numbers.values.size(), 6U);
  EXPECT_EQ(table.numbers.values[3], -1.5);
  EXPECT_TRUE(std::isnan(table.numbers.values[4]));

  const Model model = fit(table);
  DoubleStream rows;
  EXPECT_EQ(decision_function(model, read_arrow(rows, input_schema(model))).values,
            decision_function(model, table).values);
}

}  // namespace
}  // namespace rosenblatt
