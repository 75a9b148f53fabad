#pragma once

#include "models/kernel_ridge.hpp"
#include "regression/engine/fallback.hpp"
#include "regression/stack/member.hpp"

namespace localdr {

/// Kernel ridge regression about the mean of each query's neighbours, in a linear metric. It
/// follows curvature that is too sharp for a local plane. Distances are in units of the farthest
/// neighbour's.
class KernelMember : public Member {
 public:
  struct Setting {
    KernelShape shape;
    double ridge;
  };

  /// It has a candidate for each setting, whose count is that setting's place from 1.
  KernelMember(const Context& context, Embedding embedding, Index n_neighbors,
               std::vector<Setting> settings);
  KernelMember(const Record& record, const Context& context, const std::vector<Candidate>& saved);

  std::shared_ptr<Member> clone() const override { return std::make_shared<KernelMember>(*this); }
  void answer(Job& job, const Context& context, const MatrixView& queries, bool slopes,
              const Listener& listen) const override;
  void follow(const Context& context) override;
  void fall_back_on(const FallbackRule& rule) override { fallback_ = rule; }
  bool shares_fit_with_previous(Index /*candidate*/) const override { return false; }
  std::vector<StackMember> describe() const override;

 private:
  class Worker;
  Record own_record() const override;

  NeighborIndex index_;
  // The stored rows in the metric.
  Table points_;
  std::vector<Setting> settings_;
  std::optional<FallbackRule> fallback_;
};

}  // namespace localdr
