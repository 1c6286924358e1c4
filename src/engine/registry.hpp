// The algorithms, and the rules about options that depend on the algorithm.
#pragma once

#include "training/algorithm_descriptor.hpp"

namespace rosenblatt {

std::vector<Algorithm> list_algorithms();
const AlgorithmDescriptor& get_descriptor(Algorithm algorithm);
inline const Capabilities& get_capabilities(Algorithm algorithm) {
  return get_descriptor(algorithm).capabilities;
}

/// Set if the scores are logits. Two classes have the scores -s and s, so each takes half.
std::optional<double> get_default_logit_scale(Algorithm algorithm, std::size_t class_count);

/// Whether training calibrates the model, with no further fits.
bool calibrates_itself(const Options& options, std::size_t class_count);

/// Checks each option's range, and that the algorithm reads it if it is not at its default.
void validate_each(const Options& options);
void validate_for_stream(const Options& options);
void validate_for_label_lists(const Options& options);
/// Refuses a change that would alter the meaning of what a model has already learned.
void validate_change(const Options& before, const Options& after);

}  // namespace rosenblatt
