#include "workflow/explain/conjunction_effects.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

namespace rosenblatt {
namespace {

constexpr std::size_t examined_pair_count = 24;
constexpr std::size_t max_rule_count = 12;
/// A rule is named if its deviation is at least this fraction of the largest curve's or rule's.
constexpr double min_rule_strength = 0.2;

struct PairTerm {
  const FernTerms* fern;
  std::size_t first_group;
  std::size_t second_group;
  [[nodiscard]] std::size_t get_subset() const { return 1UZ << first_group | 1UZ << second_group; }
};

/// The sum of a pair's terms over the ferns, for each pair of bins, in row-major order.
std::vector<double> sum_terms(std::span<const PairTerm> terms, std::size_t row_count,
                              std::size_t column_count) {
  std::vector<double> grid(row_count * column_count);
  std::vector<double> line(column_count);
  for (const PairTerm& term : terms) {
    const auto& row_bits = term.fern->groups[term.first_group].bits;
    const auto& column_bits = term.fern->groups[term.second_group].bits;
    for (std::size_t a = 0; a < row_count; ++a) {
      for (std::size_t b = 0; b < column_count && (a == 0 || row_bits[a] != row_bits[a - 1]); ++b) {
        line[b] = term.fern->get_term(term.get_subset(), row_bits[a] | column_bits[b]);
      }
      for (std::size_t b = 0; b < column_count; ++b) grid[a * column_count + b] += line[b];
    }
  }
  return grid;
}

/// Condition c is the bins up to c of an ordered source, or else the bin c. This replaces the
/// values of the bins, which are `stride` apart, with their sums over each condition.
void sum_over_conditions(const BinnedColumn& source, double* values, std::size_t stride) {
  for (std::size_t bin = 1; source.is_ordered() && bin < source.get_bin_count(); ++bin) {
    values[bin * stride] += values[(bin - 1) * stride];
  }
}

BinSet make_condition(const BinnedColumn& source, std::size_t index) {
  return source.is_ordered() ? ~BinSet() >> (max_bin_count - 1 - index) : BinSet().set(index);
}

/// The mean of a curve where a condition is met, less its mean elsewhere.
double compute_contrast(const BinnedColumn& source, std::span<const double> curve,
                        const BinSet& bins, double frequency) {
  double sum = 0;
  for (std::size_t bin = 0; bin < curve.size(); ++bin) {
    sum += bins[bin] ? source.frequencies[bin] * curve[bin] : 0;
  }
  return sum / (frequency * (1 - frequency));
}

/// Finds the two conditions whose product explains the most of the interaction.
void fit_rule(PairRule& rule, std::span<const PairTerm> terms,
              std::span<const BinnedColumn> sources, std::span<const std::vector<double>> curves) {
  const BinnedColumn& first = sources[rule.sources[0]];
  const BinnedColumn& second = sources[rule.sources[1]];
  const std::size_t width = second.get_bin_count();
  std::vector<double> grid = sum_terms(terms, first.get_bin_count(), width);
  for (std::size_t k = 0; k < grid.size(); ++k) {
    const double frequency = first.frequencies[k / width] * second.frequencies[k % width];
    rule.deviation += frequency * grid[k] * grid[k];
    grid[k] *= frequency;
  }
  rule.deviation = std::sqrt(rule.deviation);
  std::array frequencies{first.frequencies, second.frequencies};
  sum_over_conditions(first, frequencies[0].data(), 1);
  sum_over_conditions(second, frequencies[1].data(), 1);
  for (std::size_t b = 0; b < width; ++b) sum_over_conditions(first, &grid[b], width);
  for (std::size_t k = 0; k < grid.size(); k += width) sum_over_conditions(second, &grid[k], 1);

  // A categorical bin 0 has many categories, and so no name.
  const auto get_variance = [&](std::size_t k) {
    const double p = k < width && !first.is_ordered() ? 0 : frequencies[0][k / width];
    const double q = k % width == 0 && !second.is_ordered() ? 0 : frequencies[1][k % width];
    return p * (1 - p) * q * (1 - q);
  };
  const std::size_t best =
      std::ranges::max(std::views::iota(0UZ, grid.size()), {}, [&](std::size_t k) {
        return get_variance(k) > 1e-9 ? grid[k] * grid[k] / get_variance(k) : -1;
      });
  if (get_variance(best) <= 1e-9) return;
  const double weight = grid[best] / get_variance(best);
  const std::array indices{best / width, best % width};
  // Of the four ways to negate the conditions, this one leaves the least to their separate effects.
  rule.weight = weight;
  for (const std::size_t side : {0, 1}) {
    const std::size_t other = 1 - side;
    const BinnedColumn& source = sources[rule.sources[other]];
    const double effect_if_unmet = compute_contrast(source, curves[rule.sources[other]],
                                                    make_condition(source, indices[other]),
                                                    frequencies[other][indices[other]]) -
                                   weight * frequencies[side][indices[side]];
    rule.bins[side] = make_condition(sources[rule.sources[side]], indices[side]);
    if (std::abs(effect_if_unmet + weight) < std::abs(effect_if_unmet)) {
      rule.bins[side].flip();
      rule.weight = -rule.weight;
    }
  }
}

std::vector<PairRule> find_rules(const ConjunctionEffects& effects,
                                 std::span<const BinnedColumn> sources) {
  struct Pair {
    std::array<std::size_t, 2> sources;
    std::vector<PairTerm> terms;
    double bound = 0;  ///< on the deviation
  };
  std::map<std::array<std::size_t, 2>, Pair> pairs;
  for (const FernTerms& fern : effects.ferns) {
    for (std::size_t g = 0; g < fern.groups.size(); ++g) {
      for (std::size_t h = g + 1; h < fern.groups.size(); ++h) {
        const std::array key{fern.groups[g].source, fern.groups[h].source};
        Pair& pair = pairs[key];
        pair.sources = key;
        pair.bound += fern.compute_norm(pair.terms.emplace_back(&fern, g, h).get_subset());
      }
    }
  }
  std::vector ranked(std::from_range, pairs | std::views::values | std::views::as_rvalue);
  std::ranges::stable_sort(ranked, std::greater{}, &Pair::bound);
  std::vector<PairRule> rules;
  double largest = 0;
  for (const Pair& pair : ranked | std::views::take(examined_pair_count)) {
    fit_rule(rules.emplace_back(pair.sources), pair.terms, sources, effects.curves);
    largest = std::max(largest, rules.back().deviation);
  }
  for (std::size_t s = 0; s < sources.size(); ++s) {
    largest = std::max(largest, compute_deviation(sources[s], effects.curves[s]));
  }
  std::erase_if(rules, [&](const PairRule& rule) {
    return rule.weight == 0 || rule.deviation < min_rule_strength * largest;
  });
  std::ranges::stable_sort(rules, std::greater{}, &PairRule::deviation);
  rules.resize(std::min(rules.size(), max_rule_count));
  return rules;
}

double compute_mean(const BinnedColumn& source, std::span<const double> values) {
  return std::inner_product(values.begin(), values.end(), source.frequencies.begin(), 0.0);
}

}  // namespace

ConjunctionEffects::ConjunctionEffects(const Conjunctions::Layout& layout,
                                       std::span<const double> weights) {
  for (const BinnedColumn& source : layout.sources) curves.emplace_back(source.get_bin_count());
  for (const auto s : layout.one_hot_sources) {
    const double source_mean = compute_mean(layout.sources[s], weights.first(curves[s].size()));
    for (std::size_t bin = 0; bin < curves[s].size(); ++bin) {
      curves[s][bin] += weights[bin] - source_mean;
    }
    mean += source_mean;
    weights = weights.subspan(curves[s].size());
  }
  for (const Fern& fern : layout.ferns) {
    const FernTerms& terms =
        ferns.emplace_back(fern, layout.sources, weights.first(fern.count_leaves()));
    weights = weights.subspan(fern.count_leaves());
    mean += terms.get_term(0, 0);
    for (std::size_t g = 0; g < terms.groups.size(); ++g) {
      const FernTerms::Group& group = terms.groups[g];
      for (std::size_t bin = 0; bin < curves[group.source].size(); ++bin) {
        curves[group.source][bin] += terms.get_term(1UZ << g, group.bits[bin]);
      }
    }
  }
  rules = find_rules(*this, layout.sources);
}

std::string format_rule(const PairRule& rule, const Pipeline& pipeline,
                        std::array<bool, 2> is_met) {
  const auto& sources = pipeline.find<Conjunctions>()->get_layout().sources;
  const auto format_side = [&](std::size_t side) {
    return format_condition(sources[rule.sources[side]], pipeline,
                            is_met[side] ? rule.bins[side] : ~rule.bins[side]);
  };
  const std::array texts{format_side(0), format_side(1)};
  const bool is_swapped = sources[rule.sources[0]].column > sources[rule.sources[1]].column;
  return texts[is_swapped ? 1 : 0] + " and " + texts[is_swapped ? 0 : 1];
}

double compute_deviation(const BinnedColumn& source, std::span<const double> values) {
  const double mean = compute_mean(source, values);
  double variance = 0;
  for (std::size_t bin = 0; bin < values.size(); ++bin) {
    variance += source.frequencies[bin] * (values[bin] - mean) * (values[bin] - mean);
  }
  return std::sqrt(variance);
}

}  // namespace rosenblatt
