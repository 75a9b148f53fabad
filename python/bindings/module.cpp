#include <localdr/build_config.hpp>

#include "bindings.hpp"

namespace localdr::python {
namespace {

// Holds the GIL while it lives, on a Python thread that may or may not have released it.
class GilHeld {
 public:
  GilHeld() {
    PyThreadState* const state = PyGILState_GetThisThreadState();
    if (!state) sleep_forever();  // The interpreter has gone.
    was_released_ = py::detail::get_thread_state_unchecked() != state;
    if (was_released_) call_python([state] { PyEval_RestoreThread(state); });
  }
  ~GilHeld() {
    if (was_released_) PyEval_SaveThread();
  }
  GilHeld(const GilHeld&) = delete;
  GilHeld& operator=(const GilHeld&) = delete;

 private:
  bool was_released_;
};

// The callback lets Python handle Ctrl-C. Without a `report` it runs no Python code, so a call that
// holds the GIL keeps it. `report` is borrowed: see keep_alive below.
Execution make_execution(int n_jobs, py::handle report, bool interruptible) {
  if (report.is_none() && !interruptible) return {n_jobs, nullptr};
  return {n_jobs, [report](Py_ssize_t done, Py_ssize_t total) {
            const GilHeld gil;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            if (report.is_none()) return true;
            PyObject* result = nullptr;
            call_python([&] { result = PyObject_CallFunction(report.ptr(), "nn", done, total); });
            if (!result) throw py::error_already_set();
            Py_DECREF(result);
            return true;
          }};
}

py::dict describe_build() {
  const BuildConfig config = build_config();
  return py::dict("version"_a = config.version, "compiler"_a = config.compiler,
                  "eigen"_a = config.eigen, "simd"_a = config.simd,
                  "simd_available"_a = config.simd_available, "threads"_a = config.threads,
                  "format_version"_a = config.format_version);
}

}  // namespace
}  // namespace localdr::python

PYBIND11_MODULE(_core, module) {
  using namespace localdr::python;
  py::class_<localdr::Execution>(module, "Execution")
      .def(py::init(&make_execution), "n_jobs"_a, "report"_a, "interruptible"_a = false,
           py::keep_alive<1, 3>());
  module.def("build_config", &describe_build);
  module.def("thread_count", &localdr::thread_count, "n_jobs"_a);
  bind_model_file(module);
  bind_curves(module);
  bind_options(module);
  bind_local_model(module);
  bind_diagnostics(module);
  bind_columns(module);
  bind_local_regressor(module);
  bind_online_lwpls(module);
  bind_auto_lwpls(module);
  bind_classifiers(module);
  bind_validation(module);
}
