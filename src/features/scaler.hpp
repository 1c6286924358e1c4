// Scaling that keeps sparse rows sparse, and treats the same numbers alike dense or sparse.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "data/row_view.hpp"
#include "features/moments.hpp"
#include "rosenblatt/state_dict.hpp"

namespace rosenblatt {

/// Maps each value x to (x - centre) * factor. A column that is seldom zero is standardised. A
/// column that is mostly zero is not centred, and its non-zero values get a typical size of 1.
class Scaler {
 public:
  /// Continues from the statistics in `arrays`, if there are any.
  Scaler(std::size_t features, bool sparse, bool may_centre, const StateDict& arrays);
  /// Learned from all the rows.
  static Scaler fit(const Matrix& x);
  /// Replaces the arrays of model format 1, which were sums about each column's first value.
  static void upgrade_state(StateDict& state);
  void export_arrays(StateDict& state) const;
  /// Adds columns to a scaler for sparse rows.
  void widen(std::size_t features);

  /// Counts a row. Call `refresh` before the next `apply`.
  void observe(const RowView& x);
  void refresh();
  /// After `observe` of these rows, estimates the columns with outliers again, from clipped values.
  void discount_outliers(const Matrix& x, std::span<const RowId> rows);
  /// Takes the statistics of `other` for the columns that it shows to have changed. Unless it
  /// `is_representative`, only for those that were constant. Returns whether there were any.
  bool adopt_changed_columns(const Scaler& other, bool is_representative);
  /// Counts the rows of a scaler of the same width.
  void merge(const Scaler& other);
  /// `observe` and `refresh` at once, at a cost proportional to the row's entries. It clips
  /// outliers, and gives recent rows more weight so that early ones decay.
  void update_incrementally(const RowView& x);

  /// For a sparse row that will soon be scaled.
  void prefetch_column(std::size_t j) const { prefetch_line(&values_[j * statistic_stride]); }

  RowView apply(const RowView& x, RowBuffer& out) const;

  [[nodiscard]] bool has_sparse_layout() const { return sparse_; }
  [[nodiscard]] double get_row_count() const { return row_count_; }

  /// Converts a weight for scaled rows to one for raw rows. Call it in increasing order of `j`.
  void unscale_weight(std::size_t j, double& weight, double& bias) const {
    weight *= at(factor, j);
    if (at(centre, j) != 0) bias -= weight * at(centre, j);
  }
  struct ColumnScale {
    double mean;
    double variance;
    double centre;
    double factor;
  };
  [[nodiscard]] ColumnScale column(std::size_t j) const;
  /// The sum of the columns' variances, before or after scaling.
  [[nodiscard]] double compute_total_variance(bool is_scaled) const;

 private:
  /// The first three are the moments of a column's non-zero values. Only streams use the next two.
  enum Statistic : std::size_t { count, mean, variance, repeat_rate, last_digest, centre, factor };
  /// A column's statistics fill one cache line.
  static constexpr std::size_t statistic_stride = 8;

  /// Column-major for sparse rows, and statistic-major for dense ones.
  [[nodiscard]] std::size_t get_index(Statistic statistic, std::size_t j) const {
    return sparse_ ? j * statistic_stride + statistic : statistic * feature_count_ + j;
  }
  double& at(Statistic statistic, std::size_t j) { return values_[get_index(statistic, j)]; }
  [[nodiscard]] double at(Statistic statistic, std::size_t j) const {
    return values_[get_index(statistic, j)];
  }

  /// The factor of a column for sparse rows, or -1 if it has a centre as well.
  [[nodiscard]] double get_uncentered_scale(std::size_t j) const {
    return values_[j * statistic_stride + centre] == 0 ? values_[j * statistic_stride + factor]
                                                       : -1;
  }

  [[nodiscard]] Moments get_moments(std::size_t j) const {
    return {at(count, j), at(mean, j), at(variance, j)};
  }
  void set_moments(std::size_t j, const Moments& moments);

  [[nodiscard]] std::span<const Statistic> get_saved_statistics() const {
    static constexpr std::array all{count, mean, variance, repeat_rate, last_digest};
    return std::span(all).first(has_streamed_ ? 5 : 3);
  }

  void refresh_sparse(std::size_t j);
  void refresh_dense();
  [[noreturn]] void throw_overflow() const;

  struct DenseLoops {
    void (*observe)(double*, double*, double*, const double*, std::size_t);
    void (*observe_stream)(double*, double*, double*, double*, double*, const double*, std::size_t);
    bool (*refresh)(const double*, double*, double*, std::size_t, double, bool);
    void (*apply)(const double*, const double*, const double*, std::size_t, double*);
  };
  static DenseLoops compile_dense_loops();

  DenseLoops dense_ = compile_dense_loops();
  std::size_t feature_count_ = 0;
  bool sparse_;
  bool may_centre_;
  bool has_streamed_ = false;
  double row_count_ = 0;
  Buffer<double> values_;
  /// For sparse rows, between `refresh` and any other change: each `get_uncentered_scale`, in an
  /// eighth of the cache that `values_` takes.
  Buffer<double> uncentered_scales_;
  std::vector<std::int32_t> centred_;  ///< for sparse rows: the centred columns, sorted
};

}  // namespace rosenblatt
