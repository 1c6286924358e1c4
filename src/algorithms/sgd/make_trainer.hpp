#pragma once

#include <memory>

#include "algorithms/sgd/settings.hpp"
#include "algorithms/sgd/weights.hpp"
#include "training/quantized_rows.hpp"
#include "training/trainer.hpp"

namespace rosenblatt {

template <class T>
struct SgdTask {
  const TrainingContext& context;
  const SgdSettings& settings;
  SgdWeights<T>& weights;
  const QuantizedRows* quantized_rows;  ///< null if the speculative filter is not used
  double t;                             ///< the number of the first step
};

/// Slow to compile, so it is instantiated in dense_trainers.cpp and sparse_trainers.cpp.
template <class View>
std::unique_ptr<Trainer> make_trainer(const SgdTask<typename View::Value>& task);

}  // namespace rosenblatt
