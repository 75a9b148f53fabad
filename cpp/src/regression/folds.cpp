#include "regression/folds.hpp"

#include <algorithm>
#include <unordered_map>

#include "regression/count_search.hpp"
#include "support/job.hpp"
#include "support/validation.hpp"

namespace localdr {

Folds::Folds(const TrainingRows& rows, const CrossValidation& cv) : cv_(cv) {
  std::vector<Test> tests;
  if (cv.splits.empty()) {
    require(cv.folds >= 2, "cv must be at least 2 folds, got ", cv.folds);
    require(rows.arrivals() >= cv.folds, "cv=", cv.folds,
            " needs as many rows as folds, got n_samples=", rows.arrivals());
    cv.groups.size() == 0 ? label_rows(rows) : label_groups(rows);
    for (Index row = 0; row < rows.size(); ++row) tests.push_back({label_of_row_[row], row});
    std::stable_sort(tests.begin(), tests.end(),
                     [](const Test& a, const Test& b) { return a.label < b.label; });
  } else {
    tests = tests_of_splits(rows);
  }
  const auto all = static_cast<Index>(tests.size());
  require(all >= 2, "cv must test at least 2 rows of positive weight, got ", all);

  for (const Index i : spread_sample(all, kMostTested)) {
    const Test& test = tests[i];
    if (labels_.empty() || labels_.back() != test.label) {
      labels_.push_back(test.label);
      starts_.push_back(static_cast<Index>(tested_.size()));
    }
    tested_.push_back(test.row);
  }
  starts_.push_back(static_cast<Index>(tested_.size()));
}

// As scikit-learn's KFold: the first folds take the rows that are left over.
void Folds::label_rows(const TrainingRows& rows) {
  const Index n = rows.size();
  for (Index fold = 0; fold < cv_.folds; ++fold) {
    label_of_row_.insert(label_of_row_.end(), n / cv_.folds + (fold < n % cv_.folds ? 1 : 0), fold);
  }
}

// With the groups laid end to end as they first appear, each joins the fold that holds its middle.
void Folds::label_groups(const TrainingRows& rows) {
  require(cv_.groups.size() == rows.arrivals(), "groups must have one entry for each of the ",
          rows.arrivals(), " rows, got ", cv_.groups.size());
  std::unordered_map<Index, Index> numbers;
  std::vector<Index> sizes;
  for (Index row = 0; row < rows.size(); ++row) {
    const auto [entry, added] = numbers.emplace(cv_.groups[rows.arrival(row)], sizes.size());
    if (added) sizes.push_back(0);
    ++sizes[entry->second];
    label_of_row_.push_back(entry->second);
  }
  require(sizes.size() >= 2, "groups must hold at least 2 groups of positive weight, got 1");
  if (static_cast<Index>(sizes.size()) <= cv_.folds) return;
  std::vector<Index> fold_of_group;
  Index before = 0;
  for (const Index size : sizes) {
    fold_of_group.push_back((2 * before + size) * cv_.folds / (2 * rows.size()));
    before += size;
  }
  for (Index& label : label_of_row_) label = fold_of_group[label];
}

std::vector<Folds::Test> Folds::tests_of_splits(const TrainingRows& rows) {
  const Index n = rows.arrivals();
  row_of_arrival_.assign(n, -1);
  for (Index row = 0; row < rows.size(); ++row) row_of_arrival_[rows.arrival(row)] = row;

  std::vector<Test> tests;
  std::vector<Index> last_trained_in(n, -1);
  std::vector<bool> tested(rows.size());
  for (Index label = 0; label < static_cast<Index>(cv_.splits.size()); ++label) {
    const Split& split = cv_.splits[label];
    for (const IndexVector* part : {&split.train, &split.test}) {
      for (const Index i : *part) {
        require(i >= 0 && i < n, "cv split ", label, " names row ", i, ", but X has ", n, " rows");
        if (part == &split.train) last_trained_in[i] = label;
        require(part == &split.train || last_trained_in[i] != label, "cv split ", label,
                " both trains and tests on row ", i);
      }
    }
    require(split.train.size() > 0, "cv split ", label, " has no training rows");
    if (stored(split.train).empty()) continue;
    for (const Index row : stored(split.test)) {
      if (!tested[row]) tests.push_back({label, row});
      tested[row] = true;
    }
    checkpoint();
  }
  return tests;
}

std::vector<Index> Folds::stored(const IndexVector& arrivals) const {
  std::vector<Index> rows;
  for (const Index arrival : arrivals) {
    if (row_of_arrival_[arrival] >= 0) rows.push_back(row_of_arrival_[arrival]);
  }
  return rows;
}

std::vector<Index> Folds::training(Index fold) const {
  if (!cv_.splits.empty()) return stored(cv_.splits[labels_[fold]].train);
  std::vector<Index> rows;
  for (Index row = 0; row < static_cast<Index>(label_of_row_.size()); ++row) {
    if (label_of_row_[row] != labels_[fold]) rows.push_back(row);
  }
  return rows;
}

std::vector<Index> Folds::runs() const {
  constexpr Index kMostRuns = 10;
  // A run holds whole folds, unless there is only one.
  const Index units = size() > 1 ? size() : starts_.back();
  const Index count = std::min(units, kMostRuns);
  std::vector<Index> starts;
  for (Index run = 0; run <= count; ++run) {
    const Index unit = run * units / count;
    starts.push_back(size() > 1 ? starts_[unit] : unit);
  }
  return starts;
}

}  // namespace localdr
