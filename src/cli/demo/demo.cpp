#include <ranges>

#include "cli/arguments.hpp"
#include "cli/demo/lesson.hpp"
#include "io/replace_file.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

constexpr std::array<std::pair<std::string_view, LessonFunction*>, 15> lessons{
    {{"iris", run_iris},
     {"blobs", run_blobs},
     {"unscaled", run_unscaled},
     {"scaled", run_scaled},
     {"three-classes", run_three_classes},
     {"gates", run_gates},
     {"rate", run_rate},
     {"spread", run_spread},
     {"curve", run_curve},
     {"svm", run_svm},
     {"scaling", run_scaling},
     {"imbalance", run_imbalance},
     {"alpha", run_alpha},
     {"by-hand", run_by_hand},
     {"top", run_top}}};

void save_figures(const Lesson& lesson, std::string_view name,
                  const std::filesystem::path& output_directory) {
  for (const auto& [suffix, figure] : lesson.figures) {
    std::filesystem::create_directories(output_directory);
    const auto path = output_directory / format_text("{}{}.svg", name, suffix);
    replace_file(path, to_svg(figure));
    note("Drew " + path.string());
  }
}

}  // namespace

std::vector<std::string> get_demo_names() {
  auto names = std::ranges::to<std::vector<std::string>>(std::views::keys(lessons));
  names.emplace_back("all");
  return names;
}

int demo(const Arguments& arguments) {
  const bool runs_all = arguments.name == "all";
  Json results;
  for (const auto& [name, run_lesson] : lessons) {
    if (!runs_all && name != arguments.name) continue;
    Lesson lesson = run_lesson();
    results[std::string(name)] = lesson.json;
    if (runs_all) lesson.text = format_text("== {} ==\n{}\n", name, lesson.text);
    if (!arguments.json) print(lesson.text);
    if (!arguments.output.empty()) save_figures(lesson, name, arguments.output);
  }
  if (arguments.json) print_json(runs_all ? results : results.front());
  return 0;
}

}  // namespace rosenblatt::cli
