#include "rosenblatt/probe.hpp"

#include "data/classes.hpp"
#include "data/random.hpp"
#include "workflow/findings.hpp"
#include "workflow/folds.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t min_cross_validation_rows = 20;

/// The same share of each class, but enough of a rare one to put some in every fold.
Table take_sample(const Table& table, const Labels& y, std::uint32_t seed) {
  const std::size_t cells = table.numbers.values.size() + table.count_string_bytes() / 3 + 1;
  const std::size_t sample_size =
      std::clamp<std::size_t>(2'000'000 * table.rows / cells, 2000, 50'000);
  Random random(seed);
  std::vector<RowId> rows;
  for (auto& members : group_rows_by_class(y)) {
    random.shuffle(members);
    const std::size_t class_sample_size =
        std::max<std::size_t>(members.size() * sample_size / table.rows, 5);
    std::copy_n(members.begin(), std::min(class_sample_size, members.size()),
                std::back_inserter(rows));
  }
  std::ranges::sort(rows);
  Table sample = take_rows(table, rows);
  sample.labels = take_labels(y, rows);
  sample.schema.is_multilabel = false;
  return sample;
}

}  // namespace

std::optional<bool> Probe::separable() const {
  const auto any = [&](std::optional<bool> expected) {
    return std::ranges::count(separations, expected, &Separation::separable) > 0;
  };
  if (any(false)) return false;
  return any(std::nullopt) ? std::nullopt : std::optional(true);
}

Probe probe(const Table& table, const ProbeOptions& options) {
  validate(options.features);
  require_single_labels(table, options.features, "probe");
  const Labels y = build_validated_labels(table, options.features);
  Executor executor(options.execution);
  Pipeline pipeline;
  const Encoded encoded = fit_pipeline(pipeline, table, options.features, executor);
  const Matrix x = view(encoded);

  Probe result{options, table.rows, column_count(x),
               0,       y.classes,  separate(x, y, options.time_budget, options.execution),
               {}};
  if (table.rows >= std::max(min_cross_validation_rows, 3 * y.classes.size())) {
    const Table sample = take_sample(table, y, options.seed);
    result.sampled_rows = sample.rows;
    result.findings = run_cross_validation_checks(sample, pipeline, options);
    if (const auto leak = find_leak(sample, pipeline)) result.findings.push_back(*leak);
  }
  result.findings.push_back(find_label_conflicts(x, y, options));
  result.findings.push_back(
      find_hard_rows(x, y, table.schema.count(ColumnKind::text) == 0, options));
  for (Finding& finding : result.findings) {
    if (!finding.matters) finding.option = finding.python = "";
  }
  return result;
}

}  // namespace rosenblatt
