// The functional ANOVA decomposition of a fern's weights (Hoeffding, 1948), with its sources taken
// as independent. A leaf's weight is the sum of one term for each subset of the sources.
#pragma once

#include <span>

#include "features/fern.hpp"

namespace rosenblatt {

class FernTerms {
 public:
  /// The tests of one source.
  struct Group {
    std::size_t source;
    std::size_t mask;                                ///< its bits in a leaf
    std::array<std::uint8_t, max_bin_count> bits{};  ///< the value of those for each bin
  };

  FernTerms(const Fern& fern, std::span<const BinnedColumn> sources,
            std::span<const double> weights);

  /// `subset` has a bit for each of `groups`. The term depends only on their bits of `leaf`.
  [[nodiscard]] double get_term(std::size_t subset, std::size_t leaf) const {
    return terms_[subset * leaf_count + leaf];
  }
  /// The root mean square of a subset's term.
  [[nodiscard]] double compute_norm(std::size_t subset) const;

  std::vector<Group> groups;  ///< in increasing order of source
  std::size_t leaf_count;

 private:
  std::vector<double> terms_;
  std::vector<double> leaf_frequencies_;
};

}  // namespace rosenblatt
