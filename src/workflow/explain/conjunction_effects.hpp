// What one weight vector's bins and ferns do: a curve for each source, and rules on pairs of them.
#pragma once

#include "features/transforms/conjunctions.hpp"
#include "workflow/explain/fern_terms.hpp"

namespace rosenblatt {

/// The interaction of two sources, summarised by one condition on each.
struct PairRule {
  std::array<std::size_t, 2> sources;
  std::array<BinSet, 2> bins{};
  double weight = 0;     ///< what the two conditions add together, beyond their separate effects
  double deviation = 0;  ///< of the interaction, over the training rows
};

struct ConjunctionEffects {
  ConjunctionEffects(const Conjunctions::Layout& layout, std::span<const double> weights);

  double mean = 0;
  std::vector<std::vector<double>> curves;  ///< for each source and bin, with a mean of 0
  std::vector<FernTerms> ferns;
  std::vector<PairRule> rules;  ///< the strongest, in decreasing order of deviation
};

/// Such as "age > 52 and plan = basic", for the side of each condition that `is_met`.
std::string format_rule(const PairRule& rule, const Pipeline& pipeline,
                        std::array<bool, 2> is_met = {true, true});

/// The standard deviation of a function of a source's bin.
double compute_deviation(const BinnedColumn& source, std::span<const double> values);

}  // namespace rosenblatt
