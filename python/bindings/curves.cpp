#include <localdr/principal_curve.hpp>
#include <localdr/principal_tree.hpp>
#include <localdr/reciprocal_curves.hpp>

#include "bindings.hpp"

namespace localdr::python {
namespace {

void bind_curve(py::module_& module) {
  py::class_<Curve>(module, "Curve")
      .def_property_readonly("vertices", &Curve::vertices)
      .def_property_readonly("length", &Curve::length)
      .def_property_readonly("closed", &Curve::closed)
      .def_property_readonly("df", &Curve::df)
      .def("locate", &Curve::locate, ReleaseGil())
      .def("project", &Curve::project, ReleaseGil())
      .def("distance", &Curve::distance, ReleaseGil())
      .def("is_far", &Curve::is_far, ReleaseGil())
      .def("evaluate", &Curve::evaluate, ReleaseGil());
}

void bind_principal_curve(py::module_& module) {
  py::enum_<CurveInit>(module, "CurveInit")
      .value("auto", CurveInit::kAuto)
      .value("pca", CurveInit::kPca)
      .value("polyline", CurveInit::kPolyline);

  using Options = PrincipalCurveOptions;
  py::class_<Options>(module, "PrincipalCurveOptions")
      .def(py::init<>())
      .def_readwrite("df", &Options::df)
      .def_readwrite("init", &Options::init)
      .def_readwrite("initial_curve", &Options::initial_curve)
      .def_readwrite("closed", &Options::closed)
      .def_readwrite("start", &Options::start)
      .def_readwrite("max_iter", &Options::max_iter)
      .def_readwrite("tol", &Options::tol);

  py::class_<PrincipalCurve> type(module, "PrincipalCurve");
  type.def_static("fit", &PrincipalCurve::fit, ReleaseGil())
      .def("score", &PrincipalCurve::score, ReleaseGil())
      .def("resample", &PrincipalCurve::resample, ReleaseGil())
      .def_property_readonly("strays", &PrincipalCurve::strays)
      .def_property_readonly("n_samples", &PrincipalCurve::n_samples)
      .def_property_readonly("data_forks", &PrincipalCurve::data_forks)
      .def_property_readonly("curve", &PrincipalCurve::curve)
      .def_property_readonly("options", &PrincipalCurve::options, py::return_value_policy::copy)
      .def_property_readonly("n_features", &PrincipalCurve::n_features)
      .def_property_readonly("n_iter", &PrincipalCurve::n_iter)
      .def_property_readonly("converged", &PrincipalCurve::converged);
  bind_bytes(type);
}

void bind_principal_tree(py::module_& module) {
  py::class_<PrincipalTreeOptions>(module, "PrincipalTreeOptions")
      .def(py::init<>())
      .def_readwrite("start", &PrincipalTreeOptions::start);

  py::class_<PrincipalTree> type(module, "PrincipalTree");
  type.def_static("fit", &PrincipalTree::fit, ReleaseGil())
      .def(
          "locate",
          [](const PrincipalTree& tree, const MatrixView& x, const Execution& execution) {
            TreeLocations found = tree.locate(x, execution);
            return std::tuple(std::move(found.branch), std::move(found.progress),
                              std::move(found.distance), std::move(found.is_far));
          },
          ReleaseGil())
      .def("project", &PrincipalTree::project, ReleaseGil())
      .def(
          "resample",
          [](const PrincipalTree& tree, const MatrixView& x, Index n_resamples, std::uint64_t seed,
             const VectorView& weights, const Execution& execution) {
            TreeResamples resamples = tree.resample(x, n_resamples, seed, weights, execution);
            std::map<Index, double> forks;
            for (const auto& [parent, share] : resamples.forks) forks[parent] = share;
            return std::pair(std::move(resamples.ranks), forks);
          },
          ReleaseGil())
      .def_property_readonly("n_branches", &PrincipalTree::n_branches)
      .def_property_readonly("parents", &PrincipalTree::parents)
      .def_property_readonly("lineages", &PrincipalTree::lineages)
      .def_property_readonly("vertices", &PrincipalTree::vertices)
      .def_property_readonly("strays", &PrincipalTree::strays)
      .def_property_readonly("n_samples", &PrincipalTree::n_samples)
      .def_property_readonly("options", &PrincipalTree::options, py::return_value_policy::copy)
      .def_property_readonly("n_features", &PrincipalTree::n_features);
  bind_bytes(type);
}

void bind_reciprocal_curves(py::module_& module) {
  using Options = ReciprocalCurvesOptions;
  py::class_<Options>(module, "ReciprocalCurvesOptions")
      .def(py::init<>())
      .def_readwrite("df", &Options::df)
      .def_readwrite("scale", &Options::scale)
      .def_readwrite("whiten", &Options::whiten)
      .def_readwrite("whiten_components", &Options::whiten_components)
      .def_readwrite("n_components", &Options::n_components)
      .def_readwrite("max_iter", &Options::max_iter)
      .def_readwrite("tol", &Options::tol);

  py::class_<ReciprocalCurves> type(module, "ReciprocalCurves");
  type.def_static("fit", &ReciprocalCurves::fit, ReleaseGil())
      .def("transform",
           py::overload_cast<const MatrixView&, const Execution&, Report*>(
               &ReciprocalCurves::transform, py::const_),
           ReleaseGil())
      .def("transform_both",
           py::overload_cast<const MatrixView&, const MatrixView&, const Execution&, Report*>(
               &ReciprocalCurves::transform, py::const_),
           ReleaseGil())
      .def("inner_relation", &ReciprocalCurves::inner_relation, ReleaseGil())
      .def("predict", &ReciprocalCurves::predict, ReleaseGil())
      .def_property_readonly("x_curve", &ReciprocalCurves::x_curve)
      .def_property_readonly("y_curve", &ReciprocalCurves::y_curve)
      .def_property_readonly("x_origin", &ReciprocalCurves::x_origin)
      .def_property_readonly("y_origin", &ReciprocalCurves::y_origin)
      .def_property_readonly("correlation", &ReciprocalCurves::correlation)
      .def_property_readonly("cv_correlation", &ReciprocalCurves::cv_correlation)
      .def_property_readonly("strays", &ReciprocalCurves::strays)
      .def_property_readonly("n_samples", &ReciprocalCurves::n_samples)
      .def_property_readonly("all_converged", &ReciprocalCurves::all_converged)
      .def_property_readonly("options", &ReciprocalCurves::options, py::return_value_policy::copy)
      .def_property_readonly("n_features", &ReciprocalCurves::n_features)
      .def_property_readonly("n_outputs", &ReciprocalCurves::n_outputs)
      .def_property_readonly("n_iter", &ReciprocalCurves::n_iter)
      .def_property_readonly("converged", &ReciprocalCurves::converged);
  bind_bytes(type);
}

}  // namespace

void bind_curves(py::module_& module) {
  bind_curve(module);
  bind_principal_curve(module);
  bind_principal_tree(module);
  bind_reciprocal_curves(module);
}

}  // namespace localdr::python
