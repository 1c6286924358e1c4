#include "rosenblatt/decision.hpp"

#include "analysis/decision_rule.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/probability.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {

std::string join_labels(const Classes& classes, std::span<const std::int32_t> codes,
                        std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (i > 0) text += separator.empty() ? "," : separator;
    text += classes.names.at(codes[i]);
  }
  return text;
}

DecisionRule::DecisionRule(const Model& model, std::optional<double> threshold)
    : model_(model),
      threshold_(threshold ? threshold : model.threshold),
      keeps_top_label_(model.keeps_top_label && !threshold) {
  if (model.is_multilabel() && !threshold_) threshold_ = 0.5;
  if (!threshold_) return;
  if (!(*threshold_ >= 0 && *threshold_ <= 1)) {
    throw OptionError(format_text("`threshold` must be a probability from 0 to 1, not {}",
                                  format_number(*threshold_)));
  }
  if (!model.is_multilabel() && !has_probabilities(model)) {
    throw OptionError("`threshold` needs a model that was trained with `probabilities=true`");
  }
}

Labels DecisionRule::make_empty_labels() const {
  Labels labels{model_.classes, {}};
  if (!gives_one_label()) labels.offsets = {0};
  return labels;
}

void DecisionRule::decide_row(std::span<const double> scores, std::span<const double> probabilities,
                              std::vector<std::int32_t>& codes) const {
  const std::int32_t best = model_.classes.size() == 1 ? 0 : best_class(scores);
  if (model_.is_multilabel()) {
    for (std::int32_t k = 0; k < std::ssize(scores); ++k) {
      if (probabilities[k] >= *threshold_ || (k == best && keeps_top_label_)) codes.push_back(k);
    }
  } else if (threshold_ && is_binary(model_)) {
    codes.push_back(probabilities[1] >= *threshold_ ? 1 : 0);
  } else if (!threshold_ || probabilities[best] >= *threshold_) {
    codes.push_back(best);
  }
}

void DecisionRule::decide_rows(const Scores& scores, Labels& labels) const {
  const Scores all = threshold_ ? probabilities(model_, scores) : Scores{};
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    decide_row(scores.row(i), threshold_ ? all.row(i) : std::span<const double>(), labels.codes);
    if (!gives_one_label()) labels.offsets.push_back(std::ssize(labels.codes));
  }
}

Labels decide_labels(const Model& model, const Scores& scores, std::optional<double> threshold) {
  const DecisionRule rule(model, threshold);
  Labels labels = rule.make_empty_labels();
  rule.decide_rows(scores, labels);
  return labels;
}

}  // namespace rosenblatt
