#include "workflow/explain/conjunction_shares.hpp"

#include <bit>
#include <ranges>

namespace rosenblatt {

ConjunctionShares::ConjunctionShares(const Conjunctions::Layout& layout,
                                     std::span<const double> weights, bool uses_rules)
    : effects(layout, weights) {
  if (!uses_rules) effects.rules.clear();
  for (const FernTerms& fern : effects.ferns) fern_shares_.push_back(divide_terms(fern));
}

ConjunctionShares::FernShares ConjunctionShares::divide_terms(const FernTerms& fern) const {
  FernShares result;
  std::vector<std::size_t> target_subsets;
  for (const FernTerms::Group& group : fern.groups) {
    target_subsets.push_back(1UZ << result.targets.size());
    result.targets.push_back(group.source);
  }
  for (std::size_t r = 0; r < effects.rules.size(); ++r) {
    std::size_t subset = 0;
    for (std::size_t g = 0; g < fern.groups.size(); ++g) {
      if (std::ranges::contains(effects.rules[r].sources, fern.groups[g].source)) {
        subset |= 1UZ << g;
      }
    }
    if (std::popcount(subset) < 2) continue;
    target_subsets.push_back(subset);
    result.targets.push_back(effects.curves.size() + r);
  }

  const std::size_t target_count = result.targets.size();
  result.shares.resize(fern.leaf_count * target_count);
  for (std::size_t subset = 1; subset < 1UZ << fern.groups.size(); ++subset) {
    if (std::has_single_bit(subset)) continue;  // the curves have these
    std::vector<std::size_t> members;
    for (std::size_t t = target_count; t-- > 0;) {
      if (t + 1 == fern.groups.size() && !members.empty()) break;
      if ((target_subsets[t] & ~subset) == 0) members.push_back(t);
    }
    for (std::size_t leaf = 0; leaf < fern.leaf_count; ++leaf) {
      for (const std::size_t t : members) {
        result.shares[leaf * target_count + t] +=
            fern.get_term(subset, leaf) / static_cast<double>(members.size());
      }
    }
  }
  return result;
}

std::vector<double> ConjunctionShares::compute_shares(const std::uint8_t* tile,
                                                      std::size_t row) const {
  std::vector<double> shares(effects.curves.size() + effects.rules.size());
  for (std::size_t s = 0; s < effects.curves.size(); ++s) {
    shares[s] = effects.curves[s][tile[s * tile_size + row]];
  }
  for (const auto& [fern, divided] : std::views::zip(effects.ferns, fern_shares_)) {
    std::size_t leaf = 0;
    for (const FernTerms::Group& group : fern.groups) {
      leaf |= group.bits[tile[group.source * tile_size + row]];
    }
    for (std::size_t t = 0; t < divided.targets.size(); ++t) {
      shares[divided.targets[t]] += divided.shares[leaf * divided.targets.size() + t];
    }
  }
  return shares;
}

}  // namespace rosenblatt
