#pragma once

#include "algorithms/auto/candidates.hpp"
#include "workflow/auto/table_rows.hpp"

namespace rosenblatt {

/// Sets the pipeline, the weights and the history of `model` to the blend of the candidates.
void assemble_model(const PreparedTable& prepared, const CandidateResults& results, Model& model);

}  // namespace rosenblatt
