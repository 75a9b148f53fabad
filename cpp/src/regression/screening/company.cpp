#include "regression/screening/company.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>

#include "regression/holdout/plan.hpp"
#include "support/chance.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

// Inputs are cut off this many standard deviations out, so that no wild one decides the distance.
constexpr double kFarthestCompared = 3;

// A fixed shuffle, so that ties in distance do not follow the order of the rows.
std::uint32_t lot_of(Index place) { return static_cast<std::uint32_t>(place) * 2654435761U; }

}  // namespace

// For the rows that are nearest by their inputs, and by their levels: how many of the first, second
// and later ones were off alike. It sums over the suspects that hold one value.
struct Company::Tally {
  double rate() const { return asked > 0 ? rates / static_cast<double>(asked) : 0; }

  double chance() const {
    // Suspects with one value are each other's witnesses, which counts every pair twice.
    const Index repeats = asked > 1 ? 2 : 1;
    double least = 1;
    for (const auto& by_rank : alike) {
      for (Index rank = 0, hits = 0; rank < kWitnesses; ++rank) {
        hits += by_rank[rank];
        least =
            std::min(least, chance_of_hits(hits / repeats, (rank + 1) * asked / repeats, rate()));
      }
    }
    return least;
  }

  std::array<std::array<Index, kWitnesses>, 2> alike{};
  Index asked = 0;
  // The sum, over those asked, of the share of all rows that are off alike.
  double rates = 0;
};

Company::Company(const Samples& samples, const ColumnModel& columns, std::vector<Index> compared,
                 const std::vector<Index>& groups, bool in_time)
    : samples_(samples),
      columns_(columns),
      compared_(std::move(compared)),
      groups_(groups),
      in_time_(in_time) {}

void Company::standardize(Index row, double* out) const {
  columns_.standardize(samples_.x.row(row), out);
  Row values(out, samples_.inputs());
  values = values.min(kFarthestCompared).max(-kFarthestCompared);
}

void Company::ask_similar_rows(Index row, const Evidence& evidence,
                               const std::vector<Index>& by_error, Tally& tally) {
  const double error = evidence.errors[row];
  const auto is_alike = [&](Index other) { return is_off_alike(error, evidence.errors[other]); };
  const auto may_witness = [&](Index other) {
    return groups_[other] != groups_[row] && !std::isnan(evidence.errors[other]);
  };
  // The witnesses, and their places among the compared rows.
  std::vector<std::pair<Index, Index>> witnesses;
  Index alike = 0;
  for (Index i = 0; i < size_of(compared_); ++i) {
    if (!may_witness(compared_[i])) continue;
    witnesses.emplace_back(compared_[i], i);
    alike += is_alike(compared_[i]) ? 1 : 0;
  }
  // A sample of many rows may hold none of a rare regime, so those furthest off join it.
  for (Index i = 0; i < size_of(by_error) && alike < kWitnesses; ++i) {
    const Index other = by_error[error < 0 ? i : size_of(by_error) - 1 - i];
    if (!is_alike(other)) break;
    if (!may_witness(other) || std::count(compared_.begin(), compared_.end(), other) > 0) continue;
    witnesses.emplace_back(other, -1);
    ++alike;
  }
  ++tally.asked;
  if (alike == 0) return;
  tally.rates += static_cast<double>(alike) / static_cast<double>(witnesses.size());

  if (inputs_.rows() == 0) {
    inputs_.resize(size_of(compared_), samples_.inputs());
    for (Index i = 0; i < inputs_.rows(); ++i) standardize(compared_[i], inputs_.data(i));
  }
  Table own(2, samples_.inputs());
  standardize(row, own.data());
  const auto by_inputs = [&](Index other, Index place) {
    if (place < 0) standardize(other, own.data(1));
    const auto step =
        ConstRow(place < 0 ? own.data(1) : inputs_.data(place), own.cols()) - own.row();
    return step.square().sum() - (evidence.column ? std::pow(step[*evidence.column], 2) : 0);
  };
  std::vector<std::tuple<double, std::uint32_t, Index>> ranking(witnesses.size());
  for (std::size_t kind = 0; kind < tally.alike.size(); ++kind) {
    for (Index i = 0; i < size_of(witnesses); ++i) {
      const auto [other, place] = witnesses[i];
      const double distance =
          kind == 0 ? by_inputs(other, place)
                    : (evidence.levels.row(other) - evidence.levels.row(row)).cwiseAbs().sum();
      ranking[i] = {distance, lot_of(i), other};
    }
    std::make_heap(ranking.begin(), ranking.end(), std::greater());
    std::vector<Index> heard;
    for (auto end = ranking.end(); end != ranking.begin() && size_of(heard) < kWitnesses; --end) {
      std::pop_heap(ranking.begin(), end, std::greater());
      const Index other = std::get<2>(end[-1]);
      if (std::count(heard.begin(), heard.end(), groups_[other]) > 0) continue;
      tally.alike[kind][heard.size()] += is_alike(other) ? 1 : 0;
      heard.push_back(groups_[other]);
    }
  }
}

// A value that is held from row to row is one witness, as a group is.
double Company::chance_in_time(const Suspect& suspect, const Evidence& evidence,
                               double rate) const {
  const Index row = suspect.outlier.row;
  const RowStore& values =
      suspect.outlier.reason == Outlier::Reason::kReference ? samples_.y : samples_.x;
  const auto run_towards = [&](Index step) {
    Run run;
    for (Index other = row + step, last = row;
         other >= 0 && other < samples_.end() && !run.is_full() &&
         std::abs(other - row) <= kMostCompared;
         other += step) {
      if (std::isnan(evidence.errors[other]) || groups_[other] == groups_[last] ||
          values.row(other)[suspect.outlier.column] == values.row(last)[suspect.outlier.column])
        continue;
      run.add(is_off_alike(evidence.errors[row], evidence.errors[other]));
      last = other;
    }
    return run;
  };
  return chance_of_run(run_towards(-1), run_towards(1), rate);
}

std::vector<bool> Company::vouch(const std::vector<Suspect>& suspects, const Evidence& evidence) {
  std::vector<Index> by_error;
  for (Index row = 0; row < size_of(evidence.errors); ++row) {
    if (std::abs(evidence.errors[row]) > 0) by_error.push_back(row);
  }
  std::stable_sort(by_error.begin(), by_error.end(),
                   [&](Index a, Index b) { return evidence.errors[a] < evidence.errors[b]; });
  std::map<double, std::vector<Index>> by_value;
  for (Index i = 0; i < size_of(suspects); ++i) by_value[suspects[i].outlier.value].push_back(i);

  std::vector<bool> verdicts(suspects.size());
  for (const auto& [value, holders] : by_value) {
    // A code that stands in for a long stretch of a slow series has company, but is still a code.
    if (holders.size() > 1 && suspects[holders[0]].is_absurd) continue;
    Tally tally;
    double size = 0;
    for (const Index i : spread_sample(holders, kWitnesses)) {
      ask_similar_rows(suspects[i].outlier.row, evidence, by_error, tally);
      size = std::max(size, suspects[i].size);
    }
    // What most rows do is no mistake.
    const bool real = tally.rate() > 0.5 || is_beyond_chance(tally.chance(), size);
    for (const Index i : holders) {
      verdicts[i] =
          real || (in_time_ && is_beyond_chance(chance_in_time(suspects[i], evidence, tally.rate()),
                                                suspects[i].size));
    }
    checkpoint();
  }
  return verdicts;
}

}  // namespace localdr
