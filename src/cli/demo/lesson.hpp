// The worked examples of docs/tutorial.md.
#pragma once

#include "cli/terminal.hpp"
#include "rosenblatt/rosenblatt.hpp"

namespace rosenblatt::cli {

/// Figures with their file name suffixes.
using Figures = std::vector<std::pair<std::string, Figure>>;

struct Lesson {
  std::string text;
  Json json;
  Figures figures{};
};

using LessonFunction = Lesson();
LessonFunction run_iris, run_blobs, run_unscaled, run_scaled, run_three_classes;
LessonFunction run_gates, run_rate, run_spread, run_curve, run_svm, run_scaling, run_imbalance,
    run_alpha, run_by_hand, run_top;

inline Figure with_title(Figure figure, std::string title) {
  figure.title = std::move(title);
  return figure;
}

}  // namespace rosenblatt::cli
