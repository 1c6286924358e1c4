#include "training/quantized_rows.hpp"

#include "data/prefetch.hpp"
#include "simd/ops.hpp"

namespace rosenblatt {

/// `x` is padded to `width`.
template <class Ops>
void QuantizedRows::encode(const float* x, float* words) const {
  auto* q = reinterpret_cast<std::int8_t*>(words + header_words);
  const float max_abs = Ops::QuantizedOps::find_max_abs(x, width);
  if (!(max_abs >= min_magnitude && max_abs <= max_magnitude)) {
    std::fill_n(words, records.columns, 0);
    words[1] = words[2] = std::numeric_limits<float>::infinity();
    return;
  }
  const float scale = max_abs / 127;
  // In units of `scale`. Each residual has an error of under 512 float roundings; their norm, like
  // that of x, has a relative error of `relative_error`. A NaN in x makes both NaN.
  const double residual =
      std::sqrt(Ops::QuantizedOps::round(x, width, 1 / scale, q)) * (1 + relative_error) +
      0x1p-14 * std::sqrt(static_cast<double>(width));
  const double norm_bound = std::sqrt(Ops::QuantizedOps::squares(x, width)) * (1 + relative_error) +
                            2 * scale * residual;  // at least |s q| + |x - s q|
  words[0] = scale;
  words[1] = static_cast<float>((scale * residual + relative_error * norm_bound) * (1 + 0x1p-20));
  words[2] = static_cast<float>(norm_bound * (1 + 2 * relative_error));
}

QuantizedRows::QuantizedRows(const Matrix& x, Executor& executor)
    : width((column_count(x) + quantized_group_size - 1) / quantized_group_size *
            quantized_group_size),
      relative_error(static_cast<double>(width + 16) * 0x1p-23),
      records{nullptr, row_count(x), header_words + width / sizeof(float)},
      bytes_(records.rows * records.columns * sizeof(float)) {
  auto* words = reinterpret_cast<float*>(bytes_.data());
  records.values = words;
  // Slices of a few megabytes, so that threads seldom fault on the same page.
  executor.run_slices(
      row_count(x), count_matrix_entries(x) / 8, [&](std::size_t begin, std::size_t end) {
        Buffer<float> padded(width);
        const auto encode_slice = [&](const auto& view) {
          run_vectorized(get_best_kernels().target, [&]<class Ops>(Ops) {
            for (std::size_t i = begin; i < end; ++i) {
              if (i + 2 < end) prefetch(get_row_view(view, i + 2).values, view.columns);
              std::copy_n(get_row_view(view, i).values, view.columns, padded.data());
              encode<Ops>(padded.data(), words + i * records.columns);
            }
          });
        };
        const auto* floats = std::get_if<DenseView<float>>(&x);
        floats != nullptr ? encode_slice(*floats) : encode_slice(std::get<DenseView<double>>(x));
      });
}

}  // namespace rosenblatt
