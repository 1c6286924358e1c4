// The steps of `fit` on a Table. Each takes `arguments.sample_weights`, not the table's.
#pragma once

#include "rosenblatt/workflow.hpp"

namespace rosenblatt {

/// Trains on exactly the features that the recipe states.
Model fit_fixed_features(const Table& table, const Recipe& recipe, const TrainArguments& arguments);
/// auto. It calls `fit_auto_text` if a table has text, and its other columns gain nothing from bins
/// and conjunctions.
Model fit_auto_table(const Table& table, const Recipe& recipe, const TrainArguments& arguments);
/// auto on a table with a text column.
Model fit_auto_text(const Table& table, const Recipe& recipe, const TrainArguments& arguments);

/// Trains a model, prunes and quantises it to `recipe.max_model_size`, and measures the cost.
Model fit_compressed(const Table& table, const Recipe& recipe, const TrainArguments& arguments);
/// The probability that meets `recipe.threshold` on held-out rows.
double choose_threshold(const Table& table, const Recipe& recipe, const TrainArguments& arguments);

}  // namespace rosenblatt
