#pragma once

#include "features/scaler.hpp"
#include "model/problem.hpp"
#include "model/stored_rows.hpp"
#include "model/weight_table.hpp"

namespace rosenblatt {

/// Random access to the rows and label signs of a binary problem. Not thread-safe.
class SignedRows {
 public:
  /// `scaler` is null if the rows are not scaled.
  SignedRows(const Matrix& x, const Labels& y, Problem problem, const Scaler* scaler)
      : x(x), labels_(y.codes), problem_(problem), scaler_(scaler) {}

  [[nodiscard]] std::size_t size() const { return labels_.size(); }
  [[nodiscard]] double sign(RowId row) const { return problem_.sign(labels_[row]); }
  /// The result is valid until the next call.
  RowView read(RowId row) {
    const RowView raw = raw_.read(x, row);
    return scaler_ != nullptr ? scaler_->apply(raw, scaled_) : raw;
  }

  [[nodiscard]] WeightTable make_zero_weights(bool has_bias) const {
    return {1, column_count(x), is_sparse(x), has_bias};
  }

  Matrix x;

 private:
  std::span<const std::int32_t> labels_;
  Problem problem_;
  const Scaler* scaler_;
  RowBuffer raw_;
  RowBuffer scaled_;
};

}  // namespace rosenblatt
