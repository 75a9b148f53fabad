#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "regression/stack/member.hpp"
#include "regression/tuning/proposal.hpp"

namespace localdr {

/// The members of every kind that `AutoLWPLS` tries on one view. Their candidates have no weight
/// yet, and no fallback.
class Family {
 public:
  /// The progress that making the members and trying them will report.
  static Index work(Index folds, Index tested, Breadth breadth);

  /// A member that has components tries every count up to `components`. If `wanted` is not empty,
  /// only the members that it marks are made, and the others are null.
  Family(Job& job, const Context& context, Index components, Breadth breadth,
         std::vector<bool> wanted = {});

  /// A kind calls this for each of its members, in the same order in every fold.
  void add(const std::function<std::shared_ptr<Member>()>& make);
  /// PLS on all the context's rows, with at least `components` and kMostDirections.
  DirectSolver& global_pls() { return global_pls_; }
  static constexpr Index kMostDirections = 20;

  Job& job;
  const Context& context;
  const Index components;
  const Breadth breadth;
  std::vector<std::shared_ptr<Member>> members;

 private:
  const std::vector<bool> wanted_;
  DirectSolver global_pls_;
};

}  // namespace localdr
