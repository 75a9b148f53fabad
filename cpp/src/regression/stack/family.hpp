#pragma once

#include "regression/stack/global_member.hpp"
#include "regression/stack/local_member.hpp"
#include "regression/stack/proposal.hpp"

namespace localdr {

/// The members that `AutoLWPLS` tries on one view, each with every count up to `components`.
class Family {
 public:
  /// Has the view build what they read.
  static void prepare(View& view, const Samples& samples, const Targets& targets, Breadth breadth);
  /// The progress that making the members and trying them will report.
  static Index work(Index folds, Index tested, Breadth breadth = Breadth::kFull);

  /// Their candidates have no weight yet, and the local ones no fallback.
  Family(Job& job, const Context& context, Index components, Breadth breadth);

  /// The global member, and then the local ones.
  std::vector<std::shared_ptr<Member>> members() const;

  std::shared_ptr<GlobalMember> global;
  std::vector<std::shared_ptr<LocalMember>> locals;
};

}  // namespace localdr
