#include "training/async_row_prefetcher.hpp"

#include <thread>

#include "data/random.hpp"
#include "support.hpp"

namespace rosenblatt {
namespace {

/// Appends every value that a trainer can read from `batch`, in order.
void flatten_batch(const RowBatchView& batch, std::vector<double>& numbers) {
  for (std::size_t k = 0; k < batch.ids.size(); ++k) {
    const RowId row = batch.ids[k];
    numbers.push_back(batch.origins[k]);
    numbers.push_back(batch.labels[row]);
    numbers.push_back(get_sample_weight(batch.weights, row));
    std::visit(
        [&](const auto& view) {
          const auto x = get_row_view(view, row);
          for (std::size_t j = 0; j < x.size; ++j) {
            numbers.push_back(1e3 * x.column(j) + x.values[j]);
          }
        },
        batch.x);
  }
}

class AsyncPrefetch : public testing::Test {
 protected:
  /// Repeats until the worker has copied 40 chunks.
  static void expect_same_rows(const RowBatchView& source) {
    AsyncRowPrefetcher prefetcher(source);
    Random random(0);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    for (std::size_t copied_count = 0; copied_count < 40;) {
      ASSERT_TRUE(std::chrono::steady_clock::now() < deadline) << "timed out waiting for a copy";
      auto ids = random.permutation(row_count(source.x));
      ids.resize(random.draw_integer(ids.size()));
      std::vector<double> expected;
      std::vector<double> actual;
      flatten_batch(source.with(ids), expected);
      prefetcher.for_each_batch(ids, true, [&](const RowBatchView& batch) {
        flatten_batch(batch, actual);
        copied_count += batch.labels != source.labels ? 1 : 0;
        if (random.draw_integer(3) == 0) {
          std::this_thread::sleep_for(std::chrono::microseconds(300));
        }
      });
      ASSERT_TRUE(actual == expected);
    }
  }

  const Sample<float> data_{15000, 150, 3};
  const RowBatchView dense_{data_.x(), data_.y.codes.data(), {}};
};

TEST_F(AsyncPrefetch, PreservesDenseRowsAndTheirOrder) { expect_same_rows(dense_); }

TEST_F(AsyncPrefetch, PreservesVariableLengthSparseRowsAndWeights) {
  std::vector<std::int64_t> offsets{0};
  std::vector<double> weights;
  for (std::size_t i = 0; i < data_.rows; ++i) {
    offsets.push_back(offsets.back() + (i % 1000 == 0 ? 30'000 : i % 7 * 30));
    weights.push_back(i);
  }
  std::vector<std::int64_t> indices(data_.values.size());
  for (std::size_t k = 0; k < indices.size(); ++k) indices[k] = k % 101;
  expect_same_rows(
      {CsrView<float, std::int64_t>{data_.values, indices, offsets, 101}, dense_.labels, weights});
}

TEST_F(AsyncPrefetch, RecoversAfterTheVisitorThrows) {
  AsyncRowPrefetcher prefetcher(dense_);
  for (int failing_chunk = 0; failing_chunk < 20; ++failing_chunk) {
    const auto ids = Random(failing_chunk).permutation(data_.rows);
    int chunk_count = 0;
    const auto visit = [&](const RowBatchView& batch) {
      std::vector<double> expected;
      std::vector<double> actual;
      flatten_batch(dense_.with(batch.origins), expected);
      flatten_batch(batch, actual);
      EXPECT_TRUE(actual == expected);
      if (chunk_count++ == failing_chunk) throw DataError("stop");
    };
    EXPECT_THROW(prefetcher.for_each_batch(ids, true, visit), DataError);
  }
}

}  // namespace
}  // namespace rosenblatt
