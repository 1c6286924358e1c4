#pragma once

#include "data/random.hpp"
#include "data/row_view.hpp"
#include "model/weight_table.hpp"
#include "runtime/executor.hpp"
#include "simd/kernels.hpp"

namespace rosenblatt {

/// One step of Adam (Kingma and Ba, 2015).
struct AdamStep {
  float rate;   ///< with bias correction
  float decay;  ///< the gradient of the L2 penalty for a weight of 1
};

/// A layer in training, with its inputs for a batch. The bias is the weight of a constant input.
class Layer {
 public:
  Layer(std::size_t inputs, std::size_t outputs, std::size_t batch, bool sparse, bool has_bias);
  /// Glorot and Bengio's (2010) uniform weights.
  void randomize(Random& random);
  /// With a vector for each output.
  [[nodiscard]] WeightTable export_weights() const;
  void import_weights(const WeightTable& table);

  /// Sets the inputs of row `i` of the batch. Sparse rows must be set in order, from 0.
  void set_row(std::size_t i, const RowView& x);
  /// The buffer for the previous layer's outputs.
  FloatBlock get_dense_inputs(std::ptrdiff_t rows) {
    return get_inputs(rows).slice_columns(0, inputs_);
  }
  /// The buffer for the gradient of the loss with respect to this layer's outputs.
  FloatBlock get_output_gradients(std::ptrdiff_t rows) {
    return {output_gradients_.data(), rows, outputs_, outputs_};
  }

  void forward(FloatBlock out, Executor& executor);
  /// Writes the gradient with respect to the previous layer's outputs, before their ReLU.
  void backward(FloatBlock previous);
  /// With sparse inputs, updates only the weights of the inputs that occur in the batch.
  void learn(std::ptrdiff_t rows, AdamStep step, Executor& executor);

  [[nodiscard]] std::span<const float> weights() const { return weights_; }

 private:
  FloatBlock get_inputs(std::ptrdiff_t rows) {
    return {dense_inputs_.data(), rows, inputs_ + 1, inputs_ + 1};
  }
  FloatBlock as_weights(Buffer<float>& values) const {
    return {values.data(), inputs_ + 1, outputs_, outputs_};
  }
  /// Updates the weights of `count` inputs, starting at `first`.
  void update_inputs(std::ptrdiff_t first, std::ptrdiff_t count, const float* gradient,
                     AdamStep step);

  struct Entry {
    std::int32_t input;
    std::int32_t row;
    float value;
  };

  const Kernels* kernels_ = &get_best_kernels();
  std::ptrdiff_t inputs_;
  std::ptrdiff_t outputs_;
  bool sparse_;
  float bias_input_;
  Buffer<float> weights_;
  Buffer<float> first_moments_ = Buffer<float>(weights_.size());
  Buffer<float> second_moments_ = first_moments_;
  Buffer<float> gradient_;
  Buffer<float> dense_inputs_;
  std::vector<Entry> sparse_inputs_;
  Buffer<float> output_gradients_;
};

}  // namespace rosenblatt
