#pragma once

#include <optional>
#include <span>

#include "data/prefetch.hpp"
#include "data/row_view.hpp"
#include "model/problem.hpp"
#include "rosenblatt/train.hpp"
#include "simd/kernels.hpp"

namespace rosenblatt {

WeightSummary summarize_weights(std::span<const double> weights, double bias);

enum class WeightLayout {
  vector_major,   ///< for dense rows
  feature_major,  ///< for sparse rows: a feature's weights cost one cache miss
  sparse          ///< for sparse rows, with the same scores as `feature_major`
};

/// Weight vectors with their biases, during training.
class WeightTable {
 public:
  WeightTable(std::size_t vector_count, std::size_t feature_count, WeightLayout layout,
              bool has_bias);
  WeightTable(std::size_t vector_count, std::size_t feature_count, bool has_sparse_rows,
              bool has_bias)
      : WeightTable(vector_count, feature_count, get_dense_layout(has_sparse_rows), has_bias) {}
  /// Imports the arrays `name`.*, in the layout that they have.
  WeightTable(const StateDict& arrays, const std::string& name, std::size_t vector_count,
              std::size_t feature_count, bool has_bias);
  /// The same for a table with the shape of one problem of `model`.
  WeightTable(const StateDict& arrays, const std::string& name, const Model& model)
      : WeightTable(arrays, name, count_problem_vectors(model), model.features,
                    model.options.fit_intercept) {}
  void export_arrays(StateDict& arrays, const std::string& name) const;

  static WeightLayout get_dense_layout(bool has_sparse_rows) {
    return has_sparse_rows ? WeightLayout::feature_major : WeightLayout::vector_major;
  }
  [[nodiscard]] WeightLayout get_layout() const { return layout_; }
  void set_layout(WeightLayout layout);
  [[nodiscard]] std::size_t vectors() const { return bias.size(); }
  [[nodiscard]] std::size_t get_feature_count() const { return feature_count_; }
  /// Appends zero weights. Not for the layout `vector_major`.
  void widen(std::size_t feature_count);

  void prefetch_column(std::size_t j) const {
    if (!sparse_) prefetch(&dense_[j * vectors()], vectors());
  }
  void prefetch_columns(const auto& row) const {
    for (std::size_t k = 0; k < row.size; ++k) prefetch_column(row.column(k));
  }

  void score(const RowView& x, std::span<double> scores) const;
  /// As `score`, but a single score has the sign that a left-to-right sum would give it.
  void score_with_exact_sign(const RowView& x, std::span<double> scores) const;
  void add(const RowView& x, std::size_t vector, double step);
  /// Adds `factor` times a table of the same shape and layout.
  void add_table(const WeightTable& other, double factor);
  /// The norm of the weights that `add_table` would leave.
  [[nodiscard]] double compute_norm_of_sum(const WeightTable& other, double factor) const;
  void clear();
  /// Sets a vector's first weights to `weights` times `factor`.
  void set(std::size_t vector, std::span<const double> weights, double factor = 1);
  double& at(std::size_t vector, std::size_t feature) {
    return sparse_ ? sparse_->at(vector, feature) : dense_[get_index(vector, feature)];
  }

  /// Calls visit(vector, feature, weight) for every weight, except perhaps zeros.
  void for_each_weight(auto visit) const {
    if (sparse_) return sparse_->for_each_weight(visit);
    for_each_index(0, feature_count_,
                   [&](auto v, auto j) { visit(v, j, dense_[get_index(v, j)]); });
  }
  /// The weights in no order, and some zeros.
  [[nodiscard]] std::span<const double> get_values() const {
    return sparse_ ? sparse_->get_values() : dense_;
  }
  /// The weights in row-major order.
  [[nodiscard]] std::vector<double> flatten() const;
  /// Appends these weights and biases, plus `factor` times any `addend`, to those of `model`. They
  /// stay sparse if they are all of its weights and need under half the memory.
  void append_to(Model& model, const WeightTable* addend = nullptr, double factor = 0) const;
  /// Of the weights, without the biases.
  [[nodiscard]] double norm() const;
  [[nodiscard]] WeightSummary get_summary() const {
    return summarize_weights(get_values(), bias[0]);
  }

  // Not for the layout `sparse`.

  /// Adds x to every vector, with a step for each.
  void add_to_each(const RowView& x, std::span<const double> steps);
  /// `score` and `add_to_each` for `tile_row_count` contiguous dense rows, which loads each vector
  /// once.
  void score_tile(const double* rows, std::span<double> scores) const;
  void add_tile(const double* rows, std::span<const double> steps);
  [[nodiscard]] std::span<const double> get_dense_vector(std::size_t vector) const {
    return {&dense_[get_index(vector, 0)], feature_count_};
  }
  /// The inverse of `flatten`, for the features in [begin, end).
  void assign(std::span<const double> row_major, std::size_t begin, std::size_t end);

  std::vector<double> bias;

 private:
  /// In bands of features, so that a transposition passes through the cache once.
  void for_each_index(std::size_t begin, std::size_t end, auto visit) const {
    constexpr std::size_t band_width = 256;
    for (std::size_t first = begin; first < end; first += band_width) {
      for (std::size_t v = 0; v < vectors(); ++v) {
        for (std::size_t j = first; j < std::min(first + band_width, end); ++j) visit(v, j);
      }
    }
  }
  [[nodiscard]] std::size_t get_index(std::size_t vector, std::size_t feature) const {
    return layout_ == WeightLayout::vector_major ? vector * feature_count_ + feature
                                                 : feature * vectors() + vector;
  }

  const Kernels* kernels_ = &get_best_kernels();
  std::size_t feature_count_ = 0;
  WeightLayout layout_;
  bool has_bias_;
  Buffer<double> dense_;
  std::optional<SparseWeights> sparse_;
};

}  // namespace rosenblatt
