#pragma once

#include "rosenblatt/predict.hpp"

namespace rosenblatt {

/// `predict_top_k`, from scores that are already computed.
TopLabels select_top_labels(const Model& model, const Scores& scores, std::size_t count,
                            bool with_probabilities);

}  // namespace rosenblatt
