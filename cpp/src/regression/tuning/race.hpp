#pragma once

#include <mutex>
#include <vector>

#include "regression/tuning/family.hpp"
#include "regression/tuning/trials.hpp"

namespace localdr {

/// One family's trial while it runs: the errors of its candidates in the folds so far.
class Race {
 public:
  /// The references must outlive it.
  Race(Job& job, const Samples& samples, const Proposal& proposal, const TestedRows& tested);

  /// Tries all candidates, with more components for as long as the error is still falling. `seen`
  /// has the places of the folds' rows among the tested.
  void start(const std::vector<Fold>& folds, const std::vector<Index>& seen);
  /// Tries those that are still running.
  void run(const std::vector<Fold>& folds);
  /// Of those that are running, at some of the tested rows.
  Trial result(const std::vector<Index>& seen) const;
  /// Stops the fits that get none of the `weights`. The global member runs for as long as
  /// any other does, since those fall back on it.
  void keep(const RowArray& weights);

 private:
  // A candidate, and its row in the tables.
  struct Runner {
    Entrant entrant;
    Index row;
    Index count;
  };

  void list_runners(const Family& family);
  void try_fold(const Fold& fold, const Family& family);
  RowArray mean_squares(const std::vector<Index>& seen) const;
  bool is_still_falling(const std::vector<Index>& seen) const;

  Job& job_;
  const Samples& samples_;
  Proposal proposal_;
  const TestedRows& tested_;
  Index components_ = 0;
  std::mutex listing_;
  std::vector<Runner> runners_;
  // The members that are still running, or nothing while all are.
  std::vector<bool> wanted_;
  // Without any fallback: one row a candidate, and one column a tested row.
  Table errors_;
  Table remoteness_;
};

}  // namespace localdr
