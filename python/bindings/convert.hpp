// Between NumPy's arrays and the core's views. Nothing is copied.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <span>
#include <vector>

#include "gil.hpp"
#include "rosenblatt/execution.hpp"
#include "rosenblatt/matrix.hpp"
#include "rosenblatt/options.hpp"

namespace rosenblatt::python {

namespace nb = nanobind;

using AnyArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
template <class T>
using ArrayOf = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T, class Array>
std::span<const T> as_span(const Array& array) {
  if (array.dtype() != nb::dtype<T>()) throw nb::type_error("an array has the wrong element type");
  return {static_cast<const T*>(array.data()), array.size()};
}

/// Calls use(span) with the array's floats or doubles.
auto visit_floats(const AnyArray& array, auto use) {
  return array.dtype() == nb::dtype<float>() ? use(as_span<float>(array))
                                             : use(as_span<double>(array));
}

/// A Matrix, and the arrays that keep it alive.
struct Rows {
  Matrix matrix;
  std::vector<AnyArray> arrays;
};

/// Takes a 2-D array, or the tuple (data, indices, indptr, columns) of a CSR matrix.
inline Rows view_rows(nb::handle x) {
  if (!nb::isinstance<nb::tuple>(x)) {
    const auto dense = nb::cast<AnyArray>(x);
    if (dense.ndim() != 2) throw nb::value_error("X must have two dimensions");
    return {visit_floats(dense,
                         [&]<class T>(std::span<const T> values) -> Matrix {
                           return DenseView<T>{values.data(), dense.shape(0), dense.shape(1)};
                         }),
            {dense}};
  }
  const std::vector parts{nb::cast<AnyArray>(x[0]), nb::cast<AnyArray>(x[1]),
                          nb::cast<AnyArray>(x[2])};
  return {visit_floats(parts[0],
                       [&]<class T>(std::span<const T> values) {
                         const auto view = [&]<class Index>(Index) -> Matrix {
                           return CsrView<T, Index>{values, as_span<Index>(parts[1]),
                                                    as_span<Index>(parts[2]),
                                                    nb::cast<std::size_t>(x[3])};
                         };
                         return parts[1].dtype() == nb::dtype<std::int32_t>()
                                    ? view(std::int32_t{})
                                    : view(std::int64_t{});
                       }),
          parts};
}

/// Hands the values over to a NumPy array, which reads their bits as `Item`s.
template <class T, class Item = T>
nb::object to_numpy(std::vector<T> values, std::initializer_list<std::size_t> shape) {
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const nb::capsule owner(owned.get(),
                          [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return nb::cast(nb::ndarray<nb::numpy, Item>(owned.release()->data(), shape, owner));
}

template <class T>
nb::object to_numpy(std::vector<T> values) {
  const std::size_t size = values.size();
  return to_numpy(std::move(values), {size});
}

/// Sets each option. A value of any other type is passed as text, so that the core reports it.
void set_options_from(auto& options, const nb::dict& values) {
  for (const auto [name, value] : values) {
    OptionValue converted;
    if (!nb::try_cast(value, converted, false)) converted = nb::repr(value).c_str();
    set_option(options, nb::cast<std::string_view>(name), converted);
  }
}

/// Lets Ctrl-C through while the GIL is released.
inline Execution make_interruptible(std::size_t threads) {
  return {threads, [] {
            const GilAcquire gil;
            if (PyErr_CheckSignals() != 0) throw nb::python_error();
          }};
}

auto run_without_gil(auto work) {
  const GilRelease released;
  return work();
}

void bind_model(nb::module_& module);
void bind_raw_rows(nb::module_& module);
void bind_tables(nb::module_& module);
void bind_training(nb::module_& module);
void bind_prediction(nb::module_& module);
void bind_diagnostics(nb::module_& module);
void bind_mixing(nb::module_& module);
void bind_plots(nb::module_& module);

}  // namespace rosenblatt::python
