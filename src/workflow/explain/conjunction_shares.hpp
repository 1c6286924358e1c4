#pragma once

#include "workflow/explain/conjunction_effects.hpp"

namespace rosenblatt {

/// Divides a row's weights of bins and ferns among the sources and the rules. Each term of a fern
/// goes equally to the rules within it or, if it has none, to its sources: their Shapley values.
class ConjunctionShares {
 public:
  ConjunctionShares(const Conjunctions::Layout& layout, std::span<const double> weights,
                    bool uses_rules);

  /// The share of each source and then of each rule, for row `row` of a tile.
  [[nodiscard]] std::vector<double> compute_shares(const std::uint8_t* tile, std::size_t row) const;

  ConjunctionEffects effects;

 private:
  struct FernShares {
    std::vector<std::size_t> targets;
    std::vector<double> shares;  ///< for each leaf, one for each target
  };
  [[nodiscard]] FernShares divide_terms(const FernTerms& fern) const;

  std::vector<FernShares> fern_shares_;
};

}  // namespace rosenblatt
