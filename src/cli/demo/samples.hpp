// Small data sets for the worked examples.
#pragma once

#include "rosenblatt/table.hpp"

namespace rosenblatt::cli {

/// 150 irises, measured by Edgar Anderson and published by R. A. Fisher (1936). The first two of
/// the four measurements are of the sepals.
Table load_iris(std::size_t feature_count);

/// `points` are x, y, x, y and so on.
Table make_2d_table(std::vector<double> points, Labels labels);
/// Gaussian clusters, identical to those of scikit-learn's `make_blobs`.
Table make_blobs(std::size_t rows, std::size_t centre_count, double deviation, std::uint32_t seed);
Table make_rings(std::size_t rows);

}  // namespace rosenblatt::cli
