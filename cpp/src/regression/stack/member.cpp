#include "regression/stack/member.hpp"

#include "regression/member_kinds.hpp"

namespace localdr {
namespace {

Candidate read_candidate(const Record& record) {
  Candidate candidate{std::nullopt, record.integer("count", 1), record.number("weight")};
  if (record.has("kernel")) {
    candidate.locality = {record.optional_integer("n_neighbors", 1),
                          record.choice("kernel", Kernel::kUniform),
                          record.optional_number("bandwidth")};
    require_intact(candidate.locality->bandwidth.value_or(1) > 0, "a bandwidth is not positive");
  }
  require_intact(candidate.weight >= 0, "a member's weight is negative");
  return candidate;
}

}  // namespace

StackMember Member::entry_for(const Candidate& candidate) const {
  const auto [n_neighbors, kernel, bandwidth] =
      candidate.locality.value_or(Locality{{}, Kernel::kUniform, {}});
  return {0, metric, metric_components, n_neighbors, kernel, bandwidth, {}, {}};
}

std::vector<StackMember> Member::describe() const {
  std::vector<StackMember> entries;
  const Candidate* previous = nullptr;
  for (const Candidate& candidate : candidates) {
    if (candidate.weight == 0) continue;
    if (!previous || !(previous->locality == candidate.locality))
      entries.push_back(entry_for(candidate));
    constexpr Index kMostListedCounts = 1000;  // far more than a fit writes
    require_intact(candidate.count <= kMostListedCounts, "a count is out of range");
    previous = &candidate;
    Vector& weights = entries.back().weights;
    weights.conservativeResizeLike(Vector::Zero(std::max(weights.size(), candidate.count)));
    weights[candidate.count - 1] += candidate.weight;
  }
  return entries;
}

double Member::weight() const {
  double total = 0;
  for (const Candidate& candidate : candidates) total += candidate.weight;
  return total;
}

Index Member::heaviest() const {
  const auto lighter = [](const Candidate& a, const Candidate& b) { return a.weight < b.weight; };
  return std::max_element(candidates.begin(), candidates.end(), lighter) - candidates.begin();
}

std::shared_ptr<Member> Member::from(const Record& record, const Context& context) {
  std::vector<Candidate> candidates;
  for (const Record& candidate : record.records("candidates")) {
    candidates.push_back(read_candidate(candidate));
  }
  std::shared_ptr<Member> member;
  const std::string& kind = record.text("kind");
  for (const MemberKind& known : member_kinds()) {
    if (known.name == kind) member = known.load(record, context, candidates);
  }
  require_intact(member && !candidates.empty(), "a member is empty, or of no known kind");
  member->view = record.integer("view", 0);
  member->metric = record.choice("metric", StackMetric::kRelevance);
  member->metric_components = record.integer("metric_components", 0);
  member->candidates = std::move(candidates);
  return member;
}

Record Member::record() const {
  std::vector<Record> list;
  for (const auto& [locality, count, weight] : candidates) {
    Record& entry = list.emplace_back().set("count", count).set("weight", weight);
    if (!locality) continue;
    entry.set("n_neighbors", locality->n_neighbors).set("kernel", locality->kernel);
    entry.set("bandwidth", locality->bandwidth);
  }
  Record record = own_record();
  record.set("view", view).set("metric", metric).set("metric_components", metric_components);
  record.set("candidates", std::move(list));
  return record;
}

}  // namespace localdr
