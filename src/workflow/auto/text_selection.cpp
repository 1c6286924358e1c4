#include "workflow/auto/text_selection.hpp"

#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t max_sample_row_count = 20'000;
constexpr std::size_t max_sample_entry_count = 6'000'000;

FeatureOptions set_ngrams(FeatureOptions options, std::int64_t words, std::int64_t characters) {
  options.ngrams = words;
  options.char_ngrams = characters;
  return options;
}

/// In order of cost. Character n-grams give about seven times the entries of words, so large data
/// gets shorter ones or none.
std::vector<FeatureOptions> list_candidates(const TextDataset& data,
                                            const FeatureOptions& options) {
  std::vector candidates{set_ngrams(options, 2, 0)};
  if (data.corpus.is_mostly_ideographs()) return {candidates[0], set_ngrams(options, 2, 3)};
  const bool has_long_rows = data.corpus.tokens.codes.size() > 80 * data.y.get_row_count();
  if (has_long_rows) candidates.insert(candidates.begin(), set_ngrams(options, 1, 0));
  for (const std::int64_t length : {5, 3}) {
    const FeatureOptions candidate = set_ngrams(options, 2, length);
    const std::size_t entry_count = data.corpus.estimate_entry_count(candidate);
    const std::size_t label_count = data.y.classes.size();
    // They add little to long documents, so those get them only if there are few labels.
    const std::size_t limit = has_long_rows
                                  ? (label_count <= 2 * max_block_width ? 30'000'000 : 1'000'000)
                              : uses_shortlists(label_count, entry_count) ? 20'000'000
                                                                          : 150'000'000;
    if (entry_count <= limit) candidates.push_back(candidate);
    if (entry_count <= limit || has_long_rows) break;
  }
  return candidates;
}

std::string describe_candidate(const TextChoice& choice) {
  return format_text(
      "{}{}, C={:.2g}{}", describe_ngrams(choice.options),
      choice.other_scale > 1 ? format_text(", other columns x{}", choice.other_scale)
                             : std::string(),
      choice.trial.settings.cost,
      choice.trial.settings.evidence_weight > 0
          ? format_text(", naive Bayes weight {}", choice.trial.settings.evidence_weight)
          : std::string());
}

Candidate to_candidate(const TextChoice& choice) {
  return {describe_candidate(choice), choice.trial.assessment.accuracy,
          choice.trial.assessment.log_loss};
}

}  // namespace

std::string describe_ngrams(const FeatureOptions& options) {
  std::string words =
      options.ngrams > 1 ? format_text("word 1- to {}-grams", options.ngrams) : "words";
  if (options.char_ngrams == 0) return words;
  const std::string characters = options.char_ngrams > 2
                                     ? format_text("character 2- to {}-grams", options.char_ngrams)
                                     : format_text("character {}-grams", options.char_ngrams);
  return options.ngrams == 0 ? characters : words + " and " + characters;
}

TextChoice select_text_features(const TextDataset& data, const FeatureOptions& options,
                                bool selects_ngrams, const OneVsRestSettings& settings,
                                Executor& executor) {
  const auto candidates = selects_ngrams ? list_candidates(data, options) : std::vector{options};
  const std::size_t row_size =
      data.corpus.estimate_entry_count(candidates.back()) / data.y.get_row_count() + 1;
  const SelectionSample sample = draw_selection_sample(
      data.y, data.weights.row_weights, data.weights.label_weights,
      std::clamp(max_sample_entry_count / row_size, 2000UZ, max_sample_row_count), settings.seed);
  const auto make_problem = [&](const EncodedCorpus& encoded) {
    return OneVsRestProblem{encoded.x, sample.y, sample.row_weights, sample.label_weights};
  };

  std::optional<TextChoice> best;
  Selection selection;
  // The regularization is tuned on the first candidate, and the others take its settings.
  const auto try_candidate = [&](const FeatureOptions& features, double other_scale) {
    EncodedCorpus encoded =
        encode_corpus(data.corpus, sample.rows, features, data.others, other_scale, executor);
    Trial trial =
        run_trial(make_problem(encoded), best ? best->trial.settings : settings, executor);
    if (!best) trial = tune_regularization(make_problem(encoded), std::move(trial), executor);
    TextChoice choice{features, other_scale, std::move(trial), std::move(encoded)};
    selection.candidates.push_back(to_candidate(choice));
    // With too few rows to validate, the losses are all 0, and the last candidate wins.
    if (!best || choice.trial.assessment.log_loss <= best->trial.assessment.log_loss) {
      best = std::move(choice);
    }
  };
  try_candidate(candidates[0], 1);
  if (!data.others.values.empty()) try_candidate(candidates[0], 4);
  for (const FeatureOptions& features : std::span(candidates).subspan(1)) {
    try_candidate(features, best->other_scale);
  }
  tune_evidence_weight(make_problem(*best->encoded), best->trial, executor);

  selection.summary = describe_candidate(*best);
  if (!std::ranges::contains(selection.candidates, selection.summary, &Candidate::features)) {
    selection.candidates.push_back(to_candidate(*best));
  }
  selection.validation_rows = best->trial.scores.get_row_count();
  if (selection.validation_rows == 0) selection.candidates.clear();
  for (Candidate& candidate : selection.candidates) {
    candidate.share = candidate.features == selection.summary ? 1 : 0;
  }
  if (sample.y.classes.size() < data.y.classes.size()) {
    selection.summary += format_text(", validated on {} of the labels", sample.y.classes.size());
  }
  best->selection = std::move(selection);
  if (!sample.is_complete) best->encoded.reset();
  return std::move(*best);
}

}  // namespace rosenblatt
