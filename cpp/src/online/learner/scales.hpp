#pragma once

#include "online/learner/moments.hpp"
#include "online/learner/tuning.hpp"

namespace localdr::online {

/// The spread of the inputs over the whole stream. Fields keep their moments and slopes in the
/// units of the data and use the scales only while they are solved, so scales may change at any
/// time.
class Scales {
 public:
  /// `given` is empty, or fixes the scale of each input.
  Scales(Index inputs, const Vector& given);

  /// It lets go of a history that the stream has left, so that the scales fit where it is now.
  /// Returns whether most of them have grown by `kLevelGrowth` since it last said so.
  bool add(const ConstRow& x, double weight);
  void clear();

  bool given() const { return given_; }
  double weight() const { return moments_.weight; }
  ConstRow mean() const { return moments_.mean_x.row(); }
  /// Both are 0 for an input that has not varied.
  ConstRow scale() const { return scale_.row(); }
  ConstRow inverse() const { return inverse_.row(); }

  /// The farthest that any input has been from its mean, in standard deviations.
  double longest_tail() const { return (extent_.row() * inverse()).maxCoeff(); }

  /// The largest difference in any input that has varied, in standard deviations.
  double distance(const ConstRow& x, const ConstRow& from) const;
  /// The mean squared distance of the stream from its mean, in a symmetric `metric`. If the scales
  /// were given, it is the value for uncorrelated inputs of those scales.
  double total_variance(const Table& metric) const;
  /// Whether x moves an input that has never varied.
  bool moves_a_constant(const ConstRow& x) const;

  void archive(Archive& archive);

 private:
  void derive();

  bool given_;
  Moments moments_;
  /// Each input's scale when growth was last reported, and its largest distance from its mean.
  Table reference_;
  Table extent_;
  /// The weight of the latest samples that were all far from the mean.
  double away_ = 0;

  Table scale_;
  Table inverse_;
};

}  // namespace localdr::online
