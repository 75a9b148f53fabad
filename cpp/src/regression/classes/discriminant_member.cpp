#include "regression/classes/discriminant_member.hpp"

#include "regression/classes/class_search.hpp"

namespace localdr {

DiscriminantMember::DiscriminantMember(const Locality& locality, const std::vector<Index>& counts,
                                       double sharpness)
    : sharpness_(sharpness) {
  for (const Index count : counts) candidates.push_back({locality, count, 0});
}

DiscriminantMember::DiscriminantMember(const Record& record, const Context& context,
                                       const std::vector<Candidate>& saved)
    : sharpness_(record.number("sharpness")) {
  Index last = 0;
  for (const Candidate& candidate : saved) {
    require_intact(context.set.targets.are_classes() && sharpness_ > 0 && sharpness_ <= 1 &&
                       candidate.locality && std::exchange(last, candidate.count) < candidate.count,
                   "a discriminant is out of range");
  }
}

void DiscriminantMember::answer(Job& job, const Context& context, const MatrixView& queries,
                                bool /*slopes*/, const Listener& listen) const {
  LocalFit fit{candidates[0].locality.value_or(Locality()), {}};
  fit.request.counts.clear();
  for (const Candidate& candidate : candidates) fit.request.counts.push_back(candidate.count);
  const Table none(context.set.outputs(), 0);
  measure_classes(job, context.euclidean(), fit, queries, context.filter,
                  [&](Index row, const ClassDistances& found) {
                    RowArray scores = RowArray::Zero(context.set.outputs());
                    for (Index c = 0; c < size_of(candidates); ++c) {
                      scores(found.classes) = found.probabilities(c, sharpness_);
                      listen(row, c, {scores.data(), none});
                    }
                  });
}

}  // namespace localdr
