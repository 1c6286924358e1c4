#pragma once

#include "training/training_context.hpp"

namespace rosenblatt {

/// Trains one weight vector for each label of `y`, continuing from `start` if it is trained.
/// `model` comes with its options, classes and feature count.
void train_multilabel(const Model& start, const Matrix& x, const Labels& y,
                      const TrainArguments& arguments, Model& model, Executor& executor);

}  // namespace rosenblatt
