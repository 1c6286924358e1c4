#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace rosenblatt {

/// What held-out rows show about a model. For lists of labels, the log-odds of label k are
/// scale * (score + offsets[k]); for classes, the probabilities are softmax(scale * scores).
struct Assessment {
  double accuracy = 0;  ///< precision at 1, for lists of labels
  double log_loss = 0;
  double scale = 2;
  std::vector<double> offsets{};
};

/// The probability from which a label is given.
struct LabelThreshold {
  double probability = 0.5;
  bool keeps_top_label = false;
};

/// The scores of held-out rows, in memory that does not grow with the number of labels: a row
/// keeps its own labels, its highest scores, and a weighted sample of the others.
class HeldOutScores {
 public:
  HeldOutScores(std::size_t label_count, bool is_multilabel)
      : label_count_(label_count), is_multilabel_(is_multilabel) {}

  /// `scores` has one for each label, or one that is positive for the second of two classes.
  void add_row(std::span<const double> scores, std::span<const std::int32_t> labels, double weight);
  [[nodiscard]] std::size_t get_row_count() const { return rows_.size(); }

  /// Without `fits_offsets`, the offsets are zero.
  [[nodiscard]] Assessment assess(bool fits_offsets) const;
  /// Maximizes micro-F1.
  [[nodiscard]] LabelThreshold choose_threshold(const Assessment& assessment) const;

 private:
  struct Entry {
    float score;
    float count;  ///< the number of labels that it stands for
    std::int32_t label;
    bool is_true;
  };
  struct Row {
    std::vector<Entry> entries;  ///< the first has the highest score
    double weight;
  };

  void fit_softmax(Assessment& assessment) const;
  void fit_sigmoids(Assessment& assessment, bool fits_offsets) const;
  [[nodiscard]] double compute_mean_weight() const;

  std::size_t label_count_;
  bool is_multilabel_;
  std::vector<Row> rows_;
};

}  // namespace rosenblatt
