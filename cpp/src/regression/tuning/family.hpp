#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "regression/stack/member.hpp"
#include "regression/tuning/proposal.hpp"
#include "regression/tuning/tested_rows.hpp"

namespace localdr {

/// A member by its place in a family, and one of its candidates.
struct Entrant {
  Index member;
  Index candidate;
  /// Entrants with equal numbers share one fit.
  Index fit;
};

/// The members of every kind that `AutoLWPLS` tries on one view. Their candidates have no weight
/// yet, and no fallback.
class Family {
 public:
  /// The progress that making the members and trying them will report.
  static Index work(Index folds, Index tested, Breadth breadth);

  /// A member that has components tries every count up to `components`. If `wanted` is not empty,
  /// only the members that it marks are made, and the others are null.
  Family(Job& job, const Context& context, const GlobalFit& global_pls, Index components,
         Breadth breadth, std::vector<bool> wanted = {});

  /// A kind calls this for each of its members, in the same order in every fold.
  void add(const std::function<std::shared_ptr<Member>()>& make);
  /// Every candidate of every member, all of which must have been made.
  std::vector<Entrant> entrants() const;

  /// The most scores of global PLS that a metric takes.
  static constexpr Index kMostDirections = 20;

  Job& job;
  const Context& context;
  /// On all the context's rows, with at least `components` and kMostDirections.
  const GlobalFit& global_pls;
  const Index components;
  const Breadth breadth;
  std::vector<std::shared_ptr<Member>> members;

 private:
  const std::vector<bool> wanted_;
};

/// Makes a proposal's family without each of the `folds` in turn. Threads call `visit` at once,
/// each with another fold. A view that is not focused must have been prepared for the trials.
void for_each_family(Job& job, const Samples& samples, const Proposal& proposal,
                     const TestedRows& tested, const std::vector<Fold>& folds, Index components,
                     const std::vector<bool>& wanted,
                     const std::function<void(const Fold&, const Family&)>& visit);

}  // namespace localdr
