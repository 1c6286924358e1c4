#include "rosenblatt/resample.hpp"

#include <algorithm>

#include "data/checks.hpp"
#include "data/classes.hpp"
#include "data/random.hpp"
#include "model/stored_rows.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t neighbour_count = 5;
// A larger class is partitioned at random, so that the search grows linearly with the rows.
constexpr std::size_t max_part_size = 10'000;

/// For each of the first `count` rows, the nearest others. A lone row is its own neighbour.
std::vector<std::vector<RowId>> find_neighbours(const StoredRows& rows, std::size_t count,
                                                Executor& executor) {
  std::vector<std::vector<RowId>> nearest(count);
  executor.run_slices(
      count, count * rows.get_entry_count() / 8, [&](std::size_t begin, std::size_t end) {
        StoredRows::Scratch scratch;
        for (std::size_t i = begin; i < end; ++i) {
          const auto dots = rows.dots(rows.row(i), scratch);
          std::vector<RowId> others = make_row_indices(rows.size());
          if (others.size() > 1) std::erase(others, i);
          const auto nearest_count =
              static_cast<std::ptrdiff_t>(std::min(neighbour_count, others.size()));
          std::ranges::partial_sort(others, others.begin() + nearest_count, {}, [&](RowId j) {
            return std::pair(rows.squared_norm(j) - 2 * dots[j], j);
          });
          nearest[i].assign(others.begin(), others.begin() + nearest_count);
        }
      });
  return nearest;
}

void append_interpolated(OwnedMatrix& to, RowView a, RowView b, double fraction) {
  for (std::size_t i = 0, k = 0; i < a.size || k < b.size;) {
    const std::size_t column =
        std::min(i < a.size ? a.column(i) : to.columns, k < b.size ? b.column(k) : to.columns);
    const double from = i < a.size && a.column(i) == column ? a.values[i++] : 0;
    const double target = k < b.size && b.column(k) == column ? b.values[k++] : 0;
    to.values.push_back(from + fraction * (target - from));
    if (a.sparse) to.indices.push_back(static_cast<std::int64_t>(column));
  }
  if (a.sparse) to.offsets.push_back(std::ssize(to.values));
}

/// SMOTE (Chawla, Bowyer, Hall and Kegelmeyer, 2002): appends `count` rows, each at a random point
/// between one of `members` and one of its five nearest neighbours among them.
void add_smote_rows(Resampled& out, const Matrix& x, std::span<const RowId> members,
                    std::size_t count, Random& random, Executor& executor) {
  std::vector<RowId> shuffled(members.begin(), members.end());
  random.shuffle(shuffled);
  const std::size_t parts = (shuffled.size() + max_part_size - 1) / max_part_size;
  RowBuffer buffer;
  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t begin = shuffled.size() * part / parts;
    const std::size_t end = shuffled.size() * (part + 1) / parts;
    const std::size_t part_count = count * (part + 1) / parts - count * part / parts;
    StoredRows rows(column_count(x), is_sparse(x));
    for (std::size_t i = begin; i < end; ++i) rows.append(buffer.read(x, shuffled[i]));

    const auto nearest = find_neighbours(rows, std::min(part_count, rows.size()), executor);
    for (std::size_t sample = 0; sample < part_count; ++sample) {
      const std::size_t i = sample % rows.size();
      const RowId neighbour =
          nearest[i][random.draw_integer(static_cast<RowId>(nearest[i].size() - 1))];
      append_interpolated(out.x, rows.row(i), rows.row(neighbour), random.uniform());
      out.origins.push_back(shuffled[begin + i]);
    }
  }
}

}  // namespace

Resampled resample(const Matrix& x, const Labels& y, Resample method, std::uint32_t seed,
                   const Execution& execution) {
  Executor executor(execution);
  check_rows(x, execution);
  check_labels(y, row_count(x));

  auto members = group_rows_by_class(y);
  std::erase_if(members, [](const auto& rows) { return rows.empty(); });
  const auto [smallest, largest] = std::ranges::minmax_element(members, {}, std::ranges::size);
  const std::size_t target = method == Resample::under ? smallest->size() : largest->size();

  Random random(seed);
  Resampled out;
  for (auto& rows : members) {
    if (method == Resample::under) {
      random.shuffle(rows);
      rows.resize(target);
    }
    out.origins.append_range(rows);
    for (std::size_t i = rows.size(); method == Resample::over && i < target; ++i) {
      out.origins.push_back(rows[random.draw_integer(static_cast<RowId>(rows.size() - 1))]);
    }
  }
  std::ranges::sort(out.origins);
  out.x = take_rows(x, out.origins);
  if (method == Resample::smote) {
    for (const auto& rows : members) {
      add_smote_rows(out, x, rows, target - rows.size(), random, executor);
    }
  }
  out.y = take_labels(y, out.origins);
  return out;
}

}  // namespace rosenblatt
