#pragma once

#include <memory>

#include "localdr/diagnostics.hpp"
#include "localdr/execution.hpp"
#include "localdr/types.hpp"

namespace localdr {

/// A fitted curve: a polyline, parametrised by arc length from 0 to `length()`.
///
/// Points are in the units of the data. Lengths and distances are too, unless the fit scaled or
/// whitened the data: then they are measured after that step. No result depends on the other rows
/// of a call. A curve never changes, so copies are cheap and any thread may use one.
class Curve {
 public:
  /// One a row. A closed curve ends on its first vertex.
  Matrix vertices() const;
  double length() const;
  bool closed() const;
  /// The degrees of freedom of each coordinate: 2 for a straight line.
  double df() const;
  Index n_features() const;

  /// The arc length at which the curve comes nearest to each row. Where a loop closes it is 0.
  /// `report` counts the rows that are far from the curve.
  Vector locate(const MatrixView& x, const Execution& execution = {},
                Report* report = nullptr) const;
  /// The nearest point of the curve to each row.
  Matrix project(const MatrixView& x, const Execution& execution = {}) const;
  /// The distance of each row from the curve.
  Vector distance(const MatrixView& x, const Execution& execution = {}) const;
  /// Whether that is so much greater than in the training rows that the arc length is a guess.
  BoolVector is_far(const MatrixView& x, const Execution& execution = {}) const;
  /// The points at these arc lengths. An open curve stops at its ends; a closed one wraps around.
  Matrix evaluate(const VectorView& arc_lengths) const;

  /// For the library's own use.
  struct Model;
  explicit Curve(Model model);
  const Model& model() const { return *model_; }

 private:
  std::shared_ptr<const Model> model_;
};

}  // namespace localdr
