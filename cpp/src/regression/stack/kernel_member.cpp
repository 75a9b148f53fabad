#include "regression/stack/kernel_member.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

namespace localdr {
namespace {

// Far beyond what a fit writes, and within them every factorisation is quick and succeeds.
constexpr Index kMostSavedNeighbors = 1000;
constexpr double kLeastSavedRidge = 1e-5;

}  // namespace

// One thread's fits.
class KernelMember::Worker {
 public:
  Worker(const KernelMember& member, const TrainingSet& set) : member_(member), set_(set) {}

  void start(const MatrixView& query, Neighborhood& nearby, Index most) {
    // Rows that are tied with the last neighbour could be any number.
    if (nearby.size() > most) nearby.sort();
    const Index m = std::min(nearby.size(), most);
    const ConstRow weights(nearby.weights.data(), m);
    const Embedding& embedding = member_.index_.embedding();
    embedding.apply(query, query_, workspace_);
    const double radius = ConstRow(nearby.distances.data(), m).maxCoeff();
    per_radius_ = radius > nearby.rounding ? clamp_to_finite(1 / radius) : 0;

    anchor_ = nearby.rows[0];
    points_.resize(m, query_.cols());
    y_.resize(m);
    for (Index i = 0; i < m; ++i) {
      points_.row(i) = (member_.points_.row(nearby.rows[i]) - query_.row()) * per_radius_;
      y_[i] = set_.targets.offset(nearby.rows[i], anchor_, 0);
    }
    mean_ = (weights * y_).sum() / weights.sum();
    y_ -= mean_;
    // A lighter row is a noisier one.
    constexpr double kLeastShare = 1e-100;
    noises_ = (weights / weights.maxCoeff()).max(kLeastShare).inverse();
    model_.measure(points_);
  }

  double predict(const Setting& setting) {
    ridges_ = setting.ridge * noises_;
    return set_.targets.value_at(anchor_, 0, mean_ + model_.fit(setting.shape, ridges_, y_));
  }

  // Of the last prediction, in scaled units.
  const Table& slopes() {
    workspace_.resize(1, query_.cols());
    model_.gradient_at_origin(workspace_.data());
    workspace_.row() *= per_radius_;
    multiply(workspace_, member_.index_.embedding().map(), slopes_);
    return slopes_;
  }

 private:
  const KernelMember& member_;
  const TrainingSet set_;
  KernelRidge model_;
  Table query_;
  Table points_;
  double per_radius_ = 0;
  Index anchor_ = 0;
  double mean_ = 0;
  RowArray y_;
  RowArray noises_;
  RowArray ridges_;
  Table workspace_;
  Table slopes_;
};

KernelMember::KernelMember(const Context& context, Embedding embedding, Index n_neighbors,
                           std::vector<Setting> settings)
    : index_(std::move(embedding), context.set.x.matrix()), settings_(std::move(settings)) {
  KernelMember::follow(context);
  for (Index count = 1; count <= size_of(settings_); ++count)
    candidates.push_back({Locality{n_neighbors, Kernel::kUniform, {}}, count, 0});
}

KernelMember::KernelMember(const Record& record, const Context& context,
                           const std::vector<Candidate>& saved)
    : KernelMember(context, Embedding(record.record("embedding"), context.set.x_scaling), 0, {}) {
  for (const Record& setting : record.records("settings")) {
    settings_.push_back({setting.choice("shape", KernelShape::kMatern), setting.number("ridge")});
    require_intact(settings_.back().ridge >= kLeastSavedRidge &&
                       settings_.back().ridge <= 1 / kLeastSavedRidge,
                   "a ridge is out of range");
  }
  for (const auto& [locality, count, weight] : saved) {
    require_intact(locality &&
                       locality->n_neighbors.value_or(Record::kLargest) <= kMostSavedNeighbors &&
                       count <= size_of(settings_) && context.set.outputs() == 1 &&
                       index_.embedding().map().rows() > 0,
                   "a kernel member is out of range");
  }
}

Record KernelMember::own_record() const {
  std::vector<Record> settings;
  for (const auto& [shape, ridge] : settings_)
    settings.emplace_back().set("shape", shape).set("ridge", ridge);
  Record record;
  record.set("kind", "kernel").set("embedding", index_.embedding().record());
  return record.set("settings", std::move(settings));
}

void KernelMember::follow(const Context& context) {
  constexpr Index kRowsAtOnce = 240;
  const RowStore& rows = context.set.x;
  index_.append(rows.matrix(index_.size()));
  Table coordinates;
  Table workspace;
  for (Index first = points_.rows(); first < rows.rows(); first += kRowsAtOnce) {
    const Index count = std::min(kRowsAtOnce, rows.rows() - first);
    index_.embedding().apply(rows.matrix().middleRows(first, count), coordinates, workspace);
    points_.resize(first + count, coordinates.cols());
    points_.matrix().bottomRows(count) = coordinates.matrix();
  }
}

void KernelMember::answer(Job& job, const Context& context, const MatrixView& queries, bool slopes,
                          const Listener& listen) const {
  const Locality locality = candidates[0].locality.value_or(Locality());
  const Table none;
  const auto make_consumer = [&] {
    return [&, worker = Worker(*this, context.set)](Index row, Neighborhood& nearby) mutable {
      worker.start(queries.row(row), nearby, locality.n_neighbors.value_or(0));
      for (Index c = 0; c < size_of(candidates); ++c) {
        const double prediction = worker.predict(settings_[candidates[c].count - 1]);
        listen(row, c, {&prediction, slopes ? worker.slopes() : none});
      }
    };
  };
  weigh_queries(job, {context.set, index_, context.view.cache(), {}}, locality, queries,
                context.filter, make_consumer);
}

std::vector<StackMember> KernelMember::describe() const {
  std::vector<StackMember> entries;
  for (const Candidate& candidate : candidates) {
    const auto [shape, ridge] = settings_[candidate.count - 1];
    std::ostringstream method;
    method << (shape == KernelShape::kLaplace ? "Laplace" : "Matern") << " kernel, ridge " << ridge;
    StackMember& entry = entries.emplace_back(entry_for(candidate));
    entry.weights = Vector::Constant(1, candidate.weight);
    entry.method = method.str();
  }
  return entries;
}

}  // namespace localdr
