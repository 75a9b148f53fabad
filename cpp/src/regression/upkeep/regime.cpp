#include "regression/upkeep/regime.hpp"

#include <algorithm>
#include <cmath>

#include "support/chance.hpp"

namespace localdr {
namespace {

// This many settled rows show how far ordinary ones reach along a direction.
constexpr Index kMostCompared = 200;
// A row's share rises from a twentieth to all but a twentieth within two standard deviations.
constexpr double kSharpness = 3;
// The rows stand apart if their mean position, less two standard errors, is beyond this.
constexpr double kLeastSeparation = 0.5;
// Few settled rows lie beyond this border. A larger offset would harm them more, so the border
// moves out by this much for each factor of e in its size.
constexpr double kNearestBorder = 2;
constexpr double kBorderPerSize = 1.5;

double share_beyond(double border, double position) {
  constexpr double kNegligible = 0.01;
  const double share = 1 / (1 + std::exp(kSharpness * (border - position)));
  return std::clamp((share - kNegligible) / (1 - 2 * kNegligible), 0.0, 1.0);
}

// The errors on one side that are alike, and more frequent than among the held-out ones.
struct OffAlike {
  // For each score. They sum to 1, and the larger errors have more.
  RowArray weights;
  // Their typical size, and that as a multiple of the held-out errors'.
  double typical;
  double size;
};

std::optional<OffAlike> off_alike(const std::vector<Score>& scores, double drift, double side,
                                  const ErrorModel& errors) {
  RowArray sizes(scores.size());
  for (Index i = 0; i < sizes.size(); ++i)
    sizes[i] = scores[i].weight > 0 ? std::max(side * (scores[i].settled_error - drift), 0.0) : 0;
  if (!(sizes.sum() > 0)) return {};
  const double typical = sizes.square().sum() / sizes.sum();
  sizes = (kAlike * sizes > typical).select(sizes, 0.0);

  // A held-out error is the prediction less the reference.
  const auto usual =
      static_cast<double>((-side * kAlike * errors.errors().array() > typical).count());
  const double rate = (usual + 1) / static_cast<double>(errors.errors().size() + 2);
  const Index count = (sizes > 0).count();
  const Index counted = std::count_if(scores.begin(), scores.end(),
                                      [](const Score& score) { return score.weight > 0; });
  if (count < 2 || !is_beyond_chance(chance_of_hits(count, counted, rate), 1)) return {};
  const double size = typical / std::max(errors.rmse(), typical / 1e6);
  return OffAlike{sizes.min(typical) / sizes.min(typical).sum(), typical, size};
}

// Fisher's discriminant between the scored rows, under weights that sum to 1, and the settled rows
// that follow them in `rows`. Positions are in the settled rows' standard deviations.
struct Separation {
  Separation(const Table& rows, const RowArray& weights, const RowArray& distances,
             const ColumnModel& columns)
      : direction(columns.solve(
            weights.matrix().lazyProduct(rows.matrix().topRows(weights.size())).array())) {
    const RowArray products = direction.matrix().lazyProduct(rows.matrix().transpose());
    const auto settled = products.tail(rows.rows() - weights.size());
    const double unit = std::sqrt((settled - settled.mean()).square().mean());
    if (!(unit > 0) || !std::isfinite(unit)) return;
    direction /= unit;
    center = settled.mean() / unit;
    // Each row is placed without its own part in the direction.
    positions =
        (products.head(weights.size()) - weights * distances) / (1 - weights) / unit - center;
    mean = (weights * positions).sum();
    variance = std::max((weights * (positions - mean).square()).sum(), 1.0);
    sure_mean = std::fmax(mean - 2 * std::sqrt(2 * weights.square().sum() * variance), 0);
  }

  RowArray direction;
  double center = 0;
  RowArray positions;
  double mean = 0;
  double variance = 1;
  // The mean less two standard errors.
  double sure_mean = 0;
};

}  // namespace

std::optional<Regime> Regime::find(const ScoreContext& context, const Tracker& earlier, double side,
                                   std::vector<Score>& scores) {
  const auto& [samples, targets, errors, columns, settled_end] = context;
  const Index settled = std::min(settled_end - samples.first, kMostCompared);
  if (!columns || settled < 2) return {};
  const std::optional<OffAlike> group = off_alike(scores, earlier.drift(), side, errors);
  if (!group) return {};

  const RowArray& weights = group->weights;
  const Index n = weights.size();
  Table rows(n + settled, samples.inputs());
  for (Index i = 0; i < rows.rows(); ++i) {
    const Index row = i < n ? samples.row_of(scores[i].arrival)
                            : samples.first + (i - n) * (settled_end - samples.first) / settled;
    columns->standardize(samples.x.row(row), rows.data(i));
  }
  RowArray distances(n);
  for (Index i = 0; i < n; ++i) distances[i] = scores[i].distance;
  // The rows that lie furthest out may show the direction best, or may only blur it.
  const RowArray tempered = weights / distances.max(static_cast<double>(samples.inputs()));
  const Separation plain(rows, weights, distances, *columns);
  const Separation robust(rows, tempered / tempered.sum(), distances, *columns);
  const auto& [direction, center, positions, mean, variance, sure_mean] =
      robust.sure_mean > plain.sure_mean ? robust : plain;
  if (!(sure_mean > kLeastSeparation)) return {};

  const double middle = mean / (1 + std::sqrt(variance));
  const double border = std::max(mean / 2, kNearestBorder + kBorderPerSize * std::log(group->size));
  std::vector<Score> own = scores;
  for (Index i = 0; i < n; ++i) {
    const double share = weights[i] > 0 ? 1 : share_beyond(middle, positions[i]);
    own[i].weight *= share;
    // Large errors on the other side go too. Left by themselves, they would look like a drift.
    const bool is_large =
        kAlike * std::abs(scores[i].settled_error - earlier.drift()) > group->typical;
    scores[i].in_regime = is_large ? 1 : std::max(scores[i].in_regime, share);
  }
  Regime regime(earlier, direction, middle + center, border + center);
  regime.tracker.learn(own, errors);
  regime.tracker.apply_in_full();
  regime.is_blurred = mean < border;
  return regime;
}

Regime::Regime(const Record& record, Index cols)
    : Regime(Tracker(record.record("tracker")), record.matrix("direction", 1, cols),
             record.number("middle"), record.number("border")) {
  is_blurred = record.flag("is_blurred");
}

Record Regime::record() const {
  Record record;
  record.set("tracker", tracker.record()).set("direction", direction_);
  record.set("middle", middle_).set("border", border_).set("is_blurred", is_blurred);
  return record;
}

Regime::Membership Regime::membership(const ColumnModel& columns, const double* row) const {
  Table standardized(1, direction_.size());
  columns.standardize(row, standardized.data());
  const double position = dot(standardized.data(), direction_.data(), direction_.size());
  if (std::isnan(position)) return {0, 0};
  return {share_beyond(middle_, position), share_beyond(border_, position)};
}

}  // namespace localdr
