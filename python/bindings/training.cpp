#include <ranges>

#include "convert.hpp"
#include "data/checks.hpp"
#include "data/classes.hpp"
#include "engine/registry.hpp"
#include "rosenblatt/probability.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt::python {
namespace {

using Doubles = std::optional<ArrayOf<double>>;

std::span<const double> as_optional_span(const Doubles& array) {
  return array ? as_span<double>(*array) : std::span<const double>();
}

Model train(std::string_view call, const Model& start, const Options& options, nb::handle x,
            const Labels& y, const Doubles& sample_weights, const Doubles& coef,
            const Doubles& intercept, const nb::object& fill_random_bits,
            const nb::object& on_epoch, std::size_t threads) {
  const Rows rows = view_rows(x);
  TrainArguments arguments{as_optional_span(sample_weights), as_optional_span(coef),
                           as_optional_span(intercept), options};
  arguments.execution = make_interruptible(threads);
  if (!fill_random_bits.is_none()) {
    arguments.fill_random_bits = [&](std::span<std::uint32_t> bits) {
      const GilAcquire gil;
      const auto drawn = nb::cast<AnyArray>(fill_random_bits(bits.size()));
      if (drawn.size() != bits.size()) throw nb::value_error("random_state drew the wrong count");
      std::ranges::copy(as_span<std::uint32_t>(drawn), bits.begin());
    };
  }
  if (!on_epoch.is_none()) {
    arguments.on_epoch = [&](const EpochReport& report) {
      const WeightSummary weights = report.weights();
      const GilAcquire gil;
      on_epoch(report.number, report.rows, weights.norm, weights.nonzeros, weights.bias,
               report.epoch.loss, report.epoch.objective, report.epoch.validation_score,
               report.stop_reason ? to_string(*report.stop_reason) : "");
    };
  }
  return run_without_gil([&] {
    const bool calibrates =
        get_capabilities(options.algorithm).has_calibration && options.calibrate;
    if (call == "fit") {
      return calibrates ? fit_calibrated(rows.matrix, y, options, arguments)
                        : fit(rows.matrix, y, options, arguments);
    }
    return (call == "resume" ? resume : partial_fit)(start, rows.matrix, y, arguments);
  });
}

/// Lists of labels: row i has those from offsets[i] to offsets[i + 1], less any repetitions.
Labels group_labels(const Labels& flat, const ArrayOf<std::int64_t>& offsets) {
  Labels grouped{flat.classes, {}, {0}};
  std::vector<std::int32_t> row;
  for (const auto [begin, end] : as_span<std::int64_t>(offsets) | std::views::pairwise) {
    if (begin < 0 || end < begin || end > std::ssize(flat.codes)) {
      throw nb::value_error("the offsets of y do not fit its labels");
    }
    row.assign(flat.codes.begin() + begin, flat.codes.begin() + end);
    std::ranges::sort(row);
    std::ranges::unique_copy(row, std::back_inserter(grouped.codes));
    grouped.offsets.push_back(std::ssize(grouped.codes));
  }
  return grouped;
}

}  // namespace

void bind_training(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Labels>(module, "Labels")
      .def("__init__",
           [](Labels* self, const Classes& classes, const ArrayOf<std::int32_t>& codes) {
             new (self) Labels{classes, {codes.data(), codes.data() + codes.size()}};
           })
      .def("group", group_labels)
      .def_ro("classes", &Labels::classes)
      .def("codes", [](const Labels& labels) { return to_numpy(labels.codes); });

  module.def("encode_integers", [](const ArrayOf<std::int64_t>& labels) {
    return encode_labels(as_span<std::int64_t>(labels));
  });
  module.def("recode", recode);
  module.def("make_known_labels", [](const Model& model, std::size_t classes,
                                     std::vector<std::int32_t> codes) {
    return classes == model.classes.size() ? std::optional(Labels{model.classes, std::move(codes)})
                                           : std::nullopt;
  });
  module.def("check_structure", [](nb::handle x) {
    const Execution execution;
    Executor executor(execution);
    check_structure(view_rows(x).matrix, executor);
  });
  module.def("train", train, "call"_a, "start"_a, "options"_a, "x"_a, "y"_a,
             "sample_weights"_a.none(), "coef"_a.none(), "intercept"_a.none(),
             "fill_random_bits"_a.none(), "on_epoch"_a.none(), "threads"_a);
}

}  // namespace rosenblatt::python
