#pragma once

#include "online/moments.hpp"
#include "online/tuning.hpp"

namespace localdr::online {

/// The spread of the whole stream. Fields keep their moments and slopes in the units of the data
/// and use the scales only while they are solved, so scales may change at any time.
class Scales {
 public:
  /// `given` is empty, or fixes the scale of each input.
  Scales(Index inputs, Index outputs, const Vector& given);

  void add(const ConstRow& x, const ConstRow& y, double weight);
  void clear();

  /// Call it with each sample, before `add`. Returns the share of its weight that the sample
  /// deserves: less than 1 for a glitch.
  double watch(const ConstRow& x, const ConstRow& y);
  /// Lets go of a history that no longer describes the stream, such as a long wait before the
  /// first motion.
  void restart_if_left();

  bool given() const { return given_; }
  double weight() const { return moments_.weight; }
  ConstRow input_mean() const { return moments_.mean_x.row(); }
  ConstRow output_mean() const { return moments_.mean_y.row(); }
  /// Both are 0 for an input that has not varied.
  ConstRow input() const { return input_.row(); }
  ConstRow inverse_input() const { return inverse_input_.row(); }
  ConstRow output_variance() const { return output_variance_.row(); }
  /// 0 for an output that has not varied.
  ConstRow inverse_output() const { return inverse_output_.row(); }

  /// The largest difference in any column that has varied, in standard deviations.
  double input_distance(const ConstRow& x, const ConstRow& from) const;
  /// The same from the mean of the outputs.
  double output_distance(const ConstRow& y) const;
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
  Table output_variance_;
  Index far_run_ = 0;

  Table input_;
  Table inverse_input_;
  Table inverse_output_;
};

}  // namespace localdr::online
