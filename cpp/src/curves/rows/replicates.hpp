#pragma once

#include <optional>
#include <vector>

#include "curves/rows/cloud.hpp"
#include "support/job.hpp"

namespace localdr::curves {

/// A curve is fitted to the means of at least this many samples. Fewer cannot show which of their
/// bends are noise.
constexpr Index kFewestSamples = 10;

/// Rows that are repeated measurements of one sample, such as its scans. They share their sample's
/// noise, so a curve that took them for separate evidence would follow that noise.
class Replicates {
 public:
  /// Finds groups of rows that lie far nearer to one another than to any other row.
  Replicates(const Cloud& cloud, Job& job);

  /// The number of groups, or 0 unless most rows have replicates. A few close pairs are chance, and
  /// do no harm.
  Index samples() const { return samples_; }
  /// One row for each sample: the mean of its rows, with their total weight.
  Cloud averaged(const Cloud& cloud) const;

 private:
  Index samples_ = 0;
  std::vector<Index> sample_of_row_;
};

/// The samples' means, if the rows are replicates of enough samples to fit a curve to.
std::optional<Cloud> sample_means(const Cloud& cloud, Job& job);

}  // namespace localdr::curves
