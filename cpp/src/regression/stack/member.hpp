#pragma once

#include <memory>

#include "localdr/auto_lwpls.hpp"
#include "regression/stack/view.hpp"

namespace localdr {

/// One of a member's predictions, and its weight in the stack.
struct Candidate {
  /// Empty if all rows count alike.
  std::optional<Locality> locality;
  Index count = 1;
  double weight = 0;
};

/// What one candidate gives at one query. It lasts only for the call that receives it.
struct Answer {
  /// One for each output, in the original units.
  const double* prediction;
  /// If they were asked for: one row an output, in the view's scaled units.
  const Table& slopes;
  /// For a local fit: its query, its entry in the estimates there, and its share of the prediction.
  const Query* query = nullptr;
  Index entry = 0;
  double local_share = 0;
  /// From a member that `spots_strangers`: the query's `log_distance`.
  double log_distance = 0;
};

/// Receives a query's row, a candidate's number and the answer. Threads call it at once, each with
/// other rows.
using Listener = std::function<void(Index, Index, const Answer&)>;

class Lead;
struct FallbackRule;

/// A model in a stack. It holds no rows, so each call is given the context that it was made for.
/// Queries have been through the view's steps.
class Member {
 public:
  virtual ~Member() = default;
  virtual std::shared_ptr<Member> clone() const = 0;

  /// Gives every candidate's answer at every query, and reports one unit of progress a query.
  virtual void answer(Job& job, const Context& context, const MatrixView& queries, bool slopes,
                      const Listener& listen) const = 0;

  /// One candidate's bare model at one query, in the view's columns, and the rows that it rests on.
  /// It is empty for a member that has no components.
  virtual LocalModel local_model(Job& /*job*/, const Context& /*context*/,
                                 const MatrixView& /*query*/, Index /*candidate*/,
                                 Neighborhood& /*rows*/) const {
    return {};
  }
  /// Null unless it can describe the queries.
  virtual const Lead* as_lead() const { return nullptr; }
  /// Whether its distances tell the members of classes from strangers.
  virtual bool spots_strangers() const { return false; }
  /// Sets the model for queries beyond its neighbours. Trials apply it to the answers that have a
  /// `query`.
  virtual void fall_back_on(const FallbackRule& /*rule*/) {}
  virtual bool shares_fit_with_previous(Index candidate) const {
    return candidates[candidate].locality == candidates[candidate - 1].locality;
  }

  /// Has the view build what this member reads there. Shortcuts pay only if enough queries come.
  virtual void prepare(View& /*view*/, const Samples& /*samples*/, const Targets& /*targets*/,
                       bool /*shortcuts*/) const {}
  /// Takes up the rows that the context has gained.
  virtual void follow(const Context& /*context*/) {}

  /// What users see of it: an entry for each run of candidates that share a locality.
  virtual std::vector<StackMember> describe() const;

  double weight() const;
  /// The number of its heaviest candidate.
  Index heaviest() const;

  static std::shared_ptr<Member> from(const Record& record, const Context& context);
  Record record() const;

  /// The number of its view.
  Index view = 0;
  /// How users know its metric.
  StackMetric metric = StackMetric::kEuclidean;
  Index metric_components = 0;
  std::vector<Candidate> candidates;

 protected:
  /// Without its weights.
  StackMember entry_for(const Candidate& candidate) const;

 private:
  /// The kind's name under "kind", and its own fields.
  virtual Record own_record() const = 0;
};

/// A member whose fits have scores, and so a domain.
class Lead : public Member {
 public:
  const Lead* as_lead() const final { return this; }
  /// For bare fits of one's own in this member's metric.
  virtual FitSource source(const Context& context) const = 0;
  /// The fit that gives one candidate.
  virtual LocalFit fit(Index candidate) const = 0;
};

}  // namespace localdr
