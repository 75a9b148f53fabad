#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "localdr/execution.hpp"
#include "localdr/model_file.hpp"
#include "localdr/types.hpp"

namespace localdr {

struct PrincipalTreeOptions {
  /// One or several rows at the root, or a `Vector`. The root may lie within a branch, which makes
  /// that two. If empty, the root is an end of the longest path: the lower one in the column in
  /// which those two differ most.
  std::optional<Matrix> start;
};

/// Where some rows meet a tree, with one value a row.
struct TreeLocations {
  IndexVector branch;
  /// The distance from the root, along the tree.
  Vector progress;
  /// The distance from the tree.
  Vector distance;
  /// Whether that is so much greater than in the training rows that the location is a guess.
  BoolVector is_far;
};

/// What trees of bootstrap samples have in common with the fitted one.
struct TreeResamples {
  struct Fork {
    /// The branch that ends in this fork, or −1 if the fork is the root.
    Index parent;
    /// The share of the resamples that have it too.
    double share;
  };

  /// One row for each resample: the ranks of all rows' progress, from 0 to 1.
  Matrix ranks;
  std::vector<Fork> forks;
};

/// Principal curves joined at forks. A branch runs between the root, forks and ends, and must earn
/// its place on held-out rows. Data without a fork gets its principal curve.
///
/// A tree never changes, so copies are cheap and any thread may use one. No result depends on the
/// other rows of a call.
class PrincipalTree : public Saveable<PrincipalTree> {
 public:
  /// An empty `sample_weight` is equal weights. Throws std::invalid_argument on bad input.
  static PrincipalTree fit(const MatrixView& x, const PrincipalTreeOptions& options = {},
                           const VectorView& sample_weight = Vector(),
                           const Execution& execution = {});

  TreeLocations locate(const MatrixView& x, const Execution& execution = {}) const;
  /// The nearest point of the tree to each row.
  Matrix project(const MatrixView& x, const Execution& execution = {}) const;

  /// Shows how certain the order and the forks are, by fitting the tree again to each of
  /// `n_resamples` bootstrap samples of x.
  TreeResamples resample(const MatrixView& x, Index n_resamples, std::uint64_t seed = 0,
                         const VectorView& sample_weight = Vector(),
                         const Execution& execution = {}) const;

  /// Branches are numbered from the root outwards, and of siblings the longer first.
  Index n_branches() const;
  /// The branch before each, or −1 for one that begins at the root.
  std::vector<Index> parents() const;
  /// For each end, the branches from the root to it.
  std::vector<std::vector<Index>> lineages() const;
  /// Each branch as a polyline that runs away from the root, with one vertex a row.
  std::vector<Matrix> vertices() const;

  /// The training rows that were left out as isolated, in rising order.
  const std::vector<Index>& strays() const;
  Index n_samples() const;
  const PrincipalTreeOptions& options() const;
  Index n_features() const;

  std::string to_bytes(const Metadata& metadata = {}) const;
  static PrincipalTree from_bytes(std::string_view bytes);

 private:
  struct Model;
  explicit PrincipalTree(Model model);

  std::shared_ptr<const Model> model_;
};

}  // namespace localdr
