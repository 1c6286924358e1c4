#include "workflow/explain/fern_terms.hpp"

#include <bit>
#include <cmath>

namespace rosenblatt {

FernTerms::FernTerms(const Fern& fern, std::span<const BinnedColumn> sources,
                     std::span<const double> weights)
    : leaf_count(fern.count_leaves()), leaf_frequencies_(leaf_count, 1) {
  for (std::size_t bit = 1; const BinTest& test : fern.tests) {
    auto group = std::ranges::lower_bound(groups, test.source, {}, &Group::source);
    if (group == groups.end() || group->source != test.source) {
      group = groups.insert(group, {test.source, 0});
    }
    group->mask |= bit;
    for (std::size_t bin = 0; bin < max_bin_count; ++bin) {
      if (test.passes(static_cast<std::uint8_t>(bin))) group->bits[bin] |= bit;
    }
    bit *= 2;
  }

  // Each group splits every term so far into its mean over that group, and the remainder.
  terms_.assign_range(weights);
  for (const Group& group : groups) {
    std::vector<double> frequencies(leaf_count);
    for (std::size_t bin = 0; bin < sources[group.source].get_bin_count(); ++bin) {
      frequencies[group.bits[bin]] += sources[group.source].frequencies[bin];
    }
    std::vector<double> means(terms_.size());
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      means[i & ~group.mask] += frequencies[i & group.mask] * terms_[i];
    }
    const std::size_t half = terms_.size();
    terms_.resize(2 * half);
    for (std::size_t i = 0; i < half; ++i) {
      terms_[half + i] = terms_[i] - means[i & ~group.mask];
      terms_[i] = means[i & ~group.mask];
    }
    for (std::size_t leaf = 0; leaf < leaf_count; ++leaf) {
      leaf_frequencies_[leaf] *= frequencies[leaf & group.mask];
    }
  }
}

double FernTerms::compute_norm(std::size_t subset) const {
  double squares = 0;
  for (std::size_t leaf = 0; leaf < leaf_count; ++leaf) {
    squares += leaf_frequencies_[leaf] * get_term(subset, leaf) * get_term(subset, leaf);
  }
  return std::sqrt(squares);
}

}  // namespace rosenblatt
