#include "regression/tuning/plan.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "support/job.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// However short a half-life is, choices rest on this many of the newest rows.
constexpr Index kFewestRemembered = 200;

std::function<bool(Index)> remembered_rows(const Targets& targets) {
  const Index span = std::max(targets.memory().value_or(targets.y.rows()), kFewestRemembered);
  const std::vector<Index> present = targets.present_rows();
  const Index oldest = present[std::max<Index>(size_of(present) - span, 0)];
  return [&targets, oldest](Index row) { return row >= oldest && targets.present(row); };
}

// A class that is a single group would vanish with it, so its rows are held out one by one.
void split_lone_groups(const Samples& samples, const std::vector<Index>& rows,
                       std::vector<Index>& groups) {
  std::vector<Index> first_group(samples.classes, -1);
  std::vector<bool> has_others(samples.classes);
  for (const Index row : rows) {
    Index& first = first_group[samples.class_of(row)];
    if (first < 0) first = groups[row];
    if (first != groups[row]) has_others[samples.class_of(row)] = true;
  }
  for (const Index row : rows) {
    if (!has_others[samples.class_of(row)]) groups[row] = samples.arrivals[row];
  }
}

// As scikit-learn's KFold: the first folds take the rows that are left over.
Index fold_at(Index place, Index rows, Index folds) {
  const Index size = rows / folds;
  const Index in_larger_folds = rows % folds * (size + 1);
  return place < in_larger_folds ? place / (size + 1) : (place - rows % folds) / size;
}

}  // namespace

Holdout::Holdout(const Samples& samples, const RowOrder& order, const Targets& targets,
                 const CrossValidation& cv)
    : Holdout(samples, order, remembered_rows(targets), cv) {}

Holdout::Holdout(const Samples& samples, const RowOrder& order,
                 const std::function<bool(Index)>& covers, const CrossValidation& cv)
    : dealt_(!order.is_series && cv.splits.empty()) {
  std::copy_if(order.by_value.begin(), order.by_value.end(), std::back_inserter(rows_), covers);
  if (!dealt_) std::sort(rows_.begin(), rows_.end());
  const bool labelled = std::any_of(samples.labels.begin(), samples.labels.end(),
                                    [](Index label) { return label != Samples::kNoLabel; });

  std::vector<Index> usual = labelled && !cv.splits.empty() ? samples.arrivals : samples.groups;
  if (samples.classes > 0) split_lone_groups(samples, rows_, usual);
  std::unordered_map<Index, Index> sizes;
  for (Index row = 0; row < samples.end(); ++row) {
    if (usual[row] != samples.arrivals[row]) ++sizes[usual[row]];
  }
  for (Index row = 0; row < samples.end(); ++row) {
    if (usual[row] != samples.arrivals[row] && sizes[usual[row]] >= order.largest_group)
      usual[row] = samples.arrivals[row];
  }

  // Groups that were only found give way if they leave nothing to test.
  for (const std::vector<Index>* groups : {&std::as_const(usual), &samples.arrivals}) {
    fold_of_row_.assign(samples.end(), -1);
    group_of_row_ = *groups;
    cv.splits.empty() ? cut_into_folds(*groups, cv.folds)
                      : follow_splits(samples, *groups, cv.splits);
    if (tests_.size() >= 2 || labelled) break;
  }
}

void Holdout::cut_into_folds(const std::vector<Index>& groups, Index folds) {
  std::unordered_map<Index, Index> numbers;
  std::vector<Index> sizes;
  for (const Index row : rows_) {
    const auto [entry, added] = numbers.emplace(groups[row], sizes.size());
    if (added) sizes.push_back(0);
    ++sizes[entry->second];
    fold_of_row_[row] = entry->second;
  }
  fold_count_ = std::min(folds, size_of(sizes));
  if (fold_count_ < 2) return;

  // With the groups laid end to end as they first appear, each joins the fold that holds its
  // middle.
  const bool in_turn = dealt_ || size_of(sizes) == fold_count_;
  std::vector<Index> fold_of_group;
  Index before = 0;
  for (const Index size : sizes) {
    fold_of_group.push_back(in_turn ? size_of(fold_of_group) % fold_count_
                                    : fold_at(before + size / 2, size_of(rows_), fold_count_));
    before += size;
  }
  for (const Index row : rows_) fold_of_row_[row] = fold_of_group[fold_of_row_[row]];
  tests_ = rows_;
}

// Replicates that were found go wherever the first of them goes.
void Holdout::follow_splits(const Samples& samples, const std::vector<Index>& groups,
                            const std::vector<Split>& splits) {
  const Index n = samples.given;
  tests_.clear();
  trains_.clear();
  fold_count_ = 0;

  for (const Split& split : splits) {
    const Index fold = fold_count_++;
    std::vector<bool> trained(n);
    std::vector<bool> tested(n);
    for (const IndexVector* part : {&split.train, &split.test}) {
      for (const Index i : *part) {
        require(i >= 0 && i < n, "cv split ", fold, " names row ", i, ", but X has ", n, " rows");
        require(part == &split.train || !trained[i], "cv split ", fold,
                " both trains and tests on row ", i);
        (part == &split.train ? trained : tested)[i] = true;
      }
    }
    require(split.train.size() > 0, "cv split ", fold, " has no training rows");
    std::vector<bool>& stored = trains_.emplace_back(samples.end());
    for (const Index row : rows_) stored[row] = trained[groups[row]];
    if (std::count(stored.begin(), stored.end(), true) == 0) continue;
    for (const Index row : rows_) {
      if (!tested[groups[row]] || fold_of_row_[row] >= 0) continue;
      fold_of_row_[row] = fold;
      tests_.push_back(row);
    }
    checkpoint();
  }
}

RowFilter Holdout::withholding(const std::vector<Index>& tested) const {
  return [this, &tested](Index query, Index row) { return informs(row, tested[query]); };
}

FoldList Holdout::folds(Index most_folds, Index most_tested) const {
  const Index count = std::min(most_folds, fold_count_);
  std::vector<Fold> merged;
  std::vector<Index> merged_into;
  for (Index i = 0; i < count; ++i) {
    merged.push_back({i * fold_count_ / count, (i + 1) * fold_count_ / count, {}});
    merged_into.resize(merged.back().end, i);
  }
  for (const Index row : tested(most_tested)) {
    merged[merged_into[fold_of_row_[row]]].tested.push_back(row);
  }
  FoldList list;
  for (Fold& fold : merged) {
    if (fold.tested.empty() || (fold.end - fold.first > 1 && training(fold).empty())) continue;
    fold.start = size_of(list.tested);
    list.tested.insert(list.tested.end(), fold.tested.begin(), fold.tested.end());
    list.folds.push_back(std::move(fold));
  }
  return list;
}

std::vector<Index> Holdout::pool(const FoldList& list, Index most) const {
  std::vector<Index> rows = spread_sample(rows_, most);
  // A sample can miss all the training rows of a fold that has few.
  for (const Fold& fold : list.folds) {
    if (size_of(rows_) <= most || !training(fold, rows).empty()) continue;
    for (const Index row : spread_sample(training(fold), most)) rows.push_back(row);
  }
  return rows;
}

std::vector<Index> Holdout::training(const Fold& fold, const std::vector<Index>& pool) const {
  std::vector<Index> rows;
  for (const Index row : pool) {
    Index part = fold.first;
    while (part < fold.end && trains(part, row)) ++part;
    if (part == fold.end) rows.push_back(row);
  }
  return rows;
}

}  // namespace localdr
