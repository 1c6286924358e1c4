// The interface of the steps from a Table to features. The feature columns are the fixed features
// of each transform in order, then one for each vocabulary entry.
#pragma once

#include <functional>
#include <variant>

#include "data/columns.hpp"
#include "features/feature_builder.hpp"
#include "features/input_statistics.hpp"
#include "rosenblatt/options.hpp"

namespace rosenblatt {

/// What the transforms of a pipeline share.
struct FeatureSpace {
  Schema schema;
  FeatureOptions options;
  std::size_t input_count = 0;     ///< numeric inputs that have a fixed feature
  std::vector<double> deviations;  ///< of each input, without outliers; empty if not measured
  Vocabulary vocabulary;
  /// Model format 1 compares fractional categories as text, and does not read "None" as missing.
  bool uses_format_1 = false;
  bool has_conjunctions = false;  ///< which auto sets before it creates the transforms

  [[nodiscard]] bool has_sparse_inputs() const { return schema.columns.empty(); }
  [[nodiscard]] bool scales_columns() const {
    return options.scale != Scale::none && options.scale != Scale::unit;
  }
  /// A sparse input's index as the training file wrote it.
  [[nodiscard]] std::string get_input_name(std::int64_t input) const {
    return std::to_string(input == index_below_base ? 0 : input + std::max(schema.index_base, 0));
  }
  /// The inverse of `get_input_name`.
  [[nodiscard]] std::size_t parse_input_name(std::string_view name) const {
    const std::int64_t index = parse_integer(name).value_or(0);
    return index < schema.index_base ? index_below_base : index - std::max(schema.index_base, 0);
  }
};

struct FeatureOrigin {
  /// `unknown` is a category or product that occurred in one training row, and so has no name.
  enum class Kind { input, product, category, term, conjunction, unknown } kind;
  std::string name;
  std::vector<std::size_t> columns;  ///< of the schema, or the indices of sparse inputs
};

/// Fitted values, under their keys in the model file and in its order.
struct TransformState {
  using Value = std::variant<std::vector<double>, std::vector<std::uint64_t>, double, bool>;
  using Item = std::pair<std::string, Value>;

  Value& operator[](std::string_view key) {
    const auto found = std::ranges::find(items, key, &Item::first);
    return found != items.end() ? found->second : items.emplace_back(key, Value{}).second;
  }
  template <class T>
  void read(std::string_view key, T& value) {
    value = std::get<T>(std::move((*this)[key]));
  }

  std::vector<Item> items;
};

/// Vocabulary indices follow first occurrence, row by row and within a row in order of `rank`.
struct RowEncoder {
  std::size_t rank;  ///< 0 for numeric inputs, 1 + index for a string column, `last` for products
  std::function<void(std::size_t row, FeatureBuilder&)> encode;  ///< must be thread-safe
  static constexpr std::size_t last = SIZE_MAX;
};

/// The methods are in the order in which a pipeline calls them. Each defaults to doing nothing.
class FeatureTransform {
 public:
  explicit FeatureTransform(FeatureSpace& space) : space_(space) {}
  virtual ~FeatureTransform() = default;

  /// Learns from the first training table, given the statistics of its dense inputs.
  virtual void fit(const Table&, std::span<const InputStatistics>) {}
  /// Called for every training table, before it is encoded.
  virtual void grow(const Table&) {}
  /// Does the work that all rows of the table share, and appends encoders for them.
  virtual void append_encoders(const Table&, std::vector<RowEncoder>&) const {}
  /// Whether prediction can leave these features out, and have the transform add their weights.
  [[nodiscard]] virtual bool adds_own_scores() const { return false; }
  /// Changes a row-major block of dense inputs, before the encoders get its rows.
  virtual void transform_inputs(std::span<double>) const {}
  /// Learns from encoded training rows. Vocabulary entries from `first_new` on came with them.
  virtual void fit_features(const OwnedMatrix&, std::size_t /*first_new*/) {}
  virtual void transform_features(OwnedMatrix&) const {}

  [[nodiscard]] virtual std::size_t count_fixed_features() const { return 0; }
  [[nodiscard]] virtual bool uses_vocabulary() const { return false; }
  /// Appends the origin of each fixed feature.
  virtual void append_origins(std::vector<FeatureOrigin>&) const {}
  /// The origin of a vocabulary entry, if this transform made it.
  [[nodiscard]] virtual std::optional<FeatureOrigin> find_origin(std::size_t) const { return {}; }
  /// Turns the standard deviations of the features before this transform into those after it.
  virtual void propagate_deviations(std::vector<double>&) const {}

  /// Sets every key that `import_state` reads, even before `fit`.
  virtual void export_state(TransformState&) const {}
  /// Returns false if the values are inconsistent with the feature space.
  virtual bool import_state(TransformState&) { return true; }

 protected:
  FeatureSpace& space_;
};

}  // namespace rosenblatt
