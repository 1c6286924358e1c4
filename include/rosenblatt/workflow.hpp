// From raw rows to a model and back. Every step learned from the table is kept in the model.
#pragma once

#include <string>
#include <vector>

#include "rosenblatt/predict.hpp"
#include "rosenblatt/table.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt {

Model fit(const Table& table, const Recipe& recipe = {}, const TrainArguments& arguments = {});
/// The table must have been read for this model. Its steps stay as they were learned.
Model resume(const Model& model, const Table& table, const TrainArguments& arguments = {});

Scores decision_function(const Model& model, const Table& table, const Execution& execution = {});
TopLabels predict_top_k(const Model& model, const Table& table, std::size_t count,
                        bool with_probabilities = false, const Execution& execution = {});
/// Each row's label.
std::vector<std::string> predict(const Model& model, const Table& table,
                                 const Execution& execution = {});
/// Each row's label, for rows of cells as `make_table` takes them.
std::vector<std::string> predict(const Model& model,
                                 const std::vector<std::vector<std::string>>& rows);

/// The columns that the model takes, whether it was trained on a table or on a Matrix.
Schema input_schema(const Model& model);
/// The name of each column of `model.coef`.
std::vector<std::string> feature_names(const Model& model);
/// The standard deviation of each feature in training; 1 where the model does not record it.
std::vector<double> compute_feature_deviations(const Model& model);

}  // namespace rosenblatt
