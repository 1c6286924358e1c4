#pragma once

#include <algorithm>
#include <optional>

#include "features/vocabulary.hpp"
#include "rosenblatt/matrix.hpp"

namespace rosenblatt {

/// Collects the features of consecutive rows into `matrix`. Each thread has its own.
struct FeatureBuilder {
  struct Category {
    std::uint64_t key;
    std::string_view column_name;
    std::string_view value;

    [[nodiscard]] std::string format_name() const {
      return std::string(column_name) + '=' + std::string(value.empty() ? "(missing)" : value);
    }
  };

  /// A row's fixed features must come in column order, and a dense matrix needs them all.
  void add_fixed(std::int64_t column, double value) {
    if (!matrix.offsets.empty()) {
      if (value == 0) return;
      matrix.indices.push_back(column);
    }
    matrix.values.push_back(value);
  }

  /// Adds to the vocabulary feature with this key. With a `text_hash`, the name contains the row's
  /// text, so it is stored only if that recurs.
  void add_hashed(std::uint64_t key, std::optional<std::uint64_t> text_hash, double value,
                  auto make_name) {
    if (mutable_vocabulary != nullptr) {
      Vocabulary::Entry& entry = mutable_vocabulary->insert(key);
      if (!entry.is_named &&
          (!text_hash || mutable_vocabulary->record_occurrence(entry.index, *text_hash))) {
        mutable_vocabulary->set_name(entry, make_name());
      }
      hashed_values.emplace_back(fixed_feature_count + entry.index, value);
    } else if (const auto found = vocabulary.entries.find(key); found != vocabulary.entries.end()) {
      hashed_values.emplace_back(fixed_feature_count + found->second.index, value);
    }
  }

  void finish_row() {
    if (matrix.offsets.empty()) return;
    std::ranges::sort(hashed_values);
    for (const auto& [column, value] : hashed_values) {
      if (std::ssize(matrix.indices) > matrix.offsets.back() && matrix.indices.back() == column) {
        matrix.values.back() += value;
      } else {
        add_fixed(column, value);
      }
    }
    matrix.offsets.push_back(std::ssize(matrix.values));
    hashed_values.clear();
    categories.clear();
  }

  const Vocabulary& vocabulary;
  Vocabulary* mutable_vocabulary;  ///< `vocabulary` in training; null to drop unknown keys
  std::size_t fixed_feature_count;
  OwnedMatrix matrix;

  // The current row, for the transforms that combine its values.
  std::span<const double> dense_inputs{};   ///< after every `transform_inputs`
  std::vector<double> operand_values{};     ///< the non-zero sparse inputs
  std::vector<std::int64_t> operand_ids{};  ///< their indices
  std::vector<Category> categories{};
  std::vector<std::pair<std::int64_t, double>> hashed_values{};
};

}  // namespace rosenblatt
