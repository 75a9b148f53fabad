#include "regression/holdout/plan.hpp"

#include <algorithm>
#include <random>
#include <unordered_map>

#include "support/job.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// However short a half-life is, choices rest on this many of the newest rows.
constexpr Index kFewestRemembered = 200;

// The order is the same whatever the order of the rows and the units of the columns.
void sort_by_values(const Samples& samples, const Targets& targets, std::vector<Index>& rows) {
  Index comparisons = 0;
  std::sort(rows.begin(), rows.end(), [&](Index a, Index b) {
    if (++comparisons % (1 << 20) == 0) checkpoint();
    for (const RowStore* values : {&targets.y, &samples.x}) {
      const auto [of_a, of_b] = std::mismatch(values->row(a), values->row(a + 1), values->row(b));
      if (of_a != values->row(a + 1)) return *of_a < *of_b;
    }
    return targets.weight(a) < targets.weight(b);
  });
}

// As scikit-learn's KFold: the first folds take the rows that are left over.
Index fold_at(Index place, Index rows, Index folds) {
  const Index size = rows / folds;
  const Index in_larger_folds = rows % folds * (size + 1);
  return place < in_larger_folds ? place / (size + 1) : (place - rows % folds) / size;
}

}  // namespace

std::vector<Index> spread_sample(const std::vector<Index>& rows, Index count) {
  const Index n = size_of(rows);
  if (n <= count) return rows;
  std::vector<Index> sample(count);
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): fits are repeatable
  for (Index i = 0; i < count; ++i) {
    const Index start = i * n / count;
    sample[i] = rows[start + static_cast<Index>(random()) % ((i + 1) * n / count - start)];
  }
  return sample;
}

Holdout::Holdout(const Samples& samples, const Targets& targets, Layout layout,
                 const CrossValidation& cv)
    : rows_(targets.present_rows()), fold_of_row_(samples.end(), -1) {
  const Index remembered = std::max(targets.memory().value_or(samples.end()), kFewestRemembered);
  if (size_of(rows_) > remembered) rows_.erase(rows_.begin(), rows_.end() - remembered);
  if (!cv.splits.empty()) {
    follow_splits(samples, cv.splits);
    return;
  }
  if (layout == Layout::kDealt) {
    sort_by_values(samples, targets, rows_);
    group_of_row_ = samples.groups;
  }
  cut_into_folds(samples, layout, cv.folds);
}

void Holdout::cut_into_folds(const Samples& samples, Layout layout, Index folds) {
  std::unordered_map<Index, Index> numbers;
  std::vector<Index> sizes;
  for (const Index row : rows_) {
    const auto [entry, added] = numbers.emplace(samples.groups[row], sizes.size());
    if (added) sizes.push_back(0);
    ++sizes[entry->second];
    fold_of_row_[row] = entry->second;
  }
  fold_count_ = std::min(folds, size_of(sizes));
  if (fold_count_ < 2) return;

  // With the groups laid end to end as they first appear, each joins the fold that holds its
  // middle.
  const bool in_turn = layout == Layout::kDealt || size_of(sizes) == fold_count_;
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

void Holdout::follow_splits(const Samples& samples, const std::vector<Split>& splits) {
  const Index n = samples.given;
  std::vector<Index> row_of_arrival(n, -1);
  for (const Index row : rows_) row_of_arrival[samples.arrivals[row]] = row;

  for (const Split& split : splits) {
    const Index fold = fold_count_++;
    std::vector<bool> trained(n);
    for (const IndexVector* part : {&split.train, &split.test}) {
      for (const Index i : *part) {
        require(i >= 0 && i < n, "cv split ", fold, " names row ", i, ", but X has ", n, " rows");
        require(part == &split.train || !trained[i], "cv split ", fold,
                " both trains and tests on row ", i);
        if (part == &split.train) trained[i] = true;
      }
    }
    require(split.train.size() > 0, "cv split ", fold, " has no training rows");
    std::vector<bool>& stored = trains_.emplace_back(samples.end());
    for (const Index row : rows_) stored[row] = trained[samples.arrivals[row]];
    if (std::count(stored.begin(), stored.end(), true) == 0) continue;
    for (const Index i : split.test) {
      const Index row = row_of_arrival[i];
      if (row < 0 || fold_of_row_[row] >= 0) continue;
      fold_of_row_[row] = fold;
      tests_.push_back(row);
    }
    checkpoint();
  }
}

RowFilter Holdout::withholding(const std::vector<Index>& tested) const {
  return [this, &tested](Index query, Index row) {
    return group_of_row_.empty() ? trains(fold_of_row_[tested[query]], row)
                                 : group_of_row_[row] != group_of_row_[tested[query]];
  };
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

std::vector<Index> Holdout::training(const Fold& fold) const {
  std::vector<Index> rows;
  for (const Index row : rows_) {
    Index part = fold.first;
    while (part < fold.end && trains(part, row)) ++part;
    if (part == fold.end) rows.push_back(row);
  }
  return rows;
}

}  // namespace localdr
