#include "model/weight_table.hpp"

#include "data/state_access.hpp"

namespace rosenblatt {

WeightSummary summarize_weights(std::span<const double> weights, double bias) {
  return {std::sqrt(compute_ordered_norms(weights.data(), weights.size()).squares),
          weights.size() - std::ranges::count(weights, 0), bias};
}

WeightTable::WeightTable(std::size_t vector_count, std::size_t feature_count, WeightLayout layout,
                         bool has_bias)
    : bias(vector_count), layout_(layout), has_bias_(has_bias) {
  if (layout == WeightLayout::sparse) sparse_.emplace(vector_count, 0);
  widen(feature_count);
}

WeightTable::WeightTable(const StateDict& arrays, const std::string& name, std::size_t vector_count,
                         std::size_t feature_count, bool has_bias)
    : bias(std::from_range, get_state_array(arrays, name + ".bias", vector_count)),
      feature_count_(feature_count),
      layout_(arrays.contains(name + ".sizes") ? WeightLayout::sparse : WeightLayout::vector_major),
      has_bias_(has_bias) {
  if (layout_ == WeightLayout::sparse) {
    get_state_array(arrays, name + ".sizes", feature_count);
    sparse_.emplace(arrays, name + ".", vector_count);
  } else {
    const auto weights = get_state_array(arrays, name + ".weights", vector_count * feature_count);
    widen(feature_count);
    std::ranges::copy(weights, dense_.begin());
  }
}

void WeightTable::export_arrays(StateDict& arrays, const std::string& name) const {
  arrays[name + ".bias"] = bias;
  if (sparse_) return sparse_->export_arrays(arrays, name + ".");
  arrays[name + ".weights"] = flatten();
}

void WeightTable::set_layout(WeightLayout layout) {
  if (layout == layout_) return;
  WeightTable table(vectors(), feature_count_, layout, has_bias_);
  table.bias = bias;
  for_each_weight([&](std::size_t v, std::size_t j, double weight) {
    if (weight != 0) table.at(v, j) = weight;
  });
  *this = std::move(table);
}

void WeightTable::widen(std::size_t feature_count) {
  feature_count_ = feature_count;
  sparse_ ? sparse_->widen(feature_count)
          : dense_.resize(vectors() * feature_count + interleaved_padding);
}

void WeightTable::score(const RowView& x, std::span<double> scores) const {
  if (layout_ == WeightLayout::vector_major) {
    kernels_->dots(dense_.data(), vectors(), x.as_dense(), scores.data());
  } else if (sparse_) {
    sparse_->compute_scores({x.indices, x.size}, x.values, scores);
  } else if (vectors() == 1) {
    scores[0] = ordered_dot(dense_.data(), x.as_sparse());
  } else {
    kernels_->interleaved_dots(dense_.data(), vectors(), x.as_sparse(), scores.data());
  }
  for (std::size_t v = 0; v < vectors(); ++v) scores[v] += bias[v];
}

void WeightTable::score_with_exact_sign(const RowView& x, std::span<double> scores) const {
  if (layout_ != WeightLayout::vector_major || vectors() > 1) return score(x, scores);
  const DotEstimate estimate =
      kernels_->uniform<double>().estimate_dot(dense_.data(), x.values, x.size);
  scores[0] = estimate.sum + bias[0];
  if (!(std::abs(scores[0]) > compute_error_bound(estimate, x.size))) {
    scores[0] = ordered_dot(dense_.data(), x.as_dense()) + bias[0];
  }
}

void WeightTable::add(const RowView& x, std::size_t vector, double step) {
  if (layout_ == WeightLayout::vector_major) {
    kernels_->add(&dense_[get_index(vector, 0)], x.as_dense(), step);
  } else if (sparse_) {
    for (std::size_t k = 0; k < x.size; ++k) {
      sparse_->at(vector, x.indices[k]) += x.values[k] * step;
    }
  } else {
    double* first = &dense_[vector];
    const std::size_t stride = vectors();
    for (std::size_t k = 0; k < x.size; ++k) first[x.indices[k] * stride] += x.values[k] * step;
  }
  if (has_bias_) bias[vector] += step;
}

void WeightTable::add_to_each(const RowView& x, std::span<const double> steps) {
  if (layout_ == WeightLayout::vector_major || vectors() == 1) {
    for (std::size_t v = 0; v < vectors(); ++v) {
      if (steps[v] != 0) add(x, v, steps[v]);
    }
    return;
  }
  kernels_->interleaved_add(dense_.data(), vectors(), x.as_sparse(), steps.data());
  for (std::size_t v = 0; has_bias_ && v < vectors(); ++v) bias[v] += steps[v];
}

void WeightTable::score_tile(const double* rows, std::span<double> scores) const {
  std::array<double, tile_row_count> dots{};
  for (std::size_t v = 0; v < vectors(); ++v) {
    kernels_->dots(rows, tile_row_count, {get_dense_vector(v).data(), feature_count_}, dots.data());
    for (std::size_t i = 0; i < tile_row_count; ++i) scores[i * vectors() + v] = dots[i] + bias[v];
  }
}

void WeightTable::add_tile(const double* rows, std::span<const double> steps) {
  std::array<double, tile_row_count> vector_steps{};
  for (std::size_t v = 0; v < vectors(); ++v) {
    for (std::size_t i = 0; i < tile_row_count; ++i) {
      vector_steps[i] = steps[i * vectors() + v];
      if (has_bias_) bias[v] += vector_steps[i];
    }
    kernels_->add_tile(&dense_[get_index(v, 0)], rows, feature_count_, vector_steps.data());
  }
}

void WeightTable::add_table(const WeightTable& other, double factor) {
  if (sparse_) {
    other.for_each_weight([&](auto v, auto j, double weight) { at(v, j) += weight * factor; });
  } else {
    kernels_->add(dense_.data(), {other.dense_.data(), dense_.size()}, factor);
  }
  kernels_->add(bias.data(), {other.bias.data(), bias.size()}, factor);
}

void WeightTable::clear() {
  if (sparse_) sparse_.emplace(vectors(), feature_count_);
  std::ranges::fill(dense_, 0);
  std::ranges::fill(bias, 0);
}

void WeightTable::set(std::size_t vector, std::span<const double> weights, double factor) {
  for (std::size_t j = 0; j < weights.size(); ++j) at(vector, j) = weights[j] * factor;
}

void WeightTable::assign(std::span<const double> row_major, std::size_t begin, std::size_t end) {
  for_each_index(begin, end, [&](std::size_t v, std::size_t j) {
    dense_[get_index(v, j)] = row_major[v * feature_count_ + j];
  });
}

std::vector<double> WeightTable::flatten() const {
  auto row_major = make_large_vector<double>(vectors() * feature_count_);
  for_each_weight(
      [&](auto v, auto j, double weight) { row_major[v * feature_count_ + j] = weight; });
  return row_major;
}

void WeightTable::append_to(Model& model, const WeightTable* addend, double factor) const {
  for (std::size_t v = 0; v < vectors(); ++v) {
    model.intercept.push_back(bias[v] + (addend != nullptr ? addend->bias[v] * factor : 0));
  }
  const auto add_addend = [&](auto get_weight) {
    if (addend == nullptr) return;
    addend->for_each_weight(
        [&](auto v, auto j, double weight) { get_weight(v, j) += weight * factor; });
  };
  if (sparse_ && model.runs.size() == 1 && 3 * get_values().size() < vectors() * feature_count_) {
    auto& coef = model.coef.emplace<SparseWeights>(*sparse_);
    return add_addend([&](auto v, auto j) -> double& { return coef.at(v, j); });
  }
  auto& coef = std::get<std::vector<double>>(model.coef);
  reserve_large(coef, model.runs.size() * vectors() * feature_count_);
  coef.resize(model.intercept.size() * feature_count_);
  double* first = &coef[coef.size() - vectors() * feature_count_];
  for_each_weight([&](auto v, auto j, double weight) { first[v * feature_count_ + j] = weight; });
  add_addend([&](auto v, auto j) -> double& { return first[v * feature_count_ + j]; });
}

double WeightTable::norm() const {
  return std::sqrt(
      kernels_->uniform<double>().norms(get_values().data(), get_values().size()).squares);
}

double WeightTable::compute_norm_of_sum(const WeightTable& other, double factor) const {
  if (sparse_) {
    WeightTable sum = *this;
    sum.add_table(other, factor);
    return sum.norm();
  }
  std::array<double, 1024> sums{};
  double squares = 0;
  for (std::size_t offset = 0; offset < dense_.size(); offset += sums.size()) {
    const std::size_t size = std::min(sums.size(), dense_.size() - offset);
    std::copy_n(&dense_[offset], size, sums.begin());
    kernels_->add(sums.data(), {&other.dense_[offset], size}, factor);
    squares += kernels_->uniform<double>().norms(sums.data(), size).squares;
  }
  return std::sqrt(squares);
}

}  // namespace rosenblatt
