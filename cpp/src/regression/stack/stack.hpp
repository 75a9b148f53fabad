#pragma once

#include "regression/stack/member.hpp"
#include "regression/stack/trust.hpp"

namespace localdr {

/// A stack's results for some queries, with one row a query.
struct Outcome {
  Matrix prediction;
  /// The standard deviation of the candidates' predictions, in scaled units.
  Matrix spread;
  /// If they were asked for: the slopes of one output after another, in the original units.
  Matrix coef;
  /// If a tracker has corrected `prediction`, what it was before.
  Matrix uncorrected;
  /// Whether a query went further than the stack is trusted, so that its prediction was held back.
  BoolVector held_back;
  /// A column for each member that `spots_strangers`.
  Matrix log_distances;
};

/// The weighted average of some members, for the outputs that they fit together. A plain
/// estimator's has one local candidate, and may have a global one.
class Stack {
 public:
  /// The weights sum to 1. Members of one view follow each other. Unless they are votes for
  /// classes, some member of the first view can lead, though it may have no weight.
  Stack(Targets targets, std::vector<std::shared_ptr<Member>> members);
  Stack(const Record& record, const Samples& samples, const std::vector<View>& views);
  Record record() const;

  /// From now on it holds back the predictions that its rows do not bear out.
  void limit_trust(const Samples& samples, const std::vector<View>& views);
  bool limits_trust() const { return trust_.has_value(); }

  void prepare(const Samples& samples, std::vector<View>& views, bool shortcuts) const;
  /// Takes up the rows that the samples and the views have gained.
  void follow(const Samples& samples, const std::vector<View>& views);
  void take_back(const Samples& samples, Index row) { targets_.take_up(samples, row); }

  /// It reports one unit of progress for each query and member. `on_lead`, if set, is given the
  /// lead's answers, and needs `slopes`.
  Outcome evaluate(Job& job, const Samples& samples, const std::vector<View>& views,
                   const MatrixView& queries, bool slopes,
                   const std::function<void(Index, const Answer&)>& on_lead = {},
                   const RowFilter& filter = {}) const;

  /// How many of its members `spots_strangers`.
  Index spotters() const;
  const Targets& targets() const { return targets_; }
  const std::vector<std::shared_ptr<Member>>& members() const { return members_; }

  /// The lead describes the queries. It is the heaviest local fit on the first member's view, at
  /// its heaviest count.
  bool has_lead() const { return lead_weight_ >= 0; }
  const Lead& lead() const { return *members_[lead_member_]->as_lead(); }
  LocalFit lead_fit() const { return lead().fit(lead_candidate_); }
  Index lead_candidate() const { return lead_candidate_; }
  double lead_weight() const { return lead_weight_; }

 private:
  void find_lead();
  Outcome average(Job& job, const Samples& samples, const std::vector<View>& views,
                  const MatrixView& queries, bool slopes,
                  const std::function<void(Index, const Answer&)>& on_lead,
                  const RowFilter& filter) const;
  /// Moves each prediction towards the mean of the lead's neighbours, and keeps its share of the
  /// rest.
  void hold_back(Job& job, const Context& context, const MatrixView& seen, const Matrix& shares,
                 Outcome& outcome) const;

  Targets targets_;
  // Copies of a stack share a member until one of them grows.
  std::vector<std::shared_ptr<Member>> members_;
  // In the lead's view.
  std::optional<Trust> trust_;
  Index lead_member_ = 0;
  Index lead_candidate_ = 0;
  double lead_weight_ = -1;
};

}  // namespace localdr
