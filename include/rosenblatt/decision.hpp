#pragma once

#include "rosenblatt/predict.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

/// The labels of each row of scores, under `threshold` or else the model's own. With two classes,
/// the second is chosen from that probability on. With more, a row whose best class is below it
/// abstains. A multi-label model gives every label that reaches it; `Model::keeps_top_label` goes
/// with the model's own threshold only. The result has `offsets` if a row can have other than one
/// label.
Labels decide_labels(const Model& model, const Scores& scores,
                     std::optional<double> threshold = {});

/// `decide_labels` for the rows of a table, in memory that does not grow with rows x classes.
Labels predict_labels(const Model& model, const Table& table, std::optional<double> threshold = {},
                      const Execution& execution = {});

}  // namespace rosenblatt
