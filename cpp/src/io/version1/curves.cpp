#include "io/version1/readers.hpp"

namespace localdr::version1 {
namespace {

Record read_curve(ByteReader& reader) {
  Record frame;
  frame.set("center", reader.vector());
  frame.set("scales", reader.vector());
  frame.set("unit", reader.number());
  const Vector deviations = reader.vector();
  if (deviations.size() > 0) frame.set("deviations", deviations).set("axes", reader.matrix());
  Record curve;
  curve.set("frame", frame);
  curve.set("vertices", reader.matrix());
  curve.set("df", reader.number());
  return curve;
}

Record read_curve_with_origin(ByteReader& reader) {
  Record curve = read_curve(reader);
  curve.set("origin", reader.number());
  return curve;
}

Record read_spline(ByteReader& reader) {
  Record spline;
  spline.set("bounds", reader.numbers(1, 4));
  spline.set("coefficients", reader.matrix());
  return spline;
}

// This version does not say which rows a fit left out, nor how many it had.
Record unknown_strays() { return Record().set("rows", std::vector<Index>()).set("n_samples", 0); }

}  // namespace

Record read_principal_curve(ByteReader& reader) {
  constexpr Index kPolylineInit = 2;
  Record model;
  model.set("df", reader.optional_number());
  model.set("closed", reader.flag());
  model.set("max_iter", reader.integer(1));
  model.set("tol", reader.number());
  model.set("curve", read_curve(reader));
  const Index init = reader.integer(0, kPolylineInit);
  model.set("init", init);
  if (init == kPolylineInit) model.set("initial_curve", reader.matrix());
  if (reader.flag()) model.set("start", reader.vector());
  model.set("n_iter", reader.integer(1));
  model.set("converged", reader.flag());
  return model.set("strays", unknown_strays());
}

Record read_reciprocal_curves(ByteReader& reader) {
  Record model;
  model.set("df", reader.optional_number());
  model.set("scale", reader.flag());
  model.set("whiten", reader.flag());
  model.set("whiten_components", reader.optional_integer(1));
  model.set("max_iter", reader.integer(1));
  model.set("tol", reader.number());
  Record pair;
  pair.set("x", read_curve_with_origin(reader));
  pair.set("y", read_curve_with_origin(reader));
  pair.set("inner", read_spline(reader));
  pair.set("correlation", reader.number());
  pair.set("n_iter", reader.integer(1));
  pair.set("converged", reader.flag());
  return model.set("pairs", std::vector{pair}).set("strays", unknown_strays());
}

}  // namespace localdr::version1
