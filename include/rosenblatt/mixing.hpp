// The default algorithm on distributed partitions, by iterative parameter mixing (McDonald, Hall
// and Mann, 2010). An engine runs these steps, and carries the arrays and the model between them:
//
//   model = start_mixing(merge_column_statistics(compute_column_statistics(x) of each), ...)
//   each round: model = finish_round(model, merge_partition_updates(train_partition(...) of each))
//   model = finish_mixing(model, x, y of one or a few partitions)
//
// To get the same bits every time, merge in a fixed order.
#pragma once

#include "rosenblatt/execution.hpp"
#include "rosenblatt/matrix.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// Checks the rows, and sums what scaling their columns needs.
StateDict compute_column_statistics(const Matrix& x, const Execution& execution = {});
StateDict merge_column_statistics(const StateDict& a, const StateDict& b);

/// A model whose weights are all zero. `class_rows` counts each class over all the partitions.
Model start_mixing(const StateDict& column_statistics, const Classes& classes,
                   std::span<const double> class_rows, const Options& options = {});
/// `max_iter` if that is set, and otherwise as many rounds as suit so many rows and partitions.
std::size_t choose_rounds(const Model& model, std::size_t partitions);

/// Makes one pass from the model's weights, and returns the partition's term of the next ones.
/// Each partition needs a distinct index, and a representative sample of the classes.
StateDict train_partition(const Model& model, const Matrix& x, const Labels& y,
                          std::size_t partition, const Execution& execution = {});
StateDict merge_partition_updates(StateDict a, const StateDict& b);
/// `mixed` must hold the update of every partition.
Model finish_round(const Model& model, const StateDict& mixed);

/// Calibrates the model of the last round on a representative sample of the rows.
Model finish_mixing(Model model, const Matrix& x, const Labels& y);

}  // namespace rosenblatt
