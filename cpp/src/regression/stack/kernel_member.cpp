#include "regression/stack/kernel_member.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "regression/classes/calibration.hpp"

namespace localdr {
namespace {

// Far beyond what a fit writes, and within them every factorisation is quick and succeeds.
constexpr Index kMostSavedNeighbors = 1000;
constexpr double kLeastSavedRidge = 1e-5;

}  // namespace

// One thread's fits.
class KernelMember::Worker {
 public:
  Worker(const KernelMember& member, const TrainingSet& set)
      : member_(member), set_(set), rule_(member.fallback_ ? &*member.fallback_ : nullptr) {}

  void start(const MatrixView& query, Neighborhood& nearby, Index most) {
    // Rows that are tied with the last neighbour could be any number.
    if (nearby.size() > most) nearby.sort(most);
    const Index m = std::min(nearby.size(), most);
    const ConstRow weights(nearby.weights.data(), m);
    anchor_ = nearby.rows[0];
    y_.resize(m);
    for (Index i = 0; i < m; ++i) y_[i] = set_.targets.offset(nearby.rows[i], anchor_, 0);
    if (set_.targets.are_classes() && !count_classes(nearby, weights)) return;
    mean_ = (weights * y_).sum() / weights.sum();
    y_ -= mean_;
    // A lighter row is a noisier one.
    noises_ = (weights / weights.maxCoeff()).max(Targets::kNegligibleWeight).inverse();

    query_ = query;
    flat_columns_.clear();
    if (rule_ && (y_ != 0).any()) move_to_set_points(nearby);
    place_neighbors(nearby, m);
    model_.measure(points_);
    share_ = rule_ ? local_share(remoteness(), rule_->remoteness_limit) : 1;
    global_ = 0;
    if (rule_ && share_ < 1) rule_->global.predict(set_, query.data(), &global_, workspace_);
  }

  double predict(const Setting& setting) {
    ridges_ = setting.ridge * noises_;
    const double own =
        set_.targets.value_at(anchor_, 0, mean_ + model_.fit(setting.shape, ridges_, y_));
    return clamp_to_finite(share_ * own + (1 - share_) * global_);
  }

  // The fit of each class's indicator.
  const double* vote(const Setting& setting) {
    if (classes_.empty()) return class_shares_.data();
    ridges_ = setting.ridge * noises_;
    model_.fit(setting.shape, ridges_, y_);
    const ConstRow weights = model_.weights_at_origin();
    votes_ = (1 - weights.sum()) * class_shares_;
    for (Index i = 0; i < weights.size(); ++i) votes_[classes_[i]] += weights[i];
    return votes_.data();
  }

  // Of the last prediction, in scaled units.
  const Table& slopes() {
    workspace_.resize(1, points_.cols());
    model_.gradient_at_origin(workspace_.data());
    workspace_.row() *= per_radius_;
    multiply(workspace_, member_.index_.embedding().map(), slopes_);
    if (!rule_) return slopes_;
    for (const Index c : flat_columns_) slopes_(0, c) = rule_->global.slopes()(0, c);
    slopes_.row() = share_ * slopes_.row() + (1 - share_) * rule_->global.slopes().row();
    return slopes_;
  }

 private:
  // Returns false, and lists no classes, if the neighbours all have the same.
  bool count_classes(const Neighborhood& nearby, const ConstRow& weights) {
    class_shares_.setZero(set_.outputs());
    classes_.clear();
    for (Index i = 0; i < weights.size(); ++i)
      class_shares_[classes_.emplace_back(set_.targets.class_of(nearby.rows[i]))] += weights[i];
    class_shares_ /= class_shares_.sum();
    if ((class_shares_ > 0).count() == 1) classes_.clear();
    return !classes_.empty();
  }

  // The query takes the neighbours' values in their flat columns, and the global model the
  // difference.
  void move_to_set_points(const Neighborhood& nearby) {
    find_flat_columns(set_, nearby, flat_columns_);
    if (flat_columns_.empty()) return;
    workspace_.resize(1, set_.inputs());
    set_.x_scaling.offset(query_.data(), set_.x.row(anchor_), workspace_.data());
    for (const Index c : flat_columns_) {
      mean_ += rule_->global.slopes()(0, c) * workspace_(0, c);
      query_(0, c) = set_.x.row(anchor_)[c];
    }
  }

  void place_neighbors(const Neighborhood& nearby, Index count) {
    member_.index_.embedding().apply(query_, origin_, workspace_);
    points_.resize(count, origin_.cols());
    double farthest = 0;
    for (Index i = 0; i < count; ++i) {
      points_.row(i) = member_.points_.row(nearby.rows[i]) - origin_.row();
      farthest = std::max(farthest, squared_norm(points_.data(i), points_.stride()));
    }
    per_radius_ = std::sqrt(farthest) > nearby.rounding ? 1 / std::sqrt(farthest) : 0;
    points_.matrix() *= per_radius_;
  }

  // The query's squared distance from the neighbours' center, over their own. Far from them a
  // kernel fit levels off, where a law would go on.
  double remoteness() const {
    const auto m = static_cast<double>(points_.rows());
    const double offset = points_.matrix().colwise().sum().squaredNorm() / (m * m);
    return offset > 0 ? offset / std::max(points_.matrix().squaredNorm() / m - offset, 0.0) : 0;
  }

  const KernelMember& member_;
  const TrainingSet set_;
  const FallbackRule* const rule_;
  KernelRidge model_;
  Matrix query_;
  std::vector<Index> flat_columns_;
  // The query in the metric, and the neighbours around it in units of the farthest one's distance.
  Table origin_;
  Table points_;
  double per_radius_ = 0;
  // The neighbours' outputs are the anchor's plus `mean_` plus `y_`, in scaled units.
  Index anchor_ = 0;
  double mean_ = 0;
  RowArray y_;
  RowArray noises_;
  RowArray ridges_;
  // The fit's share of the prediction, and the global model's prediction.
  double share_ = 1;
  double global_ = 0;
  Table workspace_;
  Table slopes_;
  std::vector<Index> classes_;
  RowArray class_shares_;
  RowArray votes_;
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
  if (record.has("fallback"))
    fallback_ = FallbackRule::from(record.record("fallback"), context.set);
  for (const Record& setting : record.records("settings")) {
    settings_.push_back({setting.choice("shape", KernelShape::kMatern), setting.number("ridge")});
    require_intact(settings_.back().ridge >= kLeastSavedRidge &&
                       settings_.back().ridge <= 1 / kLeastSavedRidge,
                   "a ridge is out of range");
  }
  for (const auto& [locality, count, weight] : saved) {
    require_intact(locality &&
                       locality->n_neighbors.value_or(Record::kLargest) <= kMostSavedNeighbors &&
                       count <= size_of(settings_) &&
                       context.set.outputs() ==
                           std::max<Index>(context.set.targets.class_counts().size(), 1) &&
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
  if (fallback_) record.set("fallback", fallback_->record());
  record.set("settings", std::move(settings));
  return record;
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
      // In the metric's own unit, the distances of all folds and of the final model compare.
      const double distance =
          spots_strangers() ? log_distance(nearby, index_.embedding().unit()) : 0;
      worker.start(queries.row(row), nearby, locality.n_neighbors.value_or(0));
      for (Index c = 0; c < size_of(candidates); ++c) {
        const Setting& setting = settings_[candidates[c].count - 1];
        if (context.set.targets.are_classes()) {
          listen(row, c, {worker.vote(setting), none, nullptr, 0, 0, distance});
          continue;
        }
        const double prediction = worker.predict(setting);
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
