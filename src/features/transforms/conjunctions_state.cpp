// The arrays of Conjunctions in a model file, which docs/model-format.md specifies.

#include <ranges>

#include "features/transforms/conjunctions.hpp"

namespace rosenblatt {
namespace {

using Integers = std::vector<std::uint64_t>;
constexpr std::size_t integers_per_source = 4;

/// Moves the first `count` of `values` to `target`. Returns false if there are fewer.
template <class T>
bool take_values(std::span<const T>& values, std::size_t count, std::vector<T>& target) {
  if (count > values.size()) return false;
  target.assign_range(values.first(count));
  values = values.subspan(count);
  return true;
}

bool import_sources(TransformState& state, const Pipeline& pipeline,
                    std::vector<BinnedColumn>& sources) {
  const auto& descriptions = std::get<Integers>(state["bin_sources"]);
  std::span<const double> edges = std::get<std::vector<double>>(state["bin_edges"]);
  std::span<const double> frequencies = std::get<std::vector<double>>(state["bin_frequencies"]);
  std::span<const std::uint64_t> keys = std::get<Integers>(state["bin_keys"]);
  if (descriptions.size() % integers_per_source != 0) return false;
  const auto binnable =
      pipeline.has_sparse_inputs() ? std::vector<BinnedColumn>() : list_binnable_columns(pipeline);
  for (const auto fields : descriptions | std::views::chunk(integers_per_source)) {
    const auto [kind, column, bin_count, missing_bin] =
        std::tie(fields[0], fields[1], fields[2], fields[3]);
    const auto found = std::ranges::find_if(binnable, [&](const BinnedColumn& each) {
      return each.column == column && std::to_underlying(each.kind) == kind;
    });
    const bool is_sparse_input =
        pipeline.has_sparse_inputs() && kind == 0 && column < pipeline.input_count;
    if (found == binnable.end() && !is_sparse_input) return false;
    if (bin_count < 2 || bin_count > max_bin_count || missing_bin >= bin_count) return false;
    BinnedColumn source =
        is_sparse_input ? BinnedColumn{BinnedColumn::Kind::number, column, column} : *found;
    source.missing_bin = static_cast<std::uint8_t>(missing_bin);
    if (!take_values(frequencies, bin_count, source.frequencies) ||
        !(source.is_ordered() ? take_values(edges, bin_count - 2, source.edges)
                              : take_values(keys, bin_count - 1, source.keys))) {
      return false;
    }
    sources.push_back(std::move(source));
  }
  return edges.empty() && frequencies.empty() && keys.empty();
}

}  // namespace

void Conjunctions::export_state(TransformState& state) const {
  Integers descriptions;
  Integers keys;
  std::vector<double> edges;
  std::vector<double> frequencies;
  for (const BinnedColumn& source : layout_.sources) {
    descriptions.insert(descriptions.end(), {std::to_underlying(source.kind), source.column,
                                             source.get_bin_count(), source.missing_bin});
    keys.append_range(source.keys);
    edges.append_range(source.edges);
    frequencies.append_range(source.frequencies);
  }
  Integers tests;
  for (const Fern& fern : layout_.ferns) {
    for (std::uint64_t level = 0; const auto& [source, low, high] : fern.tests) {
      tests.push_back(std::uint64_t{source} << 24 | level++ << 16 | std::uint64_t{high} << 8 | low);
    }
  }
  state["bin_sources"] = std::move(descriptions);
  state["bin_edges"] = std::move(edges);
  state["bin_keys"] = std::move(keys);
  state["bin_frequencies"] = std::move(frequencies);
  state["one_hot_sources"] = layout_.one_hot_sources;
  state["fern_tests"] = std::move(tests);
}

bool Conjunctions::import_state(TransformState& state) {
  Layout layout;
  if (!import_sources(state, pipeline_, layout.sources)) return false;
  state.read("one_hot_sources", layout.one_hot_sources);
  for (const std::uint64_t source : layout.one_hot_sources) {
    if (source >= layout.sources.size() || !layout.sources[source].is_ordered()) return false;
  }
  for (const std::uint64_t packed : std::get<Integers>(state["fern_tests"])) {
    const std::uint64_t level = packed >> 16 & 255;
    const BinTest test{static_cast<std::uint32_t>(packed >> 24), static_cast<std::uint8_t>(packed),
                       static_cast<std::uint8_t>(packed >> 8)};
    if (level == 0) layout.ferns.emplace_back();
    if (layout.ferns.empty() || level != layout.ferns.back().tests.size() ||
        level >= max_fern_depth || packed >> 24 >= layout.sources.size() || test.low > test.high) {
      return false;
    }
    layout.ferns.back().tests.push_back(test);
  }
  assign(std::move(layout));
  return true;
}

}  // namespace rosenblatt
