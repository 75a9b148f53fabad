#include "rivals.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

namespace {

// As in bench/online.py.
constexpr double kRidge = 1e-3;

// Rows go in groups that share their loads of the features and the gain.
constexpr int kGroup = 4;
int group_end(int row) { return row / kGroup * kGroup + kGroup; }

// Applies the previous sample's change and multiplies by the features in one pass over the
// triangle, which is the least memory traffic that the method allows.
void update_and_multiply(double* __restrict triangle, const double* __restrict pending,
                         const double* __restrict features, double* __restrict gain, int size) {
  for (int i = 0; i < size; i += kGroup) {
    const int length = group_end(i);
    double* __restrict r0 = triangle;
    double* __restrict r1 = r0 + length;
    double* __restrict r2 = r1 + length;
    double* __restrict r3 = r2 + length;
    double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
    const auto column = [&](int j) {
      const double a0 = r0[j] -= pending[i] * pending[j];
      const double a1 = r1[j] -= pending[i + 1] * pending[j];
      const double a2 = r2[j] -= pending[i + 2] * pending[j];
      const double a3 = r3[j] -= pending[i + 3] * pending[j];
      s0 += a0 * features[j];
      s1 += a1 * features[j];
      s2 += a2 * features[j];
      s3 += a3 * features[j];
      return a0 * features[i] + a1 * features[i + 1] + a2 * features[i + 2] + a3 * features[i + 3];
    };
#pragma GCC ivdep
    for (int j = 0; j < i; ++j) gain[j] += column(j);
    for (int j = i; j < length; ++j) column(j);
    gain[i] = s0;
    gain[i + 1] = s1;
    gain[i + 2] = s2;
    gain[i + 3] = s3;
    triangle += kGroup * length;
  }
}

}  // namespace

RecursiveLeastSquares::RecursiveLeastSquares(std::vector<double> mean, std::vector<double> scale,
                                             int outputs, int fourier_features)
    : mean_(std::move(mean)),
      scale_(std::move(scale)),
      outputs_(outputs),
      fourier_(fourier_features),
      size_(group_end(fourier_ > 0 ? fourier_ : static_cast<int>(mean_.size()))),
      frequencies_(mean_.size() * fourier_),
      phases_(fourier_),
      features_(size_),
      weights_(outputs * size_),
      pending_(size_),
      gain_(size_) {
  std::mt19937 bits(0);
  std::normal_distribution<double> frequency(0, 1 / std::sqrt(mean_.size()));
  std::uniform_real_distribution<double> phase(0, 2 * std::acos(-1.0));
  for (double& value : frequencies_) value = frequency(bits);
  for (double& value : phases_) value = phase(bits);
  for (int i = 0; i < size_; ++i) {
    for (int j = 0; j < group_end(i); ++j) inverse_.push_back(i == j ? 1 / kRidge : 0);
  }
  features_.back() = 1;
}

void RecursiveLeastSquares::compute_features(const double* x) {
  double* __restrict features = features_.data();
  std::copy(phases_.begin(), phases_.end(), features);
  for (std::size_t j = 0; j < mean_.size(); ++j) {
    const double value = (x[j] - mean_[j]) / scale_[j];
    if (fourier_ == 0) features[j] = value;
    for (int k = 0; k < fourier_; ++k) features[k] += value * frequencies_[j * fourier_ + k];
  }
  const double amplitude = std::sqrt(2.0 / std::max(1, fourier_));
  for (int k = 0; k < fourier_; ++k) features[k] = amplitude * std::cos(features[k]);
}

void RecursiveLeastSquares::predict(const double* x, double* out) {
  compute_features(x);
  for (int i = 0; i < outputs_; ++i) {
    double sum = 0;
    for (int k = 0; k < size_; ++k) sum += weights_[i * size_ + k] * features_[k];
    out[i] = sum;
  }
}

void RecursiveLeastSquares::update(const double* x, const double* y, double* out) {
  predict(x, out);
  update_and_multiply(inverse_.data(), pending_.data(), features_.data(), gain_.data(), size_);
  double denominator = 1;
  for (int k = 0; k < size_; ++k) denominator += features_[k] * gain_[k];
  for (int i = 0; i < outputs_; ++i) {
    const double step = (y[i] - out[i]) / denominator;
    for (int k = 0; k < size_; ++k) weights_[i * size_ + k] += step * gain_[k];
  }
  const double root = 1 / std::sqrt(denominator);
  for (int k = 0; k < size_; ++k) pending_[k] = root * gain_[k];
}
