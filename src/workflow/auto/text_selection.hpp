#pragma once

#include "features/text_corpus.hpp"
#include "training/one_vs_rest/label_weights.hpp"
#include "training/one_vs_rest/validated_fit.hpp"

namespace rosenblatt {

/// A training table with text, ready to be encoded.
struct TextDataset {
  const TextCorpus& corpus;
  const OwnedMatrix& others;  ///< the features of the other columns, as sparse rows
  const Labels& y;
  const LabelWeights& weights;
};

struct TextChoice {
  FeatureOptions options;
  double other_scale = 1;  ///< a whole number, so that rounded weights stay on their grid
  Trial trial;
  std::optional<EncodedCorpus> encoded{};  ///< set if the trial used every row and every class
  Selection selection{};
};

/// Compares n-grams and regularization by their log loss on held-out rows of a sample.
TextChoice select_text_features(const TextDataset& data, const FeatureOptions& options,
                                bool selects_ngrams, const OneVsRestSettings& settings,
                                Executor& executor);

/// Such as "word 1- to 2-grams and character 2- to 5-grams".
std::string describe_ngrams(const FeatureOptions& options);

}  // namespace rosenblatt
