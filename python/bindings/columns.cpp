#include <localdr/lazy_model.hpp>

#include "bindings.hpp"

namespace localdr::python {

void bind_columns(py::module_& module) {
  py::enum_<Block::Kind>(module, "BlockKind")
      .value("spectrum", Block::Kind::kSpectrum)
      .value("other", Block::Kind::kOther)
      .value("ignored", Block::Kind::kIgnored);
  py::class_<Block>(module, "Block")
      .def_readonly("kind", &Block::kind)
      .def_readonly("columns", &Block::columns);
  py::class_<PairedScans>(module, "PairedScans")
      .def(py::init<Matrix, Matrix, std::vector<std::string>, Vector, std::vector<std::string>>());
  module.def("match_columns", &match_columns);
}

}  // namespace localdr::python
