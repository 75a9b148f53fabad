#pragma once

#include <map>

#include "regression/engine/linear_fit.hpp"
#include "regression/stack/member.hpp"

namespace localdr {

/// One linear model of all rows, for each of some counts.
class GlobalMember : public Member {
 public:
  /// A candidate for each count.
  explicit GlobalMember(std::map<Index, LinearFit> fits);
  /// It has one candidate.
  GlobalMember(LinearFit fit, Index count, double weight);
  GlobalMember(const Record& record, const Context& context, const std::vector<Candidate>& saved);

  std::shared_ptr<Member> clone() const override { return std::make_shared<GlobalMember>(*this); }
  void answer(Job& job, const Context& context, const MatrixView& queries, bool slopes,
              const Listener& listen) const override;

  LocalModel local_model(Job& job, const Context& context, const MatrixView& query, Index candidate,
                         Neighborhood& rows) const override;

  const LinearFit& fit(Index count) const { return fits_.at(count); }

 private:
  Record own_record() const override;

  std::map<Index, LinearFit> fits_;
};

}  // namespace localdr
