#pragma once

// The usual alternatives, written for speed. They use no Eigen, since rivals.cpp is compiled with
// other vector flags than the library.

#include <vector>

/// Recursive least squares on standardised inputs, or on random Fourier features of them.
class RecursiveLeastSquares {
 public:
  /// With no Fourier features it is linear. `mean` and `scale` standardise the inputs.
  RecursiveLeastSquares(std::vector<double> mean, std::vector<double> scale, int outputs,
                        int fourier_features);

  void predict(const double* x, double* out);
  /// Predicts into `out`, then learns.
  void update(const double* x, const double* y, double* out);

 private:
  void compute_features(const double* x);

  std::vector<double> mean_, scale_;
  int outputs_, fourier_, size_;
  std::vector<double> frequencies_, phases_, features_, weights_;
  /// The lower triangle of the inverse scatter, less its latest rank-one change `pending_`.
  std::vector<double> inverse_, pending_, gain_;
};
