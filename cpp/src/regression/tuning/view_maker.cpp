#include "regression/tuning/view_maker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "regression/tuning/count_search.hpp"
#include "regression/tuning/relevance.hpp"

namespace localdr {
namespace {

constexpr Index kChoiceRows = 1000;
constexpr Index kChoiceFolds = 10;
constexpr Index kChoiceComponents = 20;

// The weights that a part may have beside a spectrum of weight 1. What a raw spectrum says about y
// can lie in a thousandth of its variation. No fit notices a part with the first weight.
constexpr double kAbsent = 1e-9;
constexpr double kPartWeights[] = {0.003, 0.03, 0.3, 3};
// Up to this many other columns are tested one by one, and more of them together.
constexpr Index kMostTestedAlone = 8;

}  // namespace

ViewMaker::Judged ViewMaker::judge(View view) const {
  const std::optional<View> compact = view.compact(samples_);
  const std::vector<double> errors =
      global_errors(job_, (compact ? *compact : view).set(samples_, targets_), {}, plan_,
                    Request::up_to(kChoiceComponents).counts, kChoiceFolds, kChoiceRows);
  Index best = 0;
  for (Index c = 0; c < kChoiceComponents; ++c) {
    if (clearly_less(errors[c], errors[best])) best = c;
  }
  return {std::move(view), errors[best], best + 1};
}

std::vector<ViewMaker::Part> ViewMaker::parts_of(const View& view, Index most_others) {
  std::vector<Part> parts;
  std::vector<Index> others;
  for (const auto& [start, size, is_spectrum] : view.recipe().spans()) {
    std::vector<Index>& columns = is_spectrum ? parts.emplace_back(Part{{}, true}).columns : others;
    for (Index j = start; j < start + size; ++j) columns.push_back(j);
  }
  if (size_of(others) > most_others) {
    parts.push_back({std::move(others), false});
  } else {
    for (const Index column : others) parts.push_back({{column}, false});
  }
  return parts;
}

View ViewMaker::weighed(const View& view, const std::vector<Part>& parts, const RowArray& weights) {
  RowArray units = view.scaling().spreads();
  for (Index k = 0; k < weights.size(); ++k) {
    auto own = units(parts[k].columns);
    if (parts[k].is_spectrum) own.setConstant(RowArray(own).matrix().stableNorm());
    own /= weights[k];
  }
  return view.in_units(units);
}

std::pair<ViewMaker::Judged, RowArray> ViewMaker::best_spectrum(
    const View& view, const std::vector<Part>& parts) const {
  std::optional<std::pair<Judged, RowArray>> best;
  for (Index k = 0; k < size_of(parts) && (k == 0 || parts[k].is_spectrum); ++k) {
    RowArray weights = RowArray::Constant(size_of(parts), kAbsent);
    weights[k] = 1;
    Judged alone = judge(weighed(view, parts, weights));
    if (!best || alone.error < best->first.error) best.emplace(std::move(alone), weights);
  }
  return std::move(*best);  // NOLINT(bugprone-unchecked-optional-access): there is some part
}

View ViewMaker::view(std::vector<Step> steps) const {
  const bool has_parts = !scale_ && samples_.layout->spans().size() > 1;
  return has_parts ? make(std::move(steps)).view
                   : View(samples_, scale_.value_or(false), std::move(steps));
}

ViewMaker::Judged ViewMaker::make(std::vector<Step> steps) const {
  View view(samples_, scale_.value_or(false), std::move(steps));
  const std::vector<Part> parts = parts_of(view, 0);
  if (scale_ || view.recipe().spans().size() == 1) return judge(std::move(view));
  auto [best, weights] = best_spectrum(view, parts);
  for (Index k = 0; k < weights.size(); ++k) {
    if (weights[k] == 1) continue;
    RowArray tried = weights;
    for (const double weight : kPartWeights) {
      tried[k] = weight;
      Judged other = judge(weighed(view, parts, tried));
      if (weights[k] != kAbsent && !clearly_less(other.error, best.error)) continue;
      best = std::move(other);
      weights = tried;
    }
  }
  return std::move(best);
}

// A column that a plane cannot use may still matter: through its square, or through the slope.
bool ViewMaker::bends_the_errors(const Judged& alone, const Part& part) const {
  if (part.is_spectrum) return false;
  const TrainingSet set = alone.view.set(samples_, targets_);
  std::map<Index, FoldFits> fits;
  global_errors(job_, set, {}, plan_, {alone.count}, kChoiceFolds, kChoiceRows, &fits);
  const FoldList folds = plan_.folds(kChoiceFolds, kChoiceRows);
  const Index n = size_of(folds.tested);
  Matrix predictions(n, set.outputs());
  Table workspace;
  for (const Fold& fold : folds.folds) {
    for (Index i = 0; i < size_of(fold.tested); ++i)
      fits[alone.count][fold.first].predict(set, set.x.row(fold.tested[i]),
                                            &predictions(fold.start + i, 0), workspace);
  }
  for (Index j = 0; j < predictions.cols(); ++j) {
    Vector errors(n);
    for (Index i = 0; i < n; ++i)
      errors[i] = targets_.difference(predictions(i, j), targets_.value(folds.tested[i], j), j);
    for (const Index column : part.columns) {
      if (errors_follow(errors, predictions.col(j), set.x.matrix()(folds.tested, column),
                        size_of(part.columns) * predictions.cols()))
        return true;
    }
  }
  return false;
}

std::vector<bool> ViewMaker::useful_columns(
    const std::vector<std::vector<Step>>& treatments) const {
  std::optional<std::pair<Judged, RowArray>> best;
  std::vector<Part> parts;
  for (const std::vector<Step>& steps : treatments) {
    const View view(samples_, false, steps);
    parts = parts_of(view, kMostTestedAlone);
    auto found = best_spectrum(view, parts);
    if (!best || found.first.error < best->first.error) best = std::move(found);
  }
  const auto& [alone, weights] = *best;  // NOLINT(bugprone-unchecked-optional-access)
  const auto rows = static_cast<double>(std::min(size_of(plan_.rows()), kChoiceRows));
  const double needed = alone.error / (1 + kClearEffect / rows);
  std::vector<bool> is_useful(samples_.inputs(), true);
  for (Index k = 0; k < weights.size(); ++k) {
    const auto helps = [&, &alone = alone, tried = weights](double weight) mutable {
      tried[k] = weight;
      return judge(weighed(alone.view, parts, tried)).error < needed;
    };
    if (weights[k] == 1 || std::any_of(std::begin(kPartWeights), std::end(kPartWeights), helps) ||
        bends_the_errors(alone, parts[k]))
      continue;
    // A constant column has had no chance to show its use, and the model must notice when it moves.
    for (const Index column : parts[k].columns) {
      is_useful[alone.view.recipe().sources()[column]] =
          !parts[k].is_spectrum && !alone.view.scaling().varies(column);
    }
  }
  return is_useful;
}

}  // namespace localdr
