#include "data/classes.hpp"
#include "data/random.hpp"
#include "support.hpp"

namespace rosenblatt {
namespace {

TEST(Mixing, PartitionsLearnAboutWhatOneMachineDoes) {
  const Sample data(3000, 10, 3);
  const auto ids = make_row_indices(data.rows);
  std::vector<std::pair<OwnedMatrix, Labels>> parts;
  for (const auto rows : {std::span(ids).first(1000), std::span(ids).last(2000)}) {
    parts.emplace_back(take_rows(data.x(), rows), take_labels(data.y, rows));
  }
  const StateDict column_statistics = merge_column_statistics(
      compute_column_statistics(parts[0].first), compute_column_statistics(parts[1].first));
  for (const auto& [name, values] : compute_column_statistics(data.x())) {
    EXPECT_THAT(column_statistics.at(name), testing::Pointwise(testing::DoubleNear(1e-8), values));
  }

  const auto counts = count_classes(data.y);
  Model model = start_mixing(column_statistics, data.y.classes,
                             std::vector<double>(counts.begin(), counts.end()));
  const auto compute_update = [&](std::size_t p) {
    return train_partition(model, parts[p].first, parts[p].second, p);
  };
  for (int round = 0; round < 5; ++round) {
    model = finish_round(model, merge_partition_updates(compute_update(0), compute_update(1)));
  }
  const auto count_correct = [&](const Model& trained) {
    const auto predicted = predict(trained, data.x());
    return std::ranges::count_if(ids, [&](RowId i) { return predicted[i] == data.y.codes[i]; });
  };
  EXPECT_NEAR(count_correct(deserialize(serialize(model))), count_correct(fit(data.x(), data.y)),
              30);
  EXPECT_THAT(capture_error_message([&] { finish_round(model, compute_update(0)); }),
              testing::HasSubstr("1000 rows"));
}

}  // namespace
}  // namespace rosenblatt
