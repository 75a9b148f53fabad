#include <localdr/build_config.hpp>

#include "bindings.hpp"

namespace localdr::python {
namespace {

// The callback also lets Python handle Ctrl-C. `report` is borrowed: see keep_alive below.
Execution make_execution(int n_jobs, py::handle report) {
  return {n_jobs, [report](Index done, Index total) {
            const py::gil_scoped_acquire gil;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            if (!report.is_none()) report(done, total);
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
      .def(py::init(&make_execution), "n_jobs"_a, "report"_a, py::keep_alive<1, 3>());
  module.def("build_config", &describe_build);
  bind_model_file(module);
  bind_curves(module);
  bind_local_model(module);
  bind_diagnostics(module);
  bind_local_regressor(module);
  bind_online_lwpls(module);
  bind_local_classifier(module);
  bind_auto_lwpls(module);
}
