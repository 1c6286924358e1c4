// The features of a linear model besides its conjunctions, grouped by the column that each is from.
#pragma once

#include "features/pipeline.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

class Conjunctions;

struct LinearTerms {
  static constexpr std::size_t no_column = SIZE_MAX;

  /// Throws OptionError unless the model has one weight vector for each class, or one for two.
  explicit LinearTerms(const Model& model);

  /// The schema's columns or, for sparse inputs, the fixed ones.
  [[nodiscard]] std::size_t count_columns() const;
  [[nodiscard]] std::string get_column_name(std::size_t column) const;
  /// `no_column` for a term, a product, a conjunction or a category that has no name.
  [[nodiscard]] std::size_t get_column(std::size_t feature) const;
  /// The name of a feature that has no column.
  [[nodiscard]] std::string get_feature_name(std::size_t feature) const;

  std::shared_ptr<const Pipeline> pipeline;
  const Conjunctions* conjunctions;  ///< null if there are none
  std::size_t first_hashed;          ///< the feature of the first vocabulary entry
  /// The training mean of each feature that has a column, if the model records it.
  std::vector<std::pair<std::size_t, double>> means;

 private:
  void add_means(const Model& model);

  std::vector<FeatureOrigin> fixed_origins_;  ///< before the conjunctions; empty for sparse inputs
};

/// Finds one weight without a copy of its vector.
double get_weight(const Model& model, std::size_t vector, std::size_t feature);

}  // namespace rosenblatt
