// The checks of `probe` besides separability. Each finding is a measurement on the user's rows.
#pragma once

#include "features/pipeline.hpp"
#include "rosenblatt/probe.hpp"

namespace rosenblatt {

/// Those that cross-validate learners, on a sample whose labels are the classes to learn.
std::vector<Finding> run_cross_validation_checks(const Table& sample, const Pipeline& pipeline,
                                                 const ProbeOptions& options);

/// Nothing if the table has only text.
std::optional<Finding> find_leak(const Table& sample, const Pipeline& pipeline);
Finding find_label_conflicts(const Matrix& x, const Labels& y, const ProbeOptions& options);
Finding find_hard_rows(const Matrix& x, const Labels& y, bool scale, const ProbeOptions& options);

}  // namespace rosenblatt
