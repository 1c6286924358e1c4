// Why a linear model gives a row its score, and what matters to it overall.
#pragma once

#include "rosenblatt/workflow.hpp"

namespace rosenblatt {

struct Contribution {
  std::string feature;  ///< a column, a word or a rule
  double value = 0;
  std::string cell{};  ///< the row's value in that column
};

/// score = bias + the contributions + rest
struct Explanation {
  std::int32_t label = 0;  ///< an index into `model.classes`
  double score = 0;        ///< of that label; with two classes, positive for the second
  double bias = 0;
  std::vector<Contribution> contributions;  ///< largest magnitude first
  double rest = 0;                          ///< the sum of those beyond `top`
};

struct ExplainOptions {
  std::size_t top = 0;  ///< the contributions to list; 0 for all
  bool rules = true;    ///< names the strongest interactions, instead of sharing them among columns
  Execution execution{};
};

/// Explains each row's predicted label or, for a multi-label model, its best label.
std::vector<Explanation> explain(const Model& model, const Table& table,
                                 const ExplainOptions& options = {});

/// `explain` for a series of tables, which analyses the model once. The model must outlive it.
class Explainer {
 public:
  explicit Explainer(const Model& model, const ExplainOptions& options = {});
  std::vector<Explanation> explain(const Table& table);

 private:
  class Implementation;
  std::shared_ptr<Implementation> implementation_;
};

/// An effect is the standard deviation, over the training rows, of what something adds to a score.
struct ColumnEffect {
  std::string column;
  double effect = 0;
};

struct RuleEffect {
  std::string rule;
  std::int32_t label = 0;  ///< the class whose score it changes
  double weight = 0;       ///< what its two conditions add together, beyond their separate effects
  double effect = 0;       ///< of the interaction of its two columns
};

/// Each in decreasing order of effect.
struct Effects {
  std::vector<ColumnEffect> columns;  ///< but for text, and categories of unrecorded frequency
  std::vector<RuleEffect> rules;
};

Effects rank_effects(const Model& model);

}  // namespace rosenblatt
