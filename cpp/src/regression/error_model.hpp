#pragma once

#include <utility>
#include <vector>

#include "neighbors/searcher.hpp"
#include "regression/stack_weights.hpp"

namespace localdr {

/// The rows that cross-validation tested, searchable by Euclidean distance.
struct TestedRows {
  TestedRows(const TrainingSet& set, std::vector<Index> rows, std::vector<Index> runs);
  static TestedRows read(Reader& reader, const TrainingSet& set);
  void write(Writer& writer) const;

  Index size() const { return static_cast<Index>(rows.size()); }

  std::vector<Index> rows;
  /// As `Folds::runs`.
  std::vector<Index> runs;
  NeighborIndex index;
};

/// Normalised conformal prediction for one output. Five signs say how large an error to expect at a
/// query. The held-out errors, each divided by its own expectation, give the multiple to allow.
class ErrorModel {
 public:
  /// One thread's workspace.
  struct Scratch {
    explicit Scratch(const TestedRows& tested) : searcher(tested.index) {}

    Searcher searcher;
    Neighborhood nearby;
    OrderStatistics order;
  };

  ErrorModel(const TrainingSet& set, const TestedRows& tested, CrossFit cross_fit);
  static ErrorModel read(Reader& reader, const TrainingSet& set, const TestedRows& tested);
  void write(Writer& writer) const;

  /// At the tested rows, in working units.
  const Vector& errors() const { return cross_fit_.errors; }

  double rmse() const { return std::sqrt(shares_.dot(errors().cwiseAbs2())); }

  /// Half of an interval's width is `multiple` times `expected_error`, in working units.
  double multiple(double coverage) const;
  double expected_error(const TrainingSet& set, const double* x, double prediction, double spread,
                        Scratch& scratch) const;

 private:
  using Signs = Eigen::Array<double, 1, 5, Eigen::RowMajor | Eigen::DontAlign>;

  /// Does without the tested rows from `begin` to before `end`.
  Signs signs(const TrainingSet& set, const double* x, double level, double spread, Index begin,
              Index end, Scratch& scratch) const;
  /// Each sign's own guess at the squared error, relative to the usual one.
  Signs variances(const Signs& signs) const;
  double combine(const Signs& signs) const;
  void learn_weights(const std::vector<Signs>& held_out);

  CrossFit cross_fit_;
  // The held-out predictions, in working units.
  Vector levels_;
  Signs usual_ = Signs::Zero();
  Signs weights_ = Signs::Constant(1.0 / Signs::SizeAtCompileTime);
  // The tested rows' own weights, summing to 1.
  Vector shares_;
  // Each error over its expectation, in rising order, with the share of it and the smaller ones.
  std::vector<std::pair<double, double>> ratios_;
};

}  // namespace localdr
