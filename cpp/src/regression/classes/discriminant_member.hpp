#pragma once

#include "regression/stack/member.hpp"

namespace localdr {

/// A linear discriminant in the local PLS scores of each query's neighbours. Its scores for the
/// classes are their probabilities.
class DiscriminantMember : public Member {
 public:
  /// It has a candidate for each count, in rising order.
  DiscriminantMember(const Locality& locality, const std::vector<Index>& counts, double sharpness);
  DiscriminantMember(const Record& record, const Context& context,
                     const std::vector<Candidate>& saved);

  std::shared_ptr<Member> clone() const override {
    return std::make_shared<DiscriminantMember>(*this);
  }
  void answer(Job& job, const Context& context, const MatrixView& queries, bool slopes,
              const Listener& listen) const override;
  void prepare(View& view, const Samples& samples, const Targets& /*targets*/,
               bool /*shortcuts*/) const override {
    view.prepare_search(samples);
  }

 private:
  Record own_record() const override {
    return Record().set("kind", "discriminant").set("sharpness", sharpness_);
  }

  double sharpness_;
};

}  // namespace localdr
