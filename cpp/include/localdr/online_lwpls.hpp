#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "localdr/execution.hpp"
#include "localdr/model_file.hpp"
#include "localdr/types.hpp"

namespace localdr {

namespace online {
class Supervisor;
}

/// One sample. Any vector of doubles, or row or column of a matrix, is read without a copy.
/// An expression such as `a + b` is first evaluated by Eigen, on the heap.
using SampleView = Eigen::Ref<const Vector, 0, Eigen::InnerStride<>>;
/// Where a result is written. It must have the right size already.
using SampleOut = Eigen::Ref<Vector, 0, Eigen::InnerStride<>>;
using JacobianOut = Eigen::Map<Matrix, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

struct OnlineOptions {
  /// The most local models to keep, from 1 to 65,536. It bounds memory and time per sample. A full
  /// model gives up its least useful fields for new ones.
  Index max_fields = 2048;

  /// Turns forgetting on: a sample counts half after this many more, at least 1. Choose it longer
  /// than the time between visits to a region. Time at rest is not counted.
  std::optional<double> half_life;

  /// Empty to learn the scales from the stream, or the standard deviation that each input will
  /// have in use. It helps when the first motions are much smaller than later ones.
  Vector input_scale;

  /// Whether the constructor calls `reserve`. If not, memory is taken as fields are added.
  bool preallocate = true;

  /// Throws std::invalid_argument, naming the option.
  void validate() const;
};

struct OnlinePrediction {
  Matrix mean;
  Matrix std;
};

/// Learns a smooth map from a stream, one sample at a time, in bounded memory and time.
///
///     OnlineLWPLS model(3 * joints, joints);
///     model.feedforward(desired_motion, torque);
///     model.update(measured_motion, applied_torque);
///
/// The calls on one sample take no lock and allocate nothing. Any number of threads may make const
/// calls at once, but none while another thread changes the model.
/// Bad input throws std::invalid_argument and changes nothing.
class OnlineLWPLS : public Saveable<OnlineLWPLS> {
 public:
  /// Up to 256 inputs and 256 outputs.
  OnlineLWPLS(Index n_features, Index n_outputs, const OnlineOptions& options = {});
  OnlineLWPLS(const OnlineLWPLS& other);
  OnlineLWPLS(OnlineLWPLS&& other) noexcept;
  OnlineLWPLS& operator=(const OnlineLWPLS& other);
  OnlineLWPLS& operator=(OnlineLWPLS&& other) noexcept;
  ~OnlineLWPLS();

  /// Learns one sample. Returns what `predict` gave for it beforehand, in a vector that the next
  /// update overwrites. A sample of weight 2 counts as two in the fits, and one of weight 0 changes
  /// nothing. Keep ordinary samples near 1: the model grows as weight accumulates.
  const Vector& update(const SampleView& x, const SampleView& y, double weight = 1);
  /// `update` for each row in order, on one thread. All rows are checked first. Empty
  /// weights are all 1.
  void partial_fit(const MatrixView& x, const MatrixView& y, const Execution& execution = {});
  void partial_fit(const MatrixView& x, const MatrixView& y, const VectorView& weights,
                   const Execution& execution = {});

  /// The prediction as a controller should apply it. It fades in over the first 1,800 samples,
  /// stays near the range of the outputs seen, and in a continuous stream is corrected by the last
  /// few readings.
  void feedforward(const SampleView& x, SampleOut out) const;

  /// Before the first sample the mean is 0.
  void predict(const SampleView& x, SampleOut mean) const;
  /// `std` is the standard deviation of the error, noise included. It is infinite until the second
  /// sample.
  void predict(const SampleView& x, SampleOut mean, SampleOut std) const;
  /// The derivative of `predict`, into any matrix of n_outputs rows and n_features columns.
  template <class Derived>
  void jacobian(const SampleView& x, Eigen::MatrixBase<Derived>& out) const {
    Derived& matrix = out.derived();
    jacobian(x, JacobianOut(matrix.data(), matrix.rows(), matrix.cols(),
                            {matrix.rowStride(), matrix.colStride()}));
  }
  void jacobian(const SampleView& x, JacobianOut out) const;

  /// `predict` for each row.
  OnlinePrediction predict_rows(const MatrixView& x, const Execution& execution = {}) const;

  /// Sets aside the memory of all `max_fields` fields, so that no update allocates.
  void reserve();

  Index n_features() const;
  Index n_outputs() const;
  Index n_fields() const;
  /// The samples given with a weight above 0.
  Index n_samples_seen() const;
  /// Those of them that were taken for glitches, and not learned.
  Index n_skipped() const;
  /// How often the outputs have stopped following what was learned, as when an arm picks up a load.
  Index n_changes() const;
  const OnlineOptions& options() const;

  std::string to_bytes(const Metadata& metadata = {}) const;
  /// The model continues exactly as the saved one would. With `preallocate` it is reserved if that
  /// takes at most 64 MiB; call `reserve` on a larger one, since a small file may not claim more.
  static OnlineLWPLS from_bytes(std::string_view bytes, bool preallocate = true);

 private:
  std::unique_ptr<online::Supervisor> supervisor_;
};

}  // namespace localdr
