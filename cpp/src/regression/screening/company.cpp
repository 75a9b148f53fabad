#include "regression/screening/company.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "regression/tuning/plan.hpp"
#include "support/chance.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

// Inputs are cut off this many standard deviations out, so that no wild one decides the distance.
constexpr double kFarthestCompared = 3;

// By the evidence's levels, by all inputs, and along one direction of the inputs.
constexpr Index kSimilarities = 3;

// It takes about this many mistakes that lie together to look like a real effect.
constexpr double kLuckyCluster = 4;

double count_alike(const std::vector<double>& sorted_errors, double error) {
  const auto [least, most] = std::minmax({error * kAlike, error / kAlike});
  return static_cast<double>(std::upper_bound(sorted_errors.begin(), sorted_errors.end(), most) -
                             std::lower_bound(sorted_errors.begin(), sorted_errors.end(), least));
}

// A fixed shuffle, so that ties in distance do not follow the order of the rows.
std::uint32_t shuffled(Index place) { return static_cast<std::uint32_t>(place) * 2654435761U; }

}  // namespace

// For each kind of similarity: how many of the nearest, the second nearest and later peers were
// off alike. It sums over the suspects that hold one value.
struct Company::Tally {
  double rate() const { return suspects > 0 ? rates / static_cast<double>(suspects) : 0; }

  double chance() const {
    // Suspects with one value are each other's peers, which counts every pair twice.
    const Index repeats = suspects > 1 ? 2 : 1;
    double least = 1;
    for (const auto& by_rank : alike) {
      for (Index rank = 0, hits = 0; rank < kWitnesses; ++rank) {
        hits += by_rank[rank];
        least = std::min(least,
                         chance_of_hits(hits / repeats, (rank + 1) * suspects / repeats, rate()));
      }
    }
    return least;
  }

  std::array<std::array<Index, kWitnesses>, kSimilarities> alike{};
  bool by_inputs = true;
  Index suspects = 0;
  // The sum, over the suspects, of the share of all rows that are off alike.
  double rates = 0;
};

Company::Company(const Samples& samples, const ColumnModel& columns, std::vector<Index> compared,
                 const std::vector<Index>& groups, Order order)
    : samples_(samples),
      columns_(columns),
      compared_(std::move(compared)),
      groups_(groups),
      order_(order) {}

void Company::standardize(Index row, double* out) const {
  columns_.standardize(samples_.x.row(row), out);
  Row values(out, samples_.inputs());
  values = values.min(kFarthestCompared).max(-kFarthestCompared);
}

// The compared rows, and some more that are off alike, since a sample may miss a rare regime.
std::vector<Company::Peer> Company::peers_of(const Suspect& suspect, const Evidence& evidence,
                                             const std::vector<Index>& by_error) const {
  const Index row = suspect.outlier.row;
  const double error = evidence.errors[row];
  // The rows in a stretch of a slow series are similar, so a code that fills one would look real.
  Index first = row;
  Index last = row;
  if (suspect.is_absurd && order_ == Order::kSeries) {
    const auto holds_it = [&](Index other) {
      return other >= 0 && other < samples_.end() && is_off_alike(error, evidence.errors[other]);
    };
    while (holds_it(first - 1)) --first;
    while (holds_it(last + 1)) ++last;
  }
  std::vector<Peer> peers;
  Index alike = 0;
  const auto add = [&](Index other, Index place) {
    if (groups_[other] == groups_[row] || std::isnan(evidence.errors[other]) ||
        (other >= first && other <= last))
      return;
    peers.push_back({other, place, is_off_alike(error, evidence.errors[other])});
    alike += peers.back().is_alike ? 1 : 0;
  };
  for (Index i = 0; i < size_of(compared_); ++i) add(compared_[i], i);
  const double least = std::min(error * kAlike, error / kAlike);
  for (auto other =
           std::partition_point(by_error.begin(), by_error.end(),
                                [&](Index each) { return evidence.errors[each] <= least; });
       other != by_error.end() && alike < kWitnesses &&
       is_off_alike(error, evidence.errors[*other]);
       ++other) {
    if (std::count(compared_.begin(), compared_.end(), *other) == 0) add(*other, -1);
  }
  return peers;
}

// With many columns, few of a row's nearest neighbours share its regime. So the third distance is
// along the mean of the rows that are off alike. Each of those is projected on the others' mean.
Matrix Company::distances_to(Index row, const std::vector<Peer>& peers, const Evidence& evidence) {
  const Index p = samples_.inputs();
  if (inputs_.rows() == 0) {
    inputs_.resize(size_of(compared_), p);
    for (Index i = 0; i < inputs_.rows(); ++i) standardize(compared_[i], inputs_.data(i));
  }
  RowArray counted = RowArray::Ones(p);
  if (evidence.column) counted[*evidence.column] = 0;
  Table own(2, p);
  standardize(row, own.data());
  const auto inputs_of = [&](const Peer& peer) {
    if (peer.place < 0) standardize(peer.row, own.data(1));
    return ConstRow(peer.place < 0 ? own.data(1) : inputs_.data(peer.place), p) * counted;
  };
  RowArray sum = RowArray::Zero(p);
  double alike = 0;
  for (const Peer& peer : peers) {
    if (!peer.is_alike) continue;
    sum += inputs_of(peer);
    ++alike;
  }
  own.row() *= counted;
  const double own_score = (own.row() * sum).sum() / alike;
  Matrix distances(kSimilarities, peers.size());
  RowArray other(p);
  for (Index i = 0; i < size_of(peers); ++i) {
    other = inputs_of(peers[i]);
    const double square = squared_norm(other.data(), p);
    const double along = dot(other.data(), sum.data(), p);
    const double score =
        peers[i].is_alike ? (along - square) / std::max(alike - 1, 1.0) : along / alike;
    distances.col(i)
        << (evidence.levels.row(peers[i].row) - evidence.levels.row(row)).cwiseAbs().sum(),
        square - 2 * dot(other.data(), own.data(), p), std::abs(score - own_score);
  }
  return distances;
}

void Company::add_to_tally(Index row, const std::vector<Peer>& peers, const Evidence& evidence,
                           Tally& tally) {
  const auto alike = std::count_if(peers.begin(), peers.end(), std::mem_fn(&Peer::is_alike));
  ++tally.suspects;
  if (alike == 0) return;
  tally.rates += static_cast<double>(alike) / static_cast<double>(peers.size());
  const Matrix distances = distances_to(row, peers, evidence);
  std::vector<std::tuple<double, std::uint32_t, Index>> ranking(peers.size());
  // The scores of a few rows along their own direction agree whatever the rows are.
  const Index kinds = !tally.by_inputs ? 1 : alike < kFewestDistinct ? 2 : kSimilarities;
  for (Index kind = 0; kind < kinds; ++kind) {
    for (Index i = 0; i < size_of(peers); ++i) ranking[i] = {distances(kind, i), shuffled(i), i};
    std::make_heap(ranking.begin(), ranking.end(), std::greater());
    std::vector<Index> counted_groups;
    for (auto end = ranking.end(); end != ranking.begin() && size_of(counted_groups) < kWitnesses;
         --end) {
      std::pop_heap(ranking.begin(), end, std::greater());
      const Peer& peer = peers[std::get<2>(end[-1])];
      if (std::count(counted_groups.begin(), counted_groups.end(), groups_[peer.row]) > 0) continue;
      tally.alike[kind][counted_groups.size()] += peer.is_alike ? 1 : 0;
      counted_groups.push_back(groups_[peer.row]);
    }
  }
}

// A value that is held from row to row counts once, as a group does.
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
  const Run before = run_towards(-1);
  const Run after = run_towards(1);
  // In a short history a shift is much of all rows, and must not count as their rate of mistakes.
  const auto own = static_cast<double>(before.unbroken() + after.unbroken());
  const auto rows = static_cast<double>(compared_.size());
  return chance_of_run(before, after, (rate * rows - own) / std::max(rows - own, 1.0));
}

std::vector<bool> Company::are_real(const std::vector<Suspect>& suspects,
                                    const Evidence& evidence) {
  std::vector<Index> by_error;
  for (Index row = 0; row < size_of(evidence.errors); ++row) {
    if (std::abs(evidence.errors[row]) > 0) by_error.push_back(row);
  }
  std::stable_sort(by_error.begin(), by_error.end(),
                   [&](Index a, Index b) { return evidence.errors[a] < evidence.errors[b]; });
  std::map<double, std::vector<Index>> by_value;
  for (Index i = 0; i < size_of(suspects); ++i) by_value[suspects[i].outlier.value].push_back(i);

  std::vector<double> errors;
  errors.reserve(by_value.size());
  const auto error_of = [&](Index i) { return evidence.errors[suspects[i].outlier.row]; };
  for (const auto& [value, holders] : by_value) errors.push_back(error_of(holders[0]));
  std::sort(errors.begin(), errors.end());

  std::vector<bool> verdicts(suspects.size());
  std::vector<double> real_errors;
  for (const auto& [value, holders] : by_value) {
    const Suspect& holder = suspects[holders[0]];
    Tally tally;
    // Rows that are filled with one value have similar inputs whether it is real or a code.
    tally.by_inputs = !holder.outlier.whole_row || (holders.size() == 1 && !holder.is_absurd);
    double size = 0;
    for (const Index i : spread_sample(holders, kWitnesses)) {
      add_to_tally(suspects[i].outlier.row, peers_of(suspects[i], evidence, by_error), evidence,
                   tally);
      size = std::max(size, suspects[i].size);
    }
    // Of many mistakes that are alike, a few lie together by luck.
    const double tries = std::max(count_alike(errors, error_of(holders[0])) / kLuckyCluster, 1.0);
    // An error that most rows share is not a mistake.
    const bool real =
        (tally.rate() > 0.5 && !holder.is_absurd) || is_beyond_chance(tally.chance() * tries, size);
    if (real) real_errors.push_back(error_of(holders[0]));
    const bool may_be_a_shift = order_ != Order::kNone && !(holder.is_absurd && holders.size() > 1);
    for (const Index i : holders) {
      verdicts[i] = real || (may_be_a_shift &&
                             is_beyond_chance(chance_in_time(suspects[i], evidence, tally.rate()),
                                              suspects[i].size));
    }
    checkpoint();
  }

  // The rows at the edge of a regime have little company, but are off as the rest of it is.
  std::sort(real_errors.begin(), real_errors.end());
  for (Index i = 0; i < size_of(suspects); ++i) {
    if (2 * count_alike(real_errors, error_of(i)) >= count_alike(errors, error_of(i)) &&
        count_alike(real_errors, error_of(i)) > 1)
      verdicts[i] = true;
  }
  return verdicts;
}

}  // namespace localdr
