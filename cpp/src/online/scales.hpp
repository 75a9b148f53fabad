#pragma once

#include "online/moments.hpp"
#include "online/tuning.hpp"

namespace localdr::online {

/// The spread of the inputs over the whole stream. Fields keep their moments and slopes in the
/// units of the data and use the scales only while they are solved, so scales may change at any
/// time.
class Scales {
 public:
  /// `given` is empty, or fixes the scale of each input.
  Scales(Index inputs, const Vector& given);

  /// Call it with each sample, before `add`. Returns the share of its weight that the sample
  /// deserves: less than 1 for a glitch.
  double credence(const ConstRow& x);
  /// It lets go of a history that the stream has left, such as a long wait before the first motion.
  void add(const ConstRow& x, double weight);
  void clear();

  /// Whether most inputs now range far wider than they did for most of the samples since
  /// `start_averaging`. All that was learned from those then covers next to nothing.
  bool have_outgrown_their_past() const;
  void start_averaging() { averaged_weight_ = 0; }

  bool given() const { return given_; }
  double weight() const { return moments_.weight; }
  ConstRow mean() const { return moments_.mean_x.row(); }
  /// Both are 0 for an input that has not varied.
  ConstRow scale() const { return scale_.row(); }
  ConstRow inverse() const { return inverse_.row(); }

  /// The largest difference in any input that has varied, in standard deviations.
  double distance(const ConstRow& x, const ConstRow& from) const;
  /// The mean squared distance of the stream from its mean, in a symmetric `metric`. If the scales
  /// were given, it is the value for uncorrelated inputs of those scales.
  double total_variance(const Table& metric) const;
  /// Whether x moves an input that has never varied.
  bool moves_a_constant(const ConstRow& x) const;

  Record record() const;
  void restore(const Record& record);

 private:
  void derive();

  bool given_;
  Moments moments_;
  Index far_run_ = 0;  // successive samples beyond kFarDeviations
  Table average_scale_;
  double averaged_weight_ = 0;

  Table scale_;
  Table inverse_;
};

}  // namespace localdr::online
