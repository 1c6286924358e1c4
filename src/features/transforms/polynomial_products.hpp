#pragma once

#include <cmath>
#include <ranges>

#include "data/limits.hpp"
#include "features/feature_transform.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {

/// Products of degree 2 to `poly`. Those of dense inputs alone are fixed features; those with a
/// sparse input or a category as a factor are hashed.
class PolynomialProducts final : public FeatureTransform {
 public:
  using FeatureTransform::FeatureTransform;
  static bool applies_to(const FeatureSpace& space) { return space.options.poly > 1; }

  void append_encoders(const Table& table, std::vector<RowEncoder>& encoders) const override {
    check_term_count(table);
    encoders.emplace_back(RowEncoder::last, [this](std::size_t, FeatureBuilder& out) {
      auto column = std::ssize(out.dense_inputs);
      for_each_product(out.dense_inputs,
                       [&](auto, double product) { out.add_fixed(column++, product); });
      if (space_.has_sparse_inputs() || !out.categories.empty()) add_hashed_products(out);
    });
  }

  [[nodiscard]] std::size_t count_fixed_features() const override {
    if (space_.has_sparse_inputs()) return 0;
    return static_cast<std::size_t>(std::round(std::min(count_terms(space_.input_count), 1e18))) -
           space_.input_count;
  }

  void append_origins(std::vector<FeatureOrigin>& origins) const override {
    for_each_product(std::vector<double>(slots_.size()), [&](auto factors, double) {
      FeatureOrigin origin{FeatureOrigin::Kind::product,
                           format_product(factors, [&](std::size_t j) { return origins[j].name; }),
                           {}};
      for (const std::size_t j : factors) {
        if (!std::ranges::contains(origin.columns, slots_[j].column)) {
          origin.columns.push_back(slots_[j].column);
        }
      }
      origins.push_back(std::move(origin));
    });
  }

  /// Models store only the name of a hashed product, so its columns are recovered from that.
  [[nodiscard]] std::optional<FeatureOrigin> find_origin(std::size_t index) const override {
    FeatureOrigin origin{FeatureOrigin::Kind::product, space_.vocabulary.names[index], {}};
    for (const auto part : std::views::split(origin.name, std::string_view(" * "))) {
      const std::string_view factor(part);
      const std::string_view base = factor.substr(0, factor.rfind('^'));
      const auto field = std::ranges::find_if(space_.schema.columns, [&](const Field& each) {
        return each.kind == ColumnKind::categorical ? factor.starts_with(each.name + '=')
                                                    : each.name == factor || each.name == base;
      });
      if (space_.has_sparse_inputs()) origin.columns.push_back(space_.parse_input_name(base));
      if (field != space_.schema.columns.end()) {
        origin.columns.push_back(field - space_.schema.columns.begin());
      }
    }
    return origin.name.empty() ? std::nullopt : std::optional(origin);
  }

  void propagate_deviations(std::vector<double>& deviations) const override {
    if (space_.has_sparse_inputs()) return;
    for_each_product(auto(deviations),
                     [&](auto, double product) { deviations.push_back(product); });
  }

 private:
  /// The number of terms of degree 1 to `poly`, as a double since it can exceed any integer type.
  [[nodiscard]] double count_terms(std::size_t operand_count) const {
    double total = 0;
    double of_degree = 1;
    for (std::int64_t degree = 0; degree < space_.options.poly; ++degree) {
      const auto step = static_cast<double>(space_.options.interactions_only ? -degree : degree);
      of_degree = of_degree * std::max(static_cast<double>(operand_count) + step, 0.0) /
                  static_cast<double>(degree + 1);
      total += of_degree;
    }
    return total;
  }

  void check_term_count(const Table& table) const {
    const auto& offsets = table.numbers.offsets;
    const bool is_sparse = space_.has_sparse_inputs() && !offsets.empty();
    const std::size_t dense_count =
        std::max(space_.input_count, table.numbers.columns) +
        (space_.uses_format_1 ? 0 : space_.schema.count(ColumnKind::categorical));
    double row_maximum = 0;
    double total = 0;
    for (std::size_t row = 0; row < table.rows; ++row) {
      const double terms = count_terms(is_sparse ? offsets[row + 1] - offsets[row] : dense_count);
      row_maximum = std::max(row_maximum, terms);
      total += terms;
    }
    if (row_maximum > limits::polynomial_terms || total > limits::polynomial_values) {
      throw DataError(format_text(
          "poly {} would make {:.0f} terms in a row and {:.0f} in all; the limits are {} and {}. "
          "Lower it, or use the kernel algorithm",
          space_.options.poly, row_maximum, total, limits::polynomial_terms,
          limits::polynomial_values));
    }
  }

  /// Calls visit(factors, product), where `factors` are indices into `values`, in the order of
  /// scikit-learn's PolynomialFeatures.
  void for_each_product(std::span<const double> values, auto visit) const {
    const FeatureOptions& options = space_.options;
    std::vector<std::size_t> factors;
    const auto extend = [&](this auto& self, std::size_t first, double product,
                            std::int64_t remaining) -> void {
      for (std::size_t i = first; i < values.size(); ++i) {
        factors.push_back(i);
        if (remaining == 1) {
          visit(std::span<const std::size_t>(factors), product * values[i]);
        } else {
          self(options.interactions_only ? i + 1 : i, product * values[i], remaining - 1);
        }
        factors.pop_back();
      }
    };
    for (std::int64_t degree = 2; degree <= options.poly; ++degree) extend(0, 1, degree);
  }

  /// Such as "a^2 * b".
  static std::string format_product(std::span<const std::size_t> factors, auto get_name) {
    std::string name;
    for (const auto power : factors | std::views::chunk_by(std::equal_to{})) {
      name += (name.empty() ? "" : " * ") + get_name(power[0]) +
              (power.size() > 1 ? format_text("^{}", power.size()) : "");
    }
    return name;
  }

  void add_hashed_products(FeatureBuilder& out) const {
    const bool is_sparse = space_.has_sparse_inputs();
    const std::size_t dense_count = out.dense_inputs.size();
    if (!is_sparse) {
      out.operand_values.assign_range(out.dense_inputs);
      out.operand_values.resize(dense_count + out.categories.size(), 1);
      out.operand_ids.assign_range(std::views::iota(0Z, std::ssize(out.dense_inputs)));
      for (const auto& category : out.categories) {
        out.operand_ids.push_back(static_cast<std::int64_t>(category.key));
      }
    }
    const auto get_name = [&](std::size_t k) {
      if (is_sparse) return space_.get_input_name(out.operand_ids[k]);
      return k < dense_count ? space_.schema.columns[slots_[k].column].name
                             : out.categories[k - dense_count].format_name();
    };
    const auto is_category_power = [&](std::size_t a, std::size_t b) {
      return a == b && a >= dense_count;
    };
    std::vector<std::int64_t> ids;
    for_each_product(out.operand_values, [&](auto factors, double product) {
      if (!is_sparse && (factors.back() < dense_count || product == 0 ||
                         std::ranges::adjacent_find(factors, is_category_power) != factors.end())) {
        return;
      }
      ids.clear();
      for (const std::size_t k : factors) ids.push_back(out.operand_ids[k]);
      const std::uint64_t key = hash_indices(ids);
      out.add_hashed(key, is_sparse ? std::nullopt : std::optional(key), product,
                     [&] { return format_product(factors, get_name); });
    });
  }

  std::vector<Slot> slots_ = find_slots(space_.schema, ColumnKind::numeric);
};

}  // namespace rosenblatt
