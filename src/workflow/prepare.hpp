// What training on a whole table and training on a stream have in common.
#pragma once

#include "model/model_pipeline.hpp"
#include "rosenblatt/workflow.hpp"

namespace rosenblatt {

/// The recipe with the choices made that depend on the table.
Recipe resolve_recipe(Recipe recipe, const Schema& schema);

/// The table's labels as the classes to learn, spelled like those that are `known`.
Labels get_training_labels(const Table& table, const FeatureOptions& options,
                           const Classes& known = {});

/// The labels of a whole table, checked.
Labels build_validated_labels(const Table& table, const FeatureOptions& options);

/// Refuses labels that are plainly not classes.
void check_classes(const Table& table, const Labels& labels, bool allows_new_classes = false);

}  // namespace rosenblatt
