#include "regression/classes/class_entries.hpp"

#include <cmath>
#include <map>

#include "linalg/cholesky.hpp"
#include "regression/classes/discriminant_member.hpp"
#include "regression/stack/global_member.hpp"
#include "regression/stack/kernel_member.hpp"
#include "regression/tuning/count_search.hpp"
#include "regression/tuning/learnt_metric.hpp"

namespace localdr {
namespace {

constexpr Index kGlobalCounts[] = {2, 4, 7, 10, 14, 20, 30};
constexpr Index kVotingNeighbors = 94;
constexpr KernelMember::Setting kVotes[] = {{KernelShape::kLaplace, 0.01},
                                            {KernelShape::kMatern, 0.003}};

// Global PLS scores, whitened by their covariance within classes.
class WhitenedScores {
 public:
  WhitenedScores(const TrainingSet& set, const LatentModel& model) : set_(set) {
    // This share of each score's whole variance keeps the covariance positive definite.
    constexpr double kAddedShare = 0.001;
    const Neighborhood rows = global_rows(set.targets);
    const Index k = model.count();
    anchor_ = rows.rows[0];
    priors_.setZero(set.outputs());
    means_.set_zero(k, set.outputs());
    Table scores(rows.size(), k);
    Table step(1, set.inputs());
    for (Index i = 0; i < rows.size(); ++i) {
      const Index own = set.targets.class_of(rows.rows[i]);
      priors_[own] += rows.weights[i];
      if (k == 0) continue;
      set.x_scaling.offset(set.x.row(rows.rows[i]), set.x.row(anchor_), step.data());
      dot_rows(model.rotations, k, step.data(), scores.data(i));
      means_.matrix().col(own) += rows.weights[i] * scores.row(i).matrix().transpose();
    }
    map_.resize(0, set.inputs());
    if (k == 0) return;
    means_.matrix().array().rowwise() /= (priors_ > 0).select(priors_, 1.0);
    for (Index i = 0; i < rows.size(); ++i) {
      scores.row(i) -= means_.matrix().col(set.targets.class_of(rows.rows[i])).transpose().array();
      scores.row(i) *= std::sqrt(rows.weights[i]);
    }
    Table within;
    column_products(scores, within);
    for (Index a = 0; a < k; ++a) within(a, a) += kAddedShare * model.score_variances[a];
    if (!cholesky(within)) return;
    map_ = model.rotations;
    solve_lower(within, map_);
    solve_lower(within, means_);
  }

  // The factor is triangular, so its leading rows serve every smaller count.
  Table map(Index count) const {
    return Table(map_.matrix().topRows(std::min(count, map_.rows())));
  }

  // A class without rows is taken to lie at the center, and to be as rare as the rarest.
  LinearFit discriminant(Index count) const {
    const Index k = std::min(count, map_.rows());
    Matrix means = means_.matrix().topRows(k);
    const Vector center = means.lazyProduct(priors_.matrix().transpose());
    means = (means.colwise() - center) * priors_.sign().matrix().asDiagonal();
    Table slopes(set_.outputs(), set_.inputs());
    if (k > 0) multiply_transpose_by(Table(means), map(k), slopes);
    const RowArray at_anchor = priors_.max((priors_ > 0).select(priors_, 1.0).minCoeff()).log() -
                               means.colwise().squaredNorm().array() / 2 -
                               center.transpose().lazyProduct(means).array();
    const RowArray factors = set_.targets.scaling.factors().row();
    slopes.matrix() = factors.matrix().asDiagonal() * slopes.matrix();
    return {set_.x.matrix().row(anchor_).transpose(), at_anchor.transpose(), std::move(slopes)};
  }

 private:
  const TrainingSet set_;
  Index anchor_ = 0;
  RowArray priors_;
  // From scaled units to the scores, and a column for each class: its mean less the anchor's
  // scores.
  Table map_;
  Table means_;
};

}  // namespace

void enter_discriminants(Family& family) {
  const TrainingSet& set = family.context.set;
  const WhitenedScores scores(set, family.global_pls.model());
  family.add([&] {
    std::map<Index, LinearFit> fits;
    for (const Index count : kGlobalCounts) fits[count] = scores.discriminant(count);
    return std::make_shared<GlobalMember>(std::move(fits));
  });
  const auto add_kernel = [&](StackMetric metric, const std::function<Table()>& make_map) {
    family.add([&] {
      Table map = make_map();
      if (map.rows() == 0) map.set_zero(1, set.inputs());
      auto member = std::make_shared<KernelMember>(
          family.context, Embedding::linear(set.x_scaling, map), kVotingNeighbors,
          std::vector(std::begin(kVotes), std::end(kVotes)));
      member->metric = metric;
      member->metric_components = metric == StackMetric::kPls ? map.rows() : 0;
      return member;
    });
  };
  add_kernel(StackMetric::kEuclidean, [&] { return LearntMetrics(set).map_after(0, false); });
  add_kernel(StackMetric::kPls, [&] { return scores.map(Family::kMostDirections); });
  if (family.breadth.is_narrow) return;
  family.add([&] {
    return std::make_shared<DiscriminantMember>(kUsualLocality, std::vector<Index>{4, 8, 15}, 0.25);
  });
}

}  // namespace localdr
