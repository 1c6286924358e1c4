#include "algorithms/mlp/layer.hpp"

#include <bit>
#include <ranges>

#include "simd/ops.hpp"

namespace rosenblatt {
namespace {

void apply_adam(float* __restrict weights, float* __restrict means, float* __restrict squares,
                const float* gradient, std::ptrdiff_t size, AdamStep step) {
  for (std::ptrdiff_t i = 0; i < size; ++i) {
    const float slope = gradient[i] + step.decay * weights[i];
    const float mean = 0.9F * means[i] + 0.1F * slope;
    // Neither moment may decay to subnormal numbers, which are very slow.
    means[i] = std::abs(mean) < 1e-15F ? 0 : mean;
    squares[i] = 0.999F * squares[i] + 0.001F * slope * slope + 1e-30F;
    weights[i] -= step.rate * means[i] / (std::sqrt(squares[i]) + 1e-8F);
  }
}

/// Calls work(first, count) on blocks of `size` rows that are independent of the thread count.
void run_blocks(std::ptrdiff_t size, std::ptrdiff_t cost, Executor& executor, auto work) {
  const std::ptrdiff_t block_count = std::bit_floor<std::size_t>(
      std::clamp<std::ptrdiff_t>(std::min(size / 96, cost / 2'000'000), 1, 16));
  executor.run(block_count, cost / 8, [&](std::ptrdiff_t b) {
    work(size * b / block_count, size * (b + 1) / block_count - size * b / block_count);
  });
}

void add_scaled(float* __restrict to, const float* from, float factor, std::ptrdiff_t size) {
  for (std::ptrdiff_t i = 0; i < size; ++i) to[i] += factor * from[i];
}

}  // namespace

Layer::Layer(std::size_t inputs, std::size_t outputs, std::size_t batch, bool sparse, bool has_bias)
    : inputs_(static_cast<std::ptrdiff_t>(inputs)),
      outputs_(static_cast<std::ptrdiff_t>(outputs)),
      sparse_(sparse),
      bias_input_(has_bias ? 1 : 0),
      weights_((inputs + 1) * outputs),
      gradient_(sparse ? outputs : weights_.size()),
      dense_inputs_(sparse ? 0 : batch * (inputs + 1), bias_input_),
      output_gradients_(batch * outputs) {}

void Layer::randomize(Random& random) {
  const float bound = std::sqrt(6 / static_cast<float>(inputs_ + outputs_));
  for (float& weight : weights_) {
    weight = bound * (static_cast<float>(random.draw_integer(0xFFFFFF)) * 0x1p-23F - 1);
  }
  for (float& bias : std::span(weights_).last(outputs_)) bias *= bias_input_;
}

WeightTable Layer::export_weights() const {
  WeightTable table(outputs_, inputs_, sparse_, true);
  for (std::ptrdiff_t j = 0; j < inputs_; ++j) {
    for (std::ptrdiff_t v = 0; v < outputs_; ++v) table.at(v, j) = weights_[j * outputs_ + v];
  }
  table.bias.assign(weights_.end() - outputs_, weights_.end());
  return table;
}

void Layer::import_weights(const WeightTable& table) {
  const auto set_weight = [&](std::size_t v, std::size_t j, double weight) {
    weights_[j * outputs_ + v] = static_cast<float>(weight);
  };
  table.for_each_weight(set_weight);
  for (std::ptrdiff_t v = 0; v < outputs_; ++v) set_weight(v, inputs_, table.bias[v]);
}

void Layer::set_row(std::size_t i, const RowView& x) {
  const auto row = static_cast<std::int32_t>(i);
  const auto copy_row = [&](auto) { std::copy_n(x.values, x.size, get_inputs(0).row(row)); };
  if (!sparse_) return run_vectorized(kernels_->target, copy_row);
  if (row == 0) sparse_inputs_.clear();
  for (std::size_t k = 0; k < x.size; ++k) {
    sparse_inputs_.push_back({x.indices[k], row, static_cast<float>(x.values[k])});
  }
  sparse_inputs_.push_back({static_cast<std::int32_t>(inputs_), row, bias_input_});
}

void Layer::forward(FloatBlock out, Executor& executor) {
  const FloatBlock weights = as_weights(weights_);
  if (sparse_) {
    return run_vectorized(kernels_->target, [&](auto) {
      for (std::ptrdiff_t i = 0; i < out.rows; ++i) std::fill_n(out.row(i), outputs_, 0);
      for (const auto [input, row, value] : sparse_inputs_) {
        add_scaled(out.row(row), weights.row(input), value, outputs_);
      }
    });
  }
  run_blocks(out.rows, out.rows * std::ssize(weights_), executor, [&](auto first, auto count) {
    kernels_->multiply(get_inputs(out.rows).slice_rows(first, count), weights, Transpose::neither,
                       out.slice_rows(first, count));
  });
}

void Layer::backward(FloatBlock previous) {
  kernels_->multiply(get_output_gradients(previous.rows),
                     as_weights(weights_).slice_rows(0, inputs_), Transpose::second, previous);
  const FloatBlock active = get_dense_inputs(previous.rows);
  run_vectorized(kernels_->target, [&](auto) {
    for (std::ptrdiff_t i = 0; i < previous.rows; ++i) {
      float* gradient = previous.row(i);
      for (std::ptrdiff_t j = 0; j < inputs_; ++j) gradient[j] *= active.row(i)[j] > 0 ? 1 : 0;
    }
  });
}

void Layer::update_inputs(std::ptrdiff_t first, std::ptrdiff_t count, const float* gradient,
                          AdamStep step) {
  const std::ptrdiff_t offset = first * outputs_;
  run_vectorized(kernels_->target, [&](auto) {
    apply_adam(&weights_[offset], &first_moments_[offset], &second_moments_[offset], gradient,
               count * outputs_, step);
  });
}

void Layer::learn(std::ptrdiff_t rows, AdamStep step, Executor& executor) {
  const auto update_block = [&](auto first, auto count) {
    const FloatBlock gradient = as_weights(gradient_).slice_rows(first, count);
    kernels_->multiply(get_inputs(rows).slice_columns(first, count), get_output_gradients(rows),
                       Transpose::first, gradient);
    update_inputs(first, count, gradient.values, step);
  };
  if (!sparse_) return run_blocks(inputs_ + 1, rows * std::ssize(weights_), executor, update_block);
  std::ranges::stable_sort(sparse_inputs_, {}, &Entry::input);
  run_vectorized(kernels_->target, [&](auto) {
    const auto has_same_input = [](const Entry& a, const Entry& b) { return a.input == b.input; };
    for (const auto entries : std::views::chunk_by(sparse_inputs_, has_same_input)) {
      std::ranges::fill(gradient_, 0);
      for (const auto [input, row, value] : entries) {
        add_scaled(gradient_.data(), get_output_gradients(rows).row(row), value, outputs_);
      }
      update_inputs(entries.front().input, 1, gradient_.data(), step);
    }
  });
}

}  // namespace rosenblatt
