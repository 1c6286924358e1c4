// A Model is plain data that a caller or a file may have changed, so it is checked before use.
#pragma once

#include "rosenblatt/matrix.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// Zeros included.
std::size_t count_weights(const WeightStorage& coef);

/// Throws DataError unless the model is trained and its arrays have the sizes that it implies.
/// The weights may be absent, as when a front end holds them itself.
void check_consistent(const Model& model);

/// `any_sparse_width` lets sparse rows be narrower or wider than the model.
void check_width(std::size_t features, const Matrix& x, bool any_sparse_width);

}  // namespace rosenblatt
