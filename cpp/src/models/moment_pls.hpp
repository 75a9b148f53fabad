#pragma once

#include "models/latent_model.hpp"
#include "models/pls_direction.hpp"

namespace localdr {

/// PLS from second moments (Dayal and MacGregor's kernel algorithm). The caller supplies products
/// with Cxx, so it may store that matrix or batch the products of many fits:
///
///     pls.start(cross, output_variance, least_variance);
///     while (pls.model().count() < k && pls.propose()) pls.accept(Cxx * pls.rotation());
///
/// Moments square the condition number, so a fit says when it can no longer be trusted.
class MomentPls {
 public:
  /// `cross` is Cyx, one row an output, and `output_variance` the trace of Cyy. A component whose
  /// variance along a unit vector is at most `least_variance` ends the fit as untrusted.
  void start(const Table& cross, double output_variance, double least_variance);

  /// Finds the next component's rotation. False once the fit has ended.
  bool propose();
  const double* rotation() const { return model_.rotations.data(model_.count() - 1); }
  /// Completes the proposed component from the padded product Cxx · rotation, or ends the fit.
  void accept(const double* product);

  bool trusted() const { return trusted_; }
  const LatentModel& model() const { return model_; }

 private:
  LatentModel model_;
  PlsDirection direction_;
  Table cross_;
  Table overlaps_;
  double covariance_ = 0;
  double output_variance_ = 0;
  double least_variance_ = 0;
  bool ended_ = false;
  bool trusted_ = true;
};

}  // namespace localdr
