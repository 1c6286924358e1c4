#include <array>
#include <cstring>

#include "convert.hpp"
#include "rosenblatt/decision.hpp"
#include "rosenblatt/probability.hpp"
#include "rosenblatt/workflow.hpp"
#include "runtime/buffer.hpp"

namespace rosenblatt::python {
namespace {

Scores compute_linear_scores(const AnyArray& coef, const ArrayOf<double>& intercept,
                             const Options& options, std::size_t classes, nb::handle x,
                             std::size_t threads) {
  LinearView weights{{}, as_span<double>(intercept), coef.shape(coef.ndim() - 1)};
  visit_floats(coef, [&](auto values) { weights.coef = values; });
  const Rows rows = view_rows(x);
  return run_without_gil([&] {
    return decision_function(weights, options, classes, rows.matrix, make_interruptible(threads));
  });
}

/// With the model's sparse weights, and an intercept that the user may have replaced.
Scores compute_sparse_scores(const Model& model, const ArrayOf<double>& intercept, nb::handle x,
                             std::size_t threads) {
  const LinearView weights{&std::get<SparseWeights>(model.coef), as_span<double>(intercept),
                           model.features};
  const Rows rows = view_rows(x);
  return run_without_gil([&] {
    return decision_function(weights, model.options, model.classes.size(), rows.matrix,
                             make_interruptible(threads));
  });
}

/// Calls use(table) or use(matrix) without the GIL.
auto visit_input(nb::handle x, auto use) {
  if (const Table* table = nullptr; nb::try_cast(x, table, false) && table != nullptr) {
    return run_without_gil([&] { return use(*table); });
  }
  const Rows rows = view_rows(x);
  return run_without_gil([&] { return use(rows.matrix); });
}

Scores compute_model_scores(const Model& model, nb::handle x, std::size_t threads) {
  return visit_input(x, [&](const auto& rows) {
    return decision_function(model, rows, make_interruptible(threads));
  });
}

/// Each row's best classes, and their probabilities or, if the model has none, their scores.
nb::object find_top_classes(const Model& model, nb::handle x, std::size_t count,
                            std::size_t threads) {
  const bool is_calibrated = has_probabilities(model);
  TopLabels top = visit_input(x, [&](const auto& rows) {
    return predict_top_k(model, rows, count, is_calibrated, make_interruptible(threads));
  });
  const std::size_t row_count = top.classes.size() / top.count;
  return nb::make_tuple(
      to_numpy(std::move(top.classes), {row_count, top.count}),
      to_numpy(std::move(is_calibrated ? top.probabilities : top.scores), {row_count, top.count}));
}

/// Each row's best class. Unlike `predict_labels`, this takes a Matrix and copies no class names.
nb::object predict_best_classes(const Model& model, nb::handle x, std::size_t threads) {
  return to_numpy(visit_input(x, [&](const auto& rows) {
    return predict_top_k(model, rows, 1, false, make_interruptible(threads)).classes;
  }));
}

/// The classes under the model's threshold, and their offsets if a row can have other than one.
nb::object decide_classes(const Model& model, const Table& table, std::size_t threads) {
  Labels labels = run_without_gil(
      [&] { return predict_labels(model, table, {}, make_interruptible(threads)); });
  return nb::make_tuple(to_numpy(std::move(labels.codes)),
                        labels.is_multilabel() ? to_numpy(std::move(labels.offsets)) : nb::none());
}

nb::object take_array(Scores& scores) {
  const std::size_t rows = scores.rows();
  return to_numpy(std::move(scores.values), {rows, scores.columns});
}

nb::object find_best_classes(const Scores& scores) {
  auto classes = make_large_vector<std::int64_t>(scores.rows());
  for (std::size_t i = 0; i < classes.size(); ++i) classes[i] = best_class(scores.row(i));
  return to_numpy(std::move(classes));
}

/// Overwrites each row's score with its label. Another array, and then looking the labels up,
/// would add a third to the time of short rows.
nb::object take_binary_labels(Scores& scores, std::int64_t first, std::int64_t second) {
  if (scores.columns != 1) throw nb::value_error("the model has more classes than classes_");
  const std::array labels{first, second};
  for (double& element : scores.values) {
    std::memcpy(&element, &labels[best_class({&element, 1})], sizeof element);
  }
  const std::size_t rows = scores.rows();
  return to_numpy<double, std::int64_t>(std::move(scores.values), {rows});
}

}  // namespace

void bind_prediction(nb::module_& module) {
  using ScoreArray = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
  nb::class_<Scores>(module, "Scores")
      .def("__init__",
           [](Scores* self, const ScoreArray& array) {
             new (self) Scores{{array.data(), array.data() + array.size()}, array.shape(1)};
           })
      .def("take_array", take_array)
      .def("find_best_classes", find_best_classes)
      .def("take_binary_labels", take_binary_labels)
      .def("probabilities",
           [](const Scores& scores, const Model& model) { return probabilities(model, scores); })
      .def("probabilities", [](const Scores& scores, const Options& options) {
        return probabilities(options.loss, scores);
      });
  module.def("compute_linear_scores", compute_linear_scores);
  module.def("compute_sparse_scores", compute_sparse_scores);
  module.def("compute_model_scores", compute_model_scores);
  module.def("find_top_classes", find_top_classes);
  module.def("predict_best_classes", predict_best_classes);
  module.def("decide_classes", decide_classes);
}

}  // namespace rosenblatt::python
