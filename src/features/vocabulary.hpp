#pragma once

#include <cmath>
#include <utility>

#include "data/string_column.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {

/// Features that exist only once they are seen: categories, terms, and sparse inputs or products
/// whose indices are too large to use directly. Each is known by a hash.
struct Vocabulary {
  /// The top bit of a key marks a text term.
  static constexpr std::uint64_t text_bit = std::uint64_t{1} << 63;

  /// Factors that are multiples of this take about one byte each in a model file.
  static constexpr double factor_step = 1.0 / 8;
  static double round_factor(double factor) {
    return std::rint(factor / factor_step) * factor_step;
  }

  struct Entry {
    std::uint32_t index;
    bool is_named;  ///< duplicates `!names[index].empty()`, to save a cache miss for each lookup
  };

  /// Adds a feature with the factor 1, unless `key` is present.
  Entry& insert(std::uint64_t key) {
    const auto [found, is_new] =
        entries.try_emplace(key, static_cast<std::uint32_t>(keys.size()), false);
    if (is_new) {
      keys.push_back(key);
      names.emplace_back();
      factors.push_back(1);
    }
    return found.value();
  }

  void set_name(Entry& entry, std::string_view name) {
    names[entry.index] = name;
    entry.is_named = !name.empty();
  }

  /// Records that an unnamed feature occurs in the current row, and returns whether the same text,
  /// with this full hash, last occurred in another row. Only such text may be stored as a name.
  bool record_occurrence(std::uint32_t index, std::uint64_t text_hash) {
    if (index >= last_occurrences.size()) last_occurrences.resize(keys.capacity());
    const Occurrence current{static_cast<std::uint32_t>(text_hash >> 31), row_count};
    const Occurrence last = std::exchange(last_occurrences[index], current);
    return last.text_hash == current.text_hash && last.row != current.row;
  }

  [[nodiscard]] bool is_term(std::size_t index) const { return (keys[index] & text_bit) != 0; }

  /// The name or, for a term that only one training row had or whose weights are small, the key.
  [[nodiscard]] std::string get_name(std::size_t index) const {
    return names[index].empty() ? format_text("(rare {:x})", keys[index] & ~text_bit)
                                : names[index];
  }

  std::vector<std::uint64_t> keys;
  std::vector<std::string> names;  ///< empty until the feature recurs
  std::vector<double> factors;     ///< the inverse document frequency of a term, or a scale
  tsl::robin_map<std::uint64_t, Entry> entries;  ///< by key

  // Not saved.
  struct Occurrence {
    std::uint32_t text_hash = 0;
    std::uint32_t row = 0;
  };
  std::vector<Occurrence> last_occurrences;
  std::uint32_t row_count = 0;
};

/// A 63-bit hash, which leaves room for `Vocabulary::text_bit`.
inline std::uint64_t hash_text(std::string_view text, std::uint64_t seed) {
  return StringHash{}(text, seed) & ~Vocabulary::text_bit;
}

inline std::uint64_t hash_indices(std::span<const std::int64_t> indices) {
  return hash_text({reinterpret_cast<const char*>(indices.data()), indices.size_bytes()}, 0);
}

}  // namespace rosenblatt
