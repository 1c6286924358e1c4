#include "convert.hpp"
#include "rosenblatt/error.hpp"

NB_MODULE(_core, module) {
  namespace nb = nanobind;
  using namespace rosenblatt;

  nb::set_leak_warnings(false);  // a daemon thread may hold objects at exit
  module.attr("version") = ROSENBLATT_VERSION;
  module.def("default_threads", get_default_thread_count);
  module.def("instruction_set", get_instruction_set,
             "The vector instructions in use, such as AVX2.");

  // Like scikit-learn's, a bad parameter is both a ValueError and a TypeError.
  const nb::exception<OptionError> option_error(
      module, "OptionError",
      nb::make_tuple(nb::handle(PyExc_ValueError), nb::handle(PyExc_TypeError)));
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const DataError& error) {
      PyErr_Format(PyExc_ValueError, "%s", error.what());
    } catch (const FileError& error) {
      const nb::object message = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
      PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code, message).ptr());
    }
  });

  python::bind_model(module);
  python::bind_raw_rows(module);
  python::bind_tables(module);
  python::bind_training(module);
  python::bind_prediction(module);
  python::bind_diagnostics(module);
  python::bind_plots(module);
  python::bind_mixing(module);
}
