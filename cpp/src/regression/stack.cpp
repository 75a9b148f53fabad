#include "regression/stack.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace localdr {
namespace {

// Far more than a fit writes, and few enough that a damaged file cannot ask for much.
constexpr Index kMostSavedMembers = 32;
constexpr Index kMostSavedComponents = 1000;

double total_weight(const Member& member) {
  return std::accumulate(member.weights.begin(), member.weights.end(), 0.0);
}

Member read_member(Reader& reader) {
  Member member;
  member.metric.first = reader.choice(StackMetric::kSlopes);
  const bool learned = member.metric.first != StackMetric::kEuclidean;
  member.metric.second =
      learned ? reader.integer(1, MetricMaps::kMostDirections) : reader.integer(0, 0);
  member.locality = {reader.integer(1, Eigen::NumTraits<Index>::highest() / 2),
                     reader.choice(Kernel::kUniform), reader.optional_number()};
  Reader::check(member.locality.bandwidth.value_or(1) > 0, "a bandwidth is not positive");
  for (Index left = reader.integer(1, kMostSavedComponents), count = 0; left > 0; --left) {
    count = reader.integer(count + 1, kMostSavedComponents);
    member.request.counts.push_back(count);
    member.weights.push_back(reader.number());
    Reader::check(member.weights.back() > 0, "a member's weight is not positive");
  }
  return member;
}

}  // namespace

class Stack::Worker {
 public:
  Worker(const Stack& stack, const std::vector<Member>& members, DiagnosisBuilder* builder)
      : stack_(stack),
        members_(members),
        builder_(builder),
        worker_(stack.library_, members),
        fallback_(stack.fallback()) {}

  void predict(const MatrixView& queries, Index first_row, const Consumer& consume) {
    const TrainingSet& set = stack_.set();
    first_row_ = first_row;
    averages_.assign(queries.rows(), {});
    worker_.solve(queries, [this](Index m, Index i, const Query& query) { add(m, i, query); });
    for (Index i = 0; i < queries.rows(); ++i) {
      const double weight = stack_.weights_.global_weight;
      double value = 0;
      stack_.global_.predict(set, queries.row(i).data(), &value, workspace_);
      averages_[i].add(set, value, weight);
      if (builder_) {
        axpy(weight, stack_.global_.slopes().data(), builder_->slopes(first_row + i), set.inputs());
      }
      consume(first_row + i, averages_[i].mean(set), averages_[i].spread());
    }
  }

 private:
  // A weighted mean and spread, summed relative to the first value so that equal values stay exact.
  class Average {
   public:
    void add(const TrainingSet& set, double value, double weight) {
      if (!first_) first_ = value;
      const double offset = set.y_difference(value, *first_);
      sum_ += weight * offset;
      squares_ += weight * offset * offset;
    }
    double mean(const TrainingSet& set) const {
      return finite(first_.value_or(0) + sum_ * set.y_scaling.units()[0]);
    }
    double spread() const { return std::sqrt(std::max(squares_ - sum_ * sum_, 0.0)); }

   private:
    std::optional<double> first_;
    double sum_ = 0;
    double squares_ = 0;
  };

  void add(Index m, Index i, const Query& query) {
    const std::vector<double>& weights = members_[m].weights;
    fallback_.start(query);
    for (Index c = 0; c < static_cast<Index>(weights.size()); ++c) {
      double value = 0;
      fallback_.predict(c, &value);
      averages_[i].add(stack_.set(), value, weights[c]);
      if (builder_) fallback_.add_slopes(c, weights[c], builder_->slopes(first_row_ + i));
    }
  }

  const Stack& stack_;
  const std::vector<Member>& members_;
  DiagnosisBuilder* builder_;
  MemberWorker worker_;
  Fallback fallback_;
  Index first_row_ = 0;
  std::vector<Average> averages_;
  Table workspace_;
};

Stack::Stack(TrainingSet set, StackWeights weights, LinearFit global, MetricMaps maps,
             std::shared_ptr<const SharedInputs> shared)
    : weights_(std::move(weights)),
      global_(std::move(global)),
      maps_(std::move(maps)),
      library_(std::move(set), maps_, weights_.members, std::move(shared)) {}

Stack Stack::fit(TrainingSet set, StackWeights weights,
                 std::shared_ptr<const SharedInputs>& shared) {
  GlobalPls global(set, weights.global_count);
  if (!shared) shared = std::make_shared<SharedInputs>(set, true);
  MetricMaps maps{std::move(global.score_map), slope_map(shared->library(set))};
  return {std::move(set), std::move(weights), std::move(global.fits.back()), std::move(maps),
          shared};
}

void Stack::predict(Job& job, const MatrixView& queries,
                    const std::function<Consumer()>& make_consumer,
                    DiagnosisBuilder* builder) const {
  std::vector<Member> members = weights_.members;
  Locality widest{1, {}, {}};
  Index components = 1;
  for (Member& member : members) {
    member.request.diagnostics = builder != nullptr;
    widest.n_neighbors = std::max(widest.n_neighbors, member.locality.n_neighbors);
    components = std::max(components, member.request.counts.back());
  }
  const BlockPlan plan(library_.in_metric(kEuclideanMetric), widest, components, queries.rows(),
                       job.threads());
  const auto make_worker = [&] {
    return [&, worker = Worker(*this, members, builder), consume = make_consumer()](
               Index begin, Index end) mutable {
      worker.predict(queries.middleRows(begin, end - begin), begin, consume);
      job.advance(end - begin);
    };
  };
  parallel_for(job, queries.rows(), plan.queries_per_block, make_worker, plan.most_workers);
}

const Member* Stack::heaviest_member() const {
  const Member* heaviest = nullptr;
  for (const Member& member : weights_.members) {
    if (!heaviest || total_weight(member) > total_weight(*heaviest)) heaviest = &member;
  }
  return heaviest;
}

double Stack::lead_weight() const {
  return heaviest_member() ? total_weight(*heaviest_member()) : 0;
}

Member Stack::lead() const {
  const Member* member = heaviest_member();
  if (!member) return {kEuclideanMetric, kUsualLocality, {{weights_.global_count}}, {}};
  const auto heaviest = std::max_element(member->weights.begin(), member->weights.end());
  const Index count = member->request.counts[heaviest - member->weights.begin()];
  return {member->metric, member->locality, {{count}}, {}};
}

Domain Stack::held_out_domain(Job& job, const Folds& folds) const {
  const Member member = lead();
  const Embedding& embedding = library_of(member).index.embedding();
  const ProductCache no_cache;
  TrainingSet part = set();
  DomainSample sample;
  for (Index fold = 0; fold < folds.size(); ++fold) {
    part.rows = set().rows.subset(folds.training(fold));
    sample.add(job, {part, NeighborIndex(embedding, part.rows.x()), no_cache, {}}, member.locality,
               member.request, set().rows.subset(folds.tested(fold)).x());
  }
  return sample.domain(set());
}

void Stack::write(Writer& writer) const {
  set().write_scalings(writer);
  writer.integer(static_cast<Index>(weights_.members.size()));
  for (const Member& member : weights_.members) {
    writer.choice(member.metric.first);
    writer.integer(member.metric.second);
    writer.integer(member.locality.n_neighbors.value_or(1));
    writer.choice(member.locality.kernel);
    writer.optional_number(member.locality.bandwidth);
    writer.integer(static_cast<Index>(member.weights.size()));
    for (std::size_t c = 0; c < member.weights.size(); ++c) {
      writer.integer(member.request.counts[c]);
      writer.number(member.weights[c]);
    }
  }
  writer.integer(weights_.global_count);
  writer.number(weights_.global_weight);
  writer.number(weights_.trust);
  global_.write(writer);
  writer.matrix(maps_.scores.matrix());
  writer.matrix(maps_.slopes.matrix());
}

Stack Stack::read(Reader& reader, TrainingRows rows, std::shared_ptr<const SharedInputs>& shared) {
  TrainingSet set(std::move(rows), reader);
  StackWeights weights;
  double total = 0;
  for (Index left = reader.integer(0, kMostSavedMembers); left > 0; --left) {
    weights.members.push_back(read_member(reader));
    total += total_weight(weights.members.back());
  }
  weights.global_count = reader.integer(1, kMostSavedComponents);
  weights.global_weight = reader.number();
  weights.trust = reader.number();
  Reader::check(weights.global_weight >= 0 && std::abs(total + weights.global_weight - 1) < 1e-9 &&
                    weights.trust > 0,
                "its weights are out of range");
  LinearFit global(reader, set);
  MetricMaps maps{reader.table(Reader::kAny, set.inputs()),
                  reader.table(Reader::kAny, set.inputs())};
  if (!shared) shared = std::make_shared<SharedInputs>(set, true);
  return {std::move(set), std::move(weights), std::move(global), std::move(maps), shared};
}

}  // namespace localdr
