#include "rosenblatt/mixing.hpp"

#include "convert.hpp"

namespace rosenblatt::python {
namespace {

// Between tasks a StateDict is a dict of arrays, which Dask can size, send and spill without a
// copy.
using Arrays = std::map<std::string, ArrayOf<double>>;

StateDict to_state(const Arrays& arrays) {
  StateDict state;
  for (const auto& [name, array] : arrays) {
    state[name].assign(array.data(), array.data() + array.size());
  }
  return state;
}

nb::dict to_arrays(StateDict&& state) {
  nb::dict arrays;
  for (auto& [name, values] : state) arrays[name.c_str()] = to_numpy(std::move(values));
  return arrays;
}

}  // namespace

// Dask provides the parallelism, so each step uses one thread.
void bind_mixing(nb::module_& module) {
  module.def("compute_column_statistics", [](nb::handle x) {
    const Rows rows = view_rows(x);
    return to_arrays(run_without_gil([&] { return compute_column_statistics(rows.matrix, {1}); }));
  });
  module.def("merge_column_statistics", [](const Arrays& a, const Arrays& b) {
    return to_arrays(merge_column_statistics(to_state(a), to_state(b)));
  });
  module.def("start_mixing", [](const Arrays& column_statistics, const Classes& classes,
                                const ArrayOf<double>& class_rows, const Options& options) {
    return start_mixing(to_state(column_statistics), classes, as_span<double>(class_rows), options);
  });
  module.def("choose_rounds", choose_rounds);
  module.def("train_partition",
             [](const Model& model, nb::handle x, const Labels& y, std::size_t partition) {
               const Rows rows = view_rows(x);
               return to_arrays(run_without_gil(
                   [&] { return train_partition(model, rows.matrix, y, partition, {1}); }));
             });
  module.def("merge_partition_updates", [](const Arrays& a, const Arrays& b) {
    return to_arrays(merge_partition_updates(to_state(a), to_state(b)));
  });
  module.def("finish_mixing", [](const Model& model, nb::handle x, const Labels& y) {
    const Rows rows = view_rows(x);
    return run_without_gil([&] { return finish_mixing(model, rows.matrix, y); });
  });
  module.def("finish_round", [](const Model& model, const Arrays& mixed) {
    return finish_round(model, to_state(mixed));
  });
}

}  // namespace rosenblatt::python
