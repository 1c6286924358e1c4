#pragma once

#include <optional>

#include "rosenblatt/predict.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt {

/// Whether the model is calibrated or its loss defines probabilities.
bool has_probabilities(const Model& model);

/// A probability for each class in each row. The largest is always that of the predicted class.
Scores probabilities(const Model& model, const Scores& scores);

/// The probabilities that log_loss and modified_huber define.
Scores probabilities(Loss loss, const Scores& scores);

/// `fit`, with probabilities: fitted to out-of-fold scores, unless the algorithm calibrates itself.
Model fit_calibrated(const Matrix& x, const Labels& y, const Options& options = {},
                     const TrainArguments& arguments = {});

}  // namespace rosenblatt
