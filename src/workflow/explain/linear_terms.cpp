#include "workflow/explain/linear_terms.hpp"

#include "features/transforms/conjunctions.hpp"
#include "features/transforms/dense_inputs.hpp"
#include "features/transforms/one_hot_encoder.hpp"
#include "model/consistency.hpp"
#include "model/model_pipeline.hpp"
#include "model/trainer_state.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {

LinearTerms::LinearTerms(const Model& model)
    : pipeline(get_pipeline(model)),
      conjunctions(pipeline->find<Conjunctions>()),
      first_hashed(pipeline->features() - pipeline->vocabulary.keys.size()) {
  check_consistent(model);
  if (model.intercept.empty()) {
    throw OptionError(
        format_text("a {} model is not linear, so its score is not a sum of contributions",
                    to_string(model.options.algorithm)));
  }
  if (model.options.multiclass == Multiclass::ovo && model.classes.size() > 2) {
    throw OptionError(
        "a one-vs-one model counts votes, so its score is not a sum of contributions");
  }
  for (const auto& transform : pipeline->transforms) {
    if (!pipeline->has_sparse_inputs() && transform.get() != conjunctions) {
      transform->append_origins(fixed_origins_);
    }
  }
  if (!pipeline->has_sparse_inputs()) add_means(model);
}

void LinearTerms::add_means(const Model& model) {
  if (const auto shared = get_shared_state(model, false); shared->scaler) {
    for (std::size_t j = 0; j < model.features; ++j) {
      if (get_column(j) != no_column) means.emplace_back(j, shared->scaler->column(j).mean);
    }
    return;
  }
  std::vector<double> inputs = pipeline->options.scale == Scale::unit
                                   ? std::vector<double>()
                                   : pipeline->find<DenseInputs>()->fill;
  for (const auto& transform : pipeline->transforms) transform->transform_inputs(inputs);
  for (std::size_t j = 0; j < inputs.size(); ++j) means.emplace_back(j, inputs[j]);
  if (conjunctions == nullptr) return;
  for (const BinnedColumn& source : conjunctions->get_layout().sources) {
    for (std::size_t k = 0; k < source.keys.size(); ++k) {
      const auto entry = pipeline->vocabulary.entries.find(source.keys[k]);
      if (entry != pipeline->vocabulary.entries.end() &&
          get_column(first_hashed + entry->second.index) != no_column) {
        means.emplace_back(first_hashed + entry->second.index, source.frequencies[k + 1]);
      }
    }
  }
}

std::size_t LinearTerms::count_columns() const {
  return pipeline->has_sparse_inputs() ? pipeline->input_count : pipeline->schema.columns.size();
}

std::string LinearTerms::get_column_name(std::size_t column) const {
  return pipeline->has_sparse_inputs() ? pipeline->get_input_name(static_cast<std::int64_t>(column))
                                       : pipeline->schema.columns[column].name;
}

std::size_t LinearTerms::get_column(std::size_t feature) const {
  if (feature < pipeline->input_count) {
    return pipeline->has_sparse_inputs() ? feature : fixed_origins_[feature].columns[0];
  }
  if (feature < first_hashed || pipeline->vocabulary.is_term(feature - first_hashed)) {
    return no_column;
  }
  const auto* encoder = pipeline->find<OneHotEncoder>();
  const auto origin =
      encoder != nullptr ? encoder->find_origin(feature - first_hashed) : std::nullopt;
  return origin ? origin->columns[0] : no_column;
}

std::string LinearTerms::get_feature_name(std::size_t feature) const {
  return feature < first_hashed ? fixed_origins_.at(feature).name
                                : pipeline->vocabulary.get_name(feature - first_hashed);
}

double get_weight(const Model& model, std::size_t vector, std::size_t feature) {
  return std::visit(
      [&]<class Storage>(const Storage& coef) -> double {
        if constexpr (std::is_same_v<Storage, SparseWeights>) {
          return coef.get(vector, feature);
        } else {
          return coef[vector * model.features + feature];
        }
      },
      model.coef);
}

}  // namespace rosenblatt
