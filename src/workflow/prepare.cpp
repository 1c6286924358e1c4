#include "workflow/prepare.hpp"

#include "data/classes.hpp"
#include "data/label_matching.hpp"
#include "data/unicode.hpp"
#include "engine/registry.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {

Recipe resolve_recipe(Recipe recipe, const Schema& schema) {
  validate(recipe.options);
  validate(recipe.features);
  if (recipe.features.poly > 1 && !schema.columns.empty() &&
      schema.count(ColumnKind::text) == schema.count_feature_columns()) {
    throw OptionError("poly needs numeric or categorical columns; for text, raise ngrams");
  }
  if (schema.is_multilabel && !recipe.features.positive) recipe.probabilities = true;
  if (!recipe.probabilities) {
    recipe.probabilities = get_capabilities(recipe.options.algorithm).has_calibration;
  }
  if (get_capabilities(recipe.options.algorithm).has_logit_scores) {
    recipe.probabilities = false;  // it has its own
  }
  if (!recipe.options.auto_scale) return recipe;
  // The learner's own scaling would undo the weighting of terms, and comes too late to keep a
  // column apart from its powers. So the numeric columns are standardised here.
  const bool has_text = schema.count(ColumnKind::text) > 0;
  const bool has_numbers = schema.count(ColumnKind::numeric) > 0;
  const bool has_products = recipe.features.poly > 1 || !recipe.features.cross.empty();
  if (has_numbers && (has_text || has_products) && recipe.features.scale == Scale::none) {
    recipe.features.scale = Scale::robust;
  }
  if (has_text) recipe.options.auto_scale = false;
  return recipe;
}

Labels get_training_labels(const Table& table, const FeatureOptions& options,
                           const Classes& known) {
  if (table.rows == 0 || table.labels.get_row_count() != table.rows) {
    throw DataError("there are no labelled rows");
  }
  if (options.positive) return binarize_labels(table.labels, *options.positive);
  return known.size() == 0 || known == table.labels.classes
             ? table.labels
             : canonicalize_labels(table.labels, known);
}

void check_classes(const Table& table, const Labels& labels, bool allows_new_classes) {
  const std::size_t classes = labels.classes.size();
  const auto column = std::ranges::find(table.schema.columns, ColumnKind::label, &Field::kind);
  const std::string label =
      column == table.schema.columns.end() ? "the label" : "the label " + quote(column->name);
  if (labels.is_multilabel()) return;
  if (classes == 1 && !allows_new_classes) {
    throw DataError(
        format_text("{} has only 1 class, {}, and training needs two or more; if it is the wrong "
                    "column, name the right one with `label`",
                    label, quote(labels.classes.names[0])));
  }
  if (!are_plausible_classes(labels.classes, table.rows, table.schema.label_is_inferred)) {
    throw DataError(format_text(
        "{} has {} distinct values in {} rows, so it is an identifier or a quantity, not a "
        "class; name the right column with `label`{}",
        label, classes, table.rows,
        table.schema.label_is_inferred ? ", or this one if its values are classes" : ""));
  }
}

Labels build_validated_labels(const Table& table, const FeatureOptions& options) {
  Labels y = get_training_labels(table, options);
  check_classes(table, y);
  if (options.positive && count_classes(y)[1] == 0) {
    throw DataError(format_text("no row has the positive label {}", quote(*options.positive)));
  }
  return y;
}

}  // namespace rosenblatt
