#pragma once

#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <localdr/execution.hpp>
#include <localdr/model_file.hpp>
#include <thread>

namespace localdr::python {

namespace py = pybind11;
using namespace py::literals;

/// Leaves this thread asleep until the process ends.
[[noreturn]] inline void sleep_forever() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

/// Makes a call to Python's C interface that may wait for the GIL.
///
/// Once the interpreter is exiting, Python before 3.14 ends a daemon thread inside such a call by
/// unwinding its stack, and unwinding through C++ aborts the process. So the first destructor that
/// the unwinding reaches puts the thread to sleep, which is what later versions do themselves.
template <class Call>
void call_python(Call call) {
  struct Guard {
    bool returned = false;
    ~Guard() {
      if (!returned) sleep_forever();
    }
  } guard;
  call();
  guard.returned = true;
}

/// Releases the GIL while it lives. Unlike py::gil_scoped_release, it is safe in a daemon thread.
class GilReleased {
 public:
  GilReleased() : state_(PyEval_SaveThread()) {}
  ~GilReleased() {
    call_python([this] { PyEval_RestoreThread(state_); });
  }
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;

 private:
  PyThreadState* state_;
};

using ReleaseGil = py::call_guard<GilReleased>;

void bind_curves(py::module_& module);
void bind_model_file(py::module_& module);
void bind_options(py::module_& module);
void bind_local_model(py::module_& module);
void bind_diagnostics(py::module_& module);
void bind_local_regressor(py::module_& module);
void bind_online_lwpls(py::module_& module);
void bind_auto_lwpls(py::module_& module);
void bind_classifiers(py::module_& module);
void bind_columns(py::module_& module);
void bind_validation(py::module_& module);

/// Adds `to_bytes`, a constructor from bytes and pickling, which all use the library's one format.
template <class Model>
void bind_bytes(py::class_<Model>& type) {
  type.def("to_bytes", [](const Model& model,
                          const Metadata& metadata) { return py::bytes(model.to_bytes(metadata)); })
      .def(py::init([](const py::bytes& bytes) { return Model::from_bytes(bytes); }))
      .def("__reduce__", [](const Model& model) {
        return py::make_tuple(py::type::of<Model>(), py::make_tuple(py::bytes(model.to_bytes())));
      });
}

}  // namespace localdr::python
