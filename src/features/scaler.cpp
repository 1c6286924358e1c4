#include "features/scaler.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "data/state_access.hpp"
#include "features/outliers.hpp"
#include "runtime/format.hpp"
#include "simd/ops.hpp"

namespace rosenblatt {
namespace {

// Centring is interpolated between these densities, so that a column near the threshold is
// stable in a stream. It makes rows at most 1 / centring_starts times as long.
constexpr double min_centring_density = 0.25;
constexpr double full_centring_density = 0.5;

constexpr std::array array_names{"scaler.count", "scaler.mean", "scaler.variance",
                                 "scaler.repeat_rate", "scaler.last_digest"};

/// The moments of a column's non-zero values. Written without branches, so that loops vectorise.
struct NonzeroMoments : Moments {
  void observe(double value) {
    const double presence = value == 0 ? 0 : 1;
    update((value - mean) * presence, presence / (count + 1));
    count += presence;
  }

  /// Value number t has a weight of about t cubed, and is clipped to 3 standard deviations. A
  /// column whose values mostly repeat is not clipped, as its rare levels are no outliers.
  void observe_in_stream(double value, double& repeat_rate, double& last_digest) {
    const double presence = value == 0 ? 0 : 1;
    const double gain = presence * 4 / (count + 4);
    const double digest = compute_digest(value);
    repeat_rate += gain * ((digest == last_digest ? 1 : 0) - repeat_rate);
    last_digest = value == 0 ? last_digest : digest;

    // The first values have no deviation yet, so they are compared by magnitude.
    const double restart_threshold = count < 4 ? std::abs(mean) * presence : 0;
    const bool restarts = std::abs(value) * 100 < restart_threshold;
    mean = restarts ? value : mean;
    variance = restarts ? 0 : variance;
    const double size_factor = std::max(count < 16 ? 4.0 : 0.0, variance == 0 ? 4.0 : 0.0);
    const double exemption =
        std::max(count == 0 ? HUGE_VAL : 0.0, repeat_rate > 0.5 ? HUGE_VAL : 0.0);
    const double squared_limit = 9 * variance + size_factor * mean * mean + exemption;
    const double step = (value - mean) * presence;
    update(step * step > squared_limit ? std::copysign(std::sqrt(squared_limit), step) : step,
           gain);
    count += presence;
  }

  /// 13 bits that tell a value from the next, without disclosing it.
  static double compute_digest(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const std::uint64_t folded = bits ^ bits >> 13 ^ bits >> 26 ^ bits >> 39 ^ bits >> 52;
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(1.0) | (folded & 0x1FFF));
  }

  [[nodiscard]] double compute_overall_mean(double rows) const { return mean * (count / rows); }

  [[nodiscard]] double centre(double rows) const {
    const double centring_fraction =
        (count / rows - min_centring_density) / (full_centring_density - min_centring_density);
    return compute_overall_mean(rows) * (centring_fraction < 0   ? 0
                                         : centring_fraction > 1 ? 1
                                                                 : centring_fraction);
  }

  /// The squared distances from `point` of all the values, zeros included.
  [[nodiscard]] double sum_squares_about(double point, double rows) const {
    const double distance = mean - point;
    return count * (variance + distance * distance) + (rows - count) * point * point;
  }

  /// A constant column gets 0. One that overflows gets NaN, by way of infinity times 0.
  [[nodiscard]] double factor(double centre, double rows) const {
    const double total = sum_squares_about(centre, rows);
    const double variation = (has_variation() ? 1 : 0) + (rows - count) + (centre == 0 ? 1 : 0);
    const double factor = total > 1e-290 ? std::sqrt(count / total) : 0;
    return (variation > 0 ? factor : 0) + total * 0;
  }
};

void observe_dense(double* __restrict count, double* __restrict mean, double* __restrict variance,
                   const double* x, std::size_t size) {
  for (std::size_t j = 0; j < size; ++j) {
    NonzeroMoments moments{{count[j], mean[j], variance[j]}};
    moments.observe(x[j]);
    count[j] = moments.count;
    mean[j] = moments.mean;
    variance[j] = moments.variance;
  }
}

void observe_dense_stream(double* __restrict count, double* __restrict mean,
                          double* __restrict variance, double* __restrict repeat_rate,
                          double* __restrict last_digest, const double* x, std::size_t size) {
  for (std::size_t j = 0; j < size; ++j) {
    NonzeroMoments moments{{count[j], mean[j], variance[j]}};
    double rate = repeat_rate[j];
    double digest = last_digest[j];
    moments.observe_in_stream(x[j], rate, digest);
    repeat_rate[j] = rate;
    last_digest[j] = digest;
    count[j] = moments.count;
    mean[j] = moments.mean;
    variance[j] = moments.variance;
  }
}

/// Returns whether every factor is a number.
bool refresh_columns(const double* statistics, double* __restrict centre, double* __restrict factor,
                     std::size_t size, double rows, bool may_centre) {
  const double centring = may_centre ? 1 : 0;
  std::uint64_t overflows = 0;
  for (std::size_t j = 0; j < size; ++j) {
    const NonzeroMoments moments{{statistics[j], statistics[size + j], statistics[2 * size + j]}};
    centre[j] = moments.centre(rows) * centring;
    factor[j] = moments.factor(centre[j], rows);
    overflows += factor[j] >= 0 ? 0 : 1;
  }
  return overflows == 0;
}

void apply_dense(const double* x, const double* centre, const double* factor, std::size_t size,
                 double* __restrict out) {
  for (std::size_t j = 0; j < size; ++j) out[j] = (x[j] - centre[j]) * factor[j];
}

}  // namespace

Scaler::DenseLoops Scaler::compile_dense_loops() {
  return with_ops(get_best_kernels().target, []<class Ops>(Ops) {
    return DenseLoops{Ops::template compiled<observe_dense>,
                      Ops::template compiled<observe_dense_stream>,
                      Ops::template compiled<refresh_columns>, Ops::template compiled<apply_dense>};
  });
}

Scaler::Scaler(std::size_t features, bool sparse, bool may_centre, const StateDict& arrays)
    : sparse_(sparse), may_centre_(may_centre) {
  widen(features);
  if (!arrays.contains("scaler.rows")) return;
  row_count_ = get_state_number(arrays, "scaler.rows");
  has_streamed_ = arrays.contains(array_names[repeat_rate]);
  for (const Statistic statistic : get_saved_statistics()) {
    const auto values = get_state_array(arrays, array_names[statistic]);
    if (values.size() > features) throw_bad_state(array_names[statistic]);
    for (std::size_t j = 0; j < values.size(); ++j) at(statistic, j) = values[j];
  }
  refresh();
}

Scaler Scaler::fit(const Matrix& x) {
  Scaler scaler(column_count(x), is_sparse(x), true, {});
  RowBuffer buffer;
  for (std::size_t row = 0, rows = row_count(x); row < rows; ++row) {
    scaler.observe(buffer.read(x, row));
  }
  scaler.refresh();
  return scaler;
}

void Scaler::upgrade_state(StateDict& state) {
  if (!state.contains("scaler.first")) return;
  const auto counts = get_state_array(state, "scaler.count");
  const auto firsts = get_state_array(state, "scaler.first", counts.size());
  const auto sums = get_state_array(state, "scaler.sum", counts.size());
  const auto squares = get_state_array(state, "scaler.squares", counts.size());
  auto& means = state[array_names[mean]] = std::vector<double>(counts.size());
  auto& variances = state[array_names[variance]] = means;
  for (std::size_t j = 0; j < counts.size(); ++j) {
    if (counts[j] == 0) continue;
    const double offset = sums[j] / counts[j];
    means[j] = firsts[j] + offset;
    variances[j] = std::max(squares[j] / counts[j] - offset * offset, 0.0);
  }
  for (const char* name : {"scaler.first", "scaler.sum", "scaler.squares"}) state.erase(name);
}

void Scaler::export_arrays(StateDict& state) const {
  state["scaler.rows"] = {row_count_};
  for (const Statistic statistic : get_saved_statistics()) {
    auto& values = state[array_names[statistic]] = make_large_vector<double>(feature_count_);
    for (std::size_t j = 0; j < feature_count_; ++j) values[j] = at(statistic, j);
  }
}

void Scaler::widen(std::size_t features) {
  if (features != feature_count_) uncentered_scales_.clear();
  feature_count_ = features;
  values_.resize(statistic_stride * features);
}

void Scaler::set_moments(std::size_t j, const Moments& moments) {
  at(count, j) = moments.count;
  at(mean, j) = moments.mean;
  at(variance, j) = moments.variance;
}

void Scaler::observe(const RowView& x) {
  ++row_count_;
  if (!sparse_) {
    return dense_.observe(&at(count, 0), &at(mean, 0), &at(variance, 0), x.values, x.size);
  }
  for (std::size_t k = 0; k < x.size; ++k) {
    double* column = &values_[x.indices[k] * statistic_stride];
    observe_dense(column + count, column + mean, column + variance, &x.values[k], 1);
  }
}

void Scaler::discount_outliers(const Matrix& x, std::span<const RowId> rows) {
  double nonzero_count = 0;
  for (std::size_t j = 0; j < feature_count_; ++j) {
    nonzero_count += at(count, j);
    // The mean of a single value would disclose it in the saved model.
    if (at(count, j) == 1 && row_count_ > 1) {
      at(mean, j) = std::copysign(std::ldexp(1, std::ilogb(at(mean, j))), at(mean, j));
    }
  }
  const auto sample_rows = select_sample_rows(rows.size(), nonzero_count / row_count_);
  const double rows_per_sample = row_count_ / static_cast<double>(sample_rows.size());

  std::vector<std::int32_t> sample_indices(feature_count_, -1);
  std::vector<std::vector<double>> samples;
  for (std::size_t j = 0; j < feature_count_; ++j) {
    if (at(count, j) < 8 * rows_per_sample || at(variance, j) == 0) continue;
    sample_indices[j] = static_cast<std::int32_t>(samples.size());
    samples.emplace_back().reserve(static_cast<std::size_t>(at(count, j) / rows_per_sample) + 1);
  }
  RowBuffer buffer;
  for (std::size_t i = 0; i < sample_rows.size() && !samples.empty(); ++i) {
    const RowView row = buffer.read(x, rows[sample_rows[i]]);
    for (std::size_t k = 0; k < row.size; ++k) {
      const std::int32_t index = sample_indices[row.column(k)];
      if (index >= 0 && row.values[k] != 0) samples[index].push_back(row.values[k]);
    }
  }

  for (std::size_t j = 0; j < feature_count_; ++j) {
    if (sample_indices[j] < 0) continue;
    std::vector<double>& sample = samples[sample_indices[j]];
    // Once zeros are the majority, more of them do not move the median.
    sample.resize(std::min(sample_rows.size(), 2 * sample.size() + 1));
    const NonzeroMoments all{get_moments(j)};
    const auto interval = find_inlier_interval(
        sample, std::sqrt(all.sum_squares_about(all.centre(row_count_), row_count_) / all.count));
    if (!interval) continue;
    Moments clipped;
    for (const double value : sample) {
      const double inlier = std::clamp(value, interval->lower, interval->upper);
      if (inlier != 0) clipped.add(inlier);
    }
    clipped.count = interval->lower > 0 || interval->upper < 0 ? row_count_ : all.count;
    set_moments(j, clipped);
  }
}

bool Scaler::adopt_changed_columns(const Scaler& other, bool is_representative) {
  bool has_changed = false;
  for (std::size_t j = 0; j < feature_count_; ++j) {
    const ColumnScale before = column(j);
    const ColumnScale after = other.column(j);
    if (after.factor == 0) continue;
    const double ratio = std::max(after.factor / before.factor, before.factor / after.factor);
    const double shift =
        std::abs(after.centre - before.centre) * std::min(before.factor, after.factor);
    if (before.factor != 0 && !(is_representative && (ratio > 2 || shift > 1))) continue;
    Moments moments = other.get_moments(j);
    moments.count = moments.count / other.row_count_ * row_count_;
    set_moments(j, moments);
    has_changed = true;
  }
  refresh();
  return has_changed;
}

void Scaler::merge(const Scaler& other) {
  row_count_ += other.row_count_;
  for (std::size_t j = 0; j < feature_count_; ++j) {
    const Moments added = other.get_moments(j);
    if (added.count == 0) continue;
    Moments moments = get_moments(j);
    moments.count += added.count;
    moments.update(added.mean - moments.mean, added.count / moments.count);
    moments.variance += added.variance * (added.count / moments.count);
    set_moments(j, moments);
  }
}

inline void Scaler::refresh_sparse(std::size_t j) {
  double* column = &values_[j * statistic_stride];
  const NonzeroMoments moments{{column[count], column[mean], column[variance]}};
  column[centre] = may_centre_ && moments.count > min_centring_density * row_count_
                       ? moments.centre(row_count_)
                       : 0;
  column[factor] = moments.factor(column[centre], row_count_);
  if (std::isnan(column[factor])) throw_overflow();
}

void Scaler::refresh_dense() {
  if (!dense_.refresh(values_.data(), &at(centre, 0), &at(factor, 0), feature_count_, row_count_,
                      may_centre_)) {
    throw_overflow();
  }
}

void Scaler::throw_overflow() const {
  std::size_t j = 0;
  while (!std::isnan(at(factor, j))) ++j;
  throw DataError(format_text("the values in column {} of X overflow when squared", j));
}

void Scaler::refresh() {
  if (row_count_ == 0) return;
  if (!sparse_) return refresh_dense();
  centred_.clear();
  uncentered_scales_.resize(feature_count_);
  for (std::size_t j = 0; j < feature_count_; ++j) {
    refresh_sparse(j);
    uncentered_scales_[j] = get_uncentered_scale(j);
    if (at(centre, j) != 0) centred_.push_back(static_cast<std::int32_t>(j));
  }
}

void Scaler::update_incrementally(const RowView& x) {
  ++row_count_;
  has_streamed_ = true;
  if (!sparse_) {
    dense_.observe_stream(&at(count, 0), &at(mean, 0), &at(variance, 0), &at(repeat_rate, 0),
                          &at(last_digest, 0), x.values, x.size);
    return refresh_dense();
  }
  uncentered_scales_.clear();
  // A column that is not centred changes only with its own values, so it can wait for them.
  const auto known_count = std::ssize(centred_);
  for (std::size_t k = 0; k < x.size; ++k) {
    const std::int32_t j = x.indices[k];
    double* column = &values_[j * statistic_stride];
    const double& column_centre = column[centre];
    observe_dense_stream(column + count, column + mean, column + variance, column + repeat_rate,
                         column + last_digest, &x.values[k], 1);
    if (column_centre != 0) continue;
    refresh_sparse(j);
    if (column_centre != 0) centred_.push_back(j);
  }
  if (std::ssize(centred_) > known_count) {
    std::ranges::inplace_merge(centred_, centred_.begin() + known_count);
  }
  std::erase_if(centred_, [&](std::int32_t j) {
    refresh_sparse(j);
    return at(centre, j) == 0;
  });
}

RowView Scaler::apply(const RowView& x, RowBuffer& out) const {
  if (!sparse_) {
    out.values.resize(x.size);
    dense_.apply(x.values, &values_[get_index(centre, 0)], &values_[get_index(factor, 0)], x.size,
                 out.values.data());
    return {out.values.data(), nullptr, x.size, false};
  }
  // The centred columns come first, present or not, and then the row's others.
  if (const std::size_t capacity = centred_.size() + x.size; out.indices.size() < capacity) {
    out.indices.resize(capacity);
    out.values.resize(capacity);
  }
  double* values = out.values.data();
  std::int32_t* indices = out.indices.data();
  std::size_t size = 0;
  for (const std::int32_t j : centred_) {
    indices[size] = j;
    values[size++] = -at(centre, j) * at(factor, j);
  }
  const double* cached_scales = uncentered_scales_.empty() ? nullptr : uncentered_scales_.data();
  std::size_t slot = 0;
  for (std::size_t k = 0; k < x.size; ++k) {
    const std::int32_t j = x.indices[k];
    if (const double scale = cached_scales != nullptr ? cached_scales[j] : get_uncentered_scale(j);
        scale != -1) {
      indices[size] = j;
      values[size++] = x.values[k] * scale;
    } else {
      while (indices[slot] != j) ++slot;
      values[slot] = (x.values[k] - at(centre, j)) * at(factor, j);
    }
  }
  return {values, indices, size, true};
}

Scaler::ColumnScale Scaler::column(std::size_t j) const {
  const NonzeroMoments moments{get_moments(j)};
  const double overall_mean = moments.compute_overall_mean(row_count_);
  return {overall_mean, moments.sum_squares_about(overall_mean, row_count_) / row_count_,
          at(centre, j), at(factor, j)};
}

double Scaler::compute_total_variance(bool is_scaled) const {
  double total = 0;
  for (std::size_t j = 0; j < feature_count_; ++j) {
    total += column(j).variance * (is_scaled ? at(factor, j) * at(factor, j) : 1);
  }
  return total;
}

}  // namespace rosenblatt
