// The bit-packed forms of rounded weights and of a vocabulary. Both are lossless.
#pragma once

#include <optional>

#include "features/vocabulary.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// Nothing unless every weight is an integer multiple of its vector's entry in `weight_steps`.
std::optional<std::string> pack_weights(const Model& model);
/// Reads `model.features` lists, for the vectors of `model.weight_steps`.
WeightStorage unpack_weights(std::string_view bytes, const Model& model, bool is_sparse);

/// The keys, the factors and the lengths of the names.
std::string pack_vocabulary(const Vocabulary& vocabulary);
/// `names` has all the names in order. The result has no `entries`.
Vocabulary unpack_vocabulary(std::string_view bytes, std::string_view names);

}  // namespace rosenblatt
