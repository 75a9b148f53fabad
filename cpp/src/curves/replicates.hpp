#pragma once

#include <vector>

#include "curves/cloud.hpp"

namespace localdr::curves {

/// Rows that are repeated measurements of one sample, such as its scans. They share their sample's
/// noise, so a curve that took them for separate evidence would follow that noise.
class Replicates {
 public:
  /// Finds small groups of rows that lie far nearer to one another than to any other row.
  explicit Replicates(const Cloud& cloud);

  /// False unless most rows have replicates. A few close pairs are chance, and do no harm.
  bool found() const { return samples_ > 0; }
  /// One row for each sample: the mean of its rows, with their total weight.
  Cloud averaged(const Cloud& cloud) const;

 private:
  Index samples_ = 0;
  std::vector<Index> sample_of_row_;
};

}  // namespace localdr::curves
