#pragma once

#include "curves/rows/cloud.hpp"
#include "io/record.hpp"

namespace localdr::curves {

/// The coordinates in which a curve is fitted and distances are measured. They are centered and of
/// order 1, so that neither an offset nor the unit of the data costs digits or overflows a square.
class Frame {
 public:
  struct Options {
    /// Give every column variance 1.
    bool scale = false;
    /// If positive, keep up to this many principal components, each with variance 1.
    Index whiten = 0;
  };

  /// Fits the frame to the selected rows, and returns them in its coordinates.
  Cloud fit(const MatrixView& values, const Selection& selection, Options options);

  Index data_cols() const { return center_.size(); }
  Index cols() const { return axes_.rows() > 0 ? axes_.rows() : data_cols(); }
  /// A length of 1 in the frame, as reported to the user.
  double unit() const { return unit_; }

  /// Rows [begin, end) of `values` in this frame. Refuses a row whose square would overflow.
  Table enter(const MatrixView& values, Index begin, Index end, const char* name) const;
  /// The same for these rows, without any that it would refuse.
  Table enter_where_possible(const MatrixView& values, const std::vector<Index>& rows) const;
  /// Points of this frame in the units of the data.
  Matrix leave(const Table& points) const;

  Record record() const;
  static Frame from(const Record& record);

 private:
  void standardize(Cloud& cloud);
  Table mapped(const MatrixView& values) const;

  Vector center_;
  Vector scales_;
  Table axes_;  // no rows unless whitened
  Vector deviations_;
  double unit_ = 1;
};

/// The training rows of one block of columns, in a frame that is fitted to those that were kept.
struct FramedBlock {
  FramedBlock(const MatrixView& values, const Selection& rows,
              const std::vector<Index>& stray_rows = {}, Frame::Options options = {})
      : kept(frame.fit(values, rows, options)),
        strays(frame.enter_where_possible(values, stray_rows)) {}

  Frame frame;
  Cloud kept;
  /// They only show how far out a row may lie.
  Table strays;
};

/// The largest coordinate in a frame. Sums of squares stay finite below it.
constexpr double kLargestCoordinate = 1e140;

}  // namespace localdr::curves
