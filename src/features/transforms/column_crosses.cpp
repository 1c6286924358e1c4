#include "features/transforms/column_crosses.hpp"

#include <ranges>

#include "data/cell.hpp"
#include "data/unicode.hpp"
#include "features/pipeline.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {

ColumnCrosses::ColumnCrosses(Pipeline& pipeline) : FeatureTransform(pipeline), pipeline_(pipeline) {
  if (pipeline.has_sparse_inputs()) {
    throw OptionError("`cross` needs a table with columns; for sparse rows use `poly`");
  }
  const auto& fields = pipeline.schema.columns;
  const std::vector header(std::from_range, fields | std::views::transform(&Field::name));
  const auto slots = get_slots(pipeline.schema);
  for (const auto& names : pipeline.options.cross) {
    Product& product = products_.emplace_back();
    for (const std::string& name : names) {
      const Slot& slot = slots[find_column(trim(name), header, header.size())];
      if (slot.kind == ColumnKind::numeric) {
        product.numbers.push_back(slot);
      } else if (slot.kind == ColumnKind::categorical) {
        product.categories.push_back(
            std::ranges::count(std::span(slots).first(slot.column), slot.kind, &Slot::kind));
      } else {
        throw OptionError(
            format_text("`cross` takes numeric and categorical columns, but the kind of {} is {}",
                        quote(header[slot.column]), to_string(slot.kind)));
      }
    }
  }
  std::ranges::stable_partition(products_,
                                [](const Product& each) { return each.categories.empty(); });
}

std::size_t ColumnCrosses::count_fixed_features() const {
  return std::ranges::count_if(products_,
                               [](const Product& each) { return each.categories.empty(); });
}

std::string ColumnCrosses::format_name(const Product& product,
                                       std::span<const FeatureBuilder::Category> categories) const {
  std::vector<std::string> factors;
  factors.reserve(product.numbers.size() + product.categories.size());
  for (const Slot& slot : product.numbers) {
    factors.push_back(space_.schema.columns[slot.column].name);
  }
  for (const std::size_t index : product.categories) {
    factors.push_back(categories[index].format_name());
  }
  return {std::from_range, factors | std::views::join_with(std::string_view(" * "))};
}

void ColumnCrosses::append_encoders(const Table& /*table*/,
                                    std::vector<RowEncoder>& encoders) const {
  const auto first = static_cast<std::int64_t>(pipeline_.count_features_before(*this));
  encoders.emplace_back(RowEncoder::last, [this, first](std::size_t, FeatureBuilder& out) {
    for (std::int64_t p = 0; p < std::ssize(products_); ++p) {
      const Product& product = products_[p];
      double value = 1;
      for (const Slot& slot : product.numbers) value *= out.dense_inputs[slot.index];
      if (product.categories.empty()) {
        out.add_fixed(first + p, value);
        continue;
      }
      out.operand_ids.assign(1, ~p);
      for (const std::size_t index : product.categories) {
        out.operand_ids.push_back(static_cast<std::int64_t>(out.categories[index].key));
      }
      const std::uint64_t key = hash_indices(out.operand_ids);
      out.add_hashed(key, key, value, [&] { return format_name(product, out.categories); });
    }
  });
}

void ColumnCrosses::append_origins(std::vector<FeatureOrigin>& origins) const {
  for (const Product& product : std::span(products_).first(count_fixed_features())) {
    origins.push_back({FeatureOrigin::Kind::product,
                       format_name(product, {}),
                       {std::from_range, product.numbers | std::views::transform(&Slot::column)}});
  }
}

void ColumnCrosses::propagate_deviations(std::vector<double>& deviations) const {
  for (const Product& product : std::span(products_).first(count_fixed_features())) {
    double deviation = 1;
    for (const Slot& slot : product.numbers) deviation *= deviations.at(slot.index);
    deviations.push_back(deviation);
  }
}

}  // namespace rosenblatt
