#pragma once

#include <memory>
#include <vector>

#include "localdr/local_model.hpp"
#include "models/latent_model.hpp"

namespace localdr {

/// Rows centered by their weighted means and multiplied by √w, with Σw = 1. Plain products of these
/// are the weighted ones: xᵀx is Cxx.
struct WeightedBlock {
  /// One row a sample.
  Table x;
  /// One row an output.
  Table y;
  /// One row each, over the inputs and then the outputs: the column's variance, and the length
  /// of the error that rounding may have put in it. Both are zero for a constant column.
  Table variances;
  Table rounding;
  /// One unit of y in units of x, for the method that treats both alike.
  double y_unit = 1;

  Index inputs() const { return x.cols(); }
  Index outputs() const { return y.rows(); }
  double input_variance() const { return variances.row().head(inputs()).sum(); }
  double output_variance() const { return variances.row().tail(outputs()).sum(); }

  /// z = [x, y], with each column multiplied by its factor.
  void join(const Table& factors, Table& z) const;
  /// Takes the constant outputs out of `y`, and lists those that are left.
  void keep_varying_outputs(std::vector<Index>& kept);
};

/// When to stop adding components. Running out of rank stops it too.
struct ComponentLimit {
  Index count = Eigen::NumTraits<Index>::highest();
  /// Of the input variance; 1 for no such limit.
  double share = 1;

  bool reached_by(const LatentModel& model) const;
};

/// One way to reduce a weighted block and regress. An object is one thread's workspace.
class LocalMethod {
 public:
  virtual ~LocalMethod() = default;

  /// Does the work that all counts up to the limit share. It may overwrite `block.x` and
  /// `block.y`, and the block must outlive the calls of `model`.
  virtual void prepare(WeightedBlock& block, ComponentLimit limit) = 0;

  /// A model whose leading min(count, model.count()) components are the fit with `count`.
  virtual const LatentModel& model(Index count) = 0;

  /// Whether `model` is the same for every count.
  virtual bool nested() const { return true; }

  /// For factor analysis, how the last `model` ended, in the block's units.
  virtual const FactorSummary* factors() const { return nullptr; }
};

/// All that differs between the methods, besides the fit itself. The defaults suit a quick method
/// that gives every count from one pass.
struct MethodTraits {
  std::unique_ptr<LocalMethod> (*make)(const ModelOptions&) = nullptr;
  /// Whether it is PLS, which can be had from stored products and has variable importances.
  bool follows_y = false;
  /// Whether it takes principal components, which can be had from stored products too.
  bool is_principal = false;
  /// Whether its scores have unit variance, rather than the units of the inputs.
  bool unitless_scores = false;
  /// How many copies of its block it holds.
  Index block_copies = 1;

  /// The counts that a search tries first. Spectra seldom need more.
  std::vector<Index> first_counts{1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                  11, 12, 13, 14, 15, 16, 17, 18, 19, 20};
  /// Each later round doubles the largest count, in this many steps, up to `most_components`.
  Index steps_per_round = 5;
  Index most_components = 160;
  /// The held-out local fits, and the folds of a global one, that a search can afford.
  Index most_tested = 400;
  Index most_folds = 10;
};

constexpr Method kLastMethod = Method::kFa;

const MethodTraits& traits_of(Method method);

std::unique_ptr<LocalMethod> make_pls();
std::unique_ptr<LocalMethod> make_pcr();
std::unique_ptr<LocalMethod> make_joint_pca();
std::unique_ptr<LocalMethod> make_factor_analysis(Index max_iter, double tol);

}  // namespace localdr
