#pragma once

#include "features/pipeline.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// The model's pipeline or, if it was trained on a Matrix, the identity.
std::shared_ptr<const Pipeline> get_pipeline(const Model& model);

/// The pipeline's schema, with its `training` summary.
Schema get_input_schema(const Model& model);

}  // namespace rosenblatt
