#include <nanobind/stl/filesystem.h>

#include <cmath>
#include <utility>

#include "convert.hpp"
#include "data/columns.hpp"
#include "data/label_matching.hpp"
#include "engine/registry.hpp"
#include "model/problem.hpp"
#include "model/trainer_state.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/probability.hpp"
#include "runtime/buffer.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt::python {
namespace {

nb::dict build_history(const Model& model) {
  std::vector<std::int64_t> problem, number, mistakes, updates;
  std::vector<double> loss, objective, validation;
  for (std::int64_t p = 0; p < std::ssize(model.runs); ++p) {
    std::int64_t count = 0;
    for (const Epoch& epoch : model.runs[p].epochs) {
      problem.push_back(p);
      number.push_back(++count);
      mistakes.push_back(static_cast<std::int64_t>(epoch.mistakes));
      updates.push_back(static_cast<std::int64_t>(epoch.updates));
      loss.push_back(epoch.loss);
      objective.push_back(epoch.objective);
      if (epoch.validation_score) validation.push_back(*epoch.validation_score);
    }
  }
  nb::dict columns;
  columns["problem"] = to_numpy(problem);
  columns["epoch"] = to_numpy(number);
  columns["mistakes"] = to_numpy(mistakes);
  columns["updates"] = to_numpy(updates);
  columns["loss"] = to_numpy(loss);
  columns["objective"] = to_numpy(objective);
  if (!validation.empty()) columns["validation_score"] = to_numpy(validation);
  return columns;
}

/// Moves the weights out, since in Python they are attributes that users may change.
/// Sparse ones stay, and None is returned for them.
nb::object take_weights(Model& model) {
  return std::visit(
      [&]<class Storage>(Storage& coef) -> nb::object {
        if constexpr (std::is_same_v<Storage, SparseWeights>) {
          return nb::make_tuple(nb::none(), to_numpy(model.intercept));
        } else {
          const nb::object array =
              to_numpy(std::exchange(coef, {}), {model.intercept.size(), model.features});
          return nb::make_tuple(array, to_numpy(std::exchange(model.intercept, {})));
        }
      },
      model.coef);
}

/// Arrays that share the model's memory. Sparse weights have none, and None is returned for them.
nb::object view_weights(nb::handle owner) {
  auto& model = nb::cast<Model&>(owner);
  const auto view = [&]<class T>(std::vector<T>& values, std::initializer_list<std::size_t> shape) {
    return nb::cast(nb::ndarray<nb::numpy, T>(values.data(), shape, owner));
  };
  const auto view_coef = [&]<class Storage>(Storage& coef) -> nb::object {
    if constexpr (std::is_same_v<Storage, SparseWeights>) {
      return nb::none();
    } else {
      return view(coef, {model.intercept.size(), model.features});
    }
  };
  return nb::make_tuple(std::visit(view_coef, model.coef),
                        view(model.intercept, {model.intercept.size()}));
}

/// The values, rows and columns of the non-zero weights.
nb::object export_sparse_coef(const Model& model) {
  std::vector<double> values;
  std::vector<std::int32_t> rows, columns;
  std::get<SparseWeights>(model.coef).for_each_weight([&](auto v, auto j, double weight) {
    values.push_back(weight);
    rows.push_back(static_cast<std::int32_t>(v));
    columns.push_back(static_cast<std::int32_t>(j));
  });
  return nb::make_tuple(to_numpy(std::move(values)), to_numpy(std::move(rows)),
                        to_numpy(std::move(columns)));
}

/// Whether the dense weights are still multiples of `weight_steps`.
bool has_quantized_weights(const Model& model) {
  const auto* coef = std::get_if<std::vector<double>>(&model.coef);
  if (coef == nullptr || coef->size() != model.weight_steps.size() * model.features) return false;
  for (std::size_t i = 0; i < coef->size(); ++i) {
    const double step = model.weight_steps[i / model.features];
    if ((*coef)[i] != 0 && std::round((*coef)[i] / step) * step != (*coef)[i]) return false;
  }
  return true;
}

void put_weights(Model& model, const std::optional<AnyArray>& coef,
                 const ArrayOf<double>& intercept) {
  model.intercept.assign_range(as_span<double>(intercept));
  if (!coef) return;
  visit_floats(*coef, [&]<class T>(std::span<const T> values) {
    auto& copy = model.coef.emplace<std::vector<T>>();
    reserve_large(copy, values.size());
    copy.assign_range(values);
  });
  if (!model.weight_steps.empty() && !has_quantized_weights(model)) model.weight_steps.clear();
  const std::size_t feature_count = coef->shape(coef->ndim() - 1);
  if (std::exchange(model.features, feature_count) != feature_count) drop_resume_state(model);
}

/// A model for weights that were assigned, not learned.
Model make_untrained_model(const Options& options, const Classes& classes,
                           std::uint64_t rows_visited) {
  Model model;
  model.options = options;
  model.classes = classes;
  model.rows_visited = rows_visited;
  model.runs.resize(plan_problems(options.multiclass, classes.size()).size());
  model.states.resize(model.runs.size());
  model.logit_scale = get_default_logit_scale(options.algorithm, classes.size());
  return model;
}

/// Each column's name and kind, and whether those names are the input's own.
auto list_columns(const Model& model) {
  const auto pipeline = get_pipeline(model);
  std::vector<std::pair<std::string, std::string_view>> columns;
  for (const Field& column : pipeline->schema.columns) {
    columns.emplace_back(column.name, to_string(column.kind));
  }
  return std::pair(columns, pipeline->schema.named);
}

nb::object build_selection(const Model& model) {
  if (!model.selection) return nb::none();
  nb::list candidates;
  for (const Candidate& candidate : model.selection->candidates) {
    nb::dict entry;
    entry["features"] = candidate.features;
    entry["accuracy"] = candidate.accuracy;
    entry["log_loss"] = nb::cast(candidate.log_loss);
    entry["share"] = candidate.share;
    candidates.append(entry);
  }
  nb::dict selection;
  selection["summary"] = model.selection->summary;
  selection["validation_rows"] = model.selection->validation_rows;
  selection["candidates"] = candidates;
  return selection;
}

nb::object build_compression(const Model& model) {
  if (!model.compression) return nb::none();
  nb::dict compression;
  compression["accuracy_before"] = model.compression->accuracy_before;
  compression["accuracy_after"] = model.compression->accuracy_after;
  compression["kept_fraction"] = model.compression->kept_fraction;
  return compression;
}

/// How many columns the model reads, and their names if they have any.
std::pair<std::size_t, std::vector<std::string>> get_input_names(const Model& model) {
  const auto pipeline = get_pipeline(model);
  const Schema& schema = pipeline->schema;
  std::vector<std::string> names;
  for (const Field& column : schema.columns) {
    if (is_feature(column.kind)) names.push_back(column.name);
  }
  const std::size_t count = schema.columns.empty() ? schema.width : names.size();
  if (!schema.named) names.clear();
  return {count, names};
}

/// Each label's class, as `evaluate` finds it; -1 for an unknown label.
nb::object match_model_labels(const Model& model, const std::vector<std::string>& names) {
  const auto positive = get_pipeline(model)->options.positive;
  return to_numpy(positive ? binarize_labels(encode_labels(names), *positive).codes
                           : match_labels(model.classes, names));
}

/// Takes an estimator's parameters as they are now, unless they would change what it has learned.
void set_options(Model& model, Options options) {
  try {
    if (model.epochs() > 0) validate_change(model.options, options);
  } catch (const OptionError&) {
    return;
  }
  options.resample = model.options.resample;
  model.options = std::move(options);
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def("__init__",
           [](Options* self, std::string_view algorithm, const nb::dict& values) {
             Options options(parse_algorithm(algorithm));
             set_options_from(options, values);
             new (self) Options(std::move(options));
           })
      .def_prop_ro("algorithm", [](const Options& options) { return to_string(options.algorithm); })
      .def("items", nb::overload_cast<const Options&>(get_options));

  nb::class_<Classes>(module, "Classes")
      .def(nb::init<std::vector<std::string>, bool>())
      .def_ro("names", &Classes::names)
      .def_ro("numeric", &Classes::numeric)
      .def("__len__", &Classes::size)
      .def("numbers", [](const Classes& classes) {
        std::vector<std::int64_t> numbers;
        numbers.reserve(classes.size());
        for (const auto& name : classes.names) numbers.push_back(parse_integer(name).value());
        return to_numpy(numbers);
      });

  nb::class_<Model>(module, "Model", nb::dynamic_attr())
      .def(nb::init<>())
      .def(nb::init<const Model&>())
      .def_ro("options", &Model::options)
      .def_rw("classes", &Model::classes)
      .def_ro("features", &Model::features)
      .def_rw("feature_names", &Model::feature_names)
      .def_rw("annotations", &Model::annotations)
      .def_ro("rows_visited", &Model::rows_visited)
      .def_prop_ro("epochs", &Model::epochs)
      .def_prop_ro("updates", &Model::updates)
      .def_prop_ro("failed_to_converge", &Model::failed_to_converge)
      .def_prop_ro("progressive_accuracy", &Model::progressive_accuracy)
      .def_prop_ro("stop_reason", [](const Model& model) { return to_string(model.stop_reason()); })
      .def_prop_ro("is_averaged",
                   [](const Model& model) {
                     return serialize_state(model.states.at(0))->contains("average.sum");
                   })
      .def_prop_ro(
          "has_sparse_coef",
          [](const Model& model) { return std::holds_alternative<SparseWeights>(model.coef); })
      .def("export_sparse_coef", export_sparse_coef)
      .def_prop_ro("has_probabilities", has_probabilities)
      .def_ro("logit_scale", &Model::logit_scale)
      .def_prop_ro("has_pipeline", [](const Model& model) { return model.pipeline != nullptr; })
      .def_prop_ro("has_identity_pipeline",
                   [](const Model& model) { return get_pipeline(model)->is_identity(); })
      .def_prop_ro(
          "has_string_columns",
          [](const Model& model) { return get_pipeline(model)->schema.count_string_columns() > 0; })
      .def_prop_ro("is_multilabel", &Model::is_multilabel)
      .def_ro("threshold", &Model::threshold)
      .def("get_selection", build_selection)
      .def("get_compression", build_compression)
      .def("get_feature_options",
           [](const Model& model) { return get_options(get_pipeline(model)->options); })
      .def("get_columns", list_columns)
      .def("get_input_names", get_input_names)
      .def("get_feature_names", feature_names)
      .def("match_labels", match_model_labels)
      .def("set_options", set_options)
      .def("history", build_history)
      .def("take_weights", take_weights)
      .def("view_weights", view_weights)
      .def("put_weights", put_weights, nb::arg().none(), nb::arg())
      .def("save", save, nb::call_guard<GilRelease>())
      .def("__getstate__",
           [](const Model& model) {
             const std::string bytes = serialize(model);
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__setstate__", [](Model* self, const nb::bytes& bytes) {
        new (self) Model(deserialize({bytes.c_str(), bytes.size()}));
      });

  module.def("make_untrained_model", make_untrained_model);
  module.def("load", load, nb::call_guard<GilRelease>());
}

}  // namespace rosenblatt::python
