#include "regression/stack/stack.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace localdr {
namespace {

// Far more than a fit writes, and few enough that a damaged file cannot ask for many indexes.
constexpr Index kMostSavedMembers = 128;

// Weighted means and spreads, summed relative to the first value so that equal values stay exact.
class Averages {
 public:
  Averages(const Targets& targets, Index rows)
      : targets_(targets),
        first_(Matrix::Constant(rows, targets.outputs(), std::numeric_limits<double>::quiet_NaN())),
        sums_(Matrix::Zero(rows, targets.outputs())),
        squares_(sums_) {}

  void add(Index row, const double* values, double weight) {
    for (Index j = 0; j < first_.cols(); ++j) {
      if (std::isnan(first_(row, j))) first_(row, j) = values[j];
      const double offset = targets_.difference(values[j], first_(row, j), j);
      sums_(row, j) += weight * offset;
      squares_(row, j) += weight * offset * offset;
    }
  }

  Matrix means() const {
    return (first_.array() + sums_.array().rowwise() * targets_.scaling.units())
        .unaryExpr(&clamp_to_finite);
  }
  Matrix spreads() const { return (squares_.array() - sums_.array().square()).max(0.0).sqrt(); }

 private:
  const Targets& targets_;
  Matrix first_;
  Matrix sums_;
  Matrix squares_;
};

}  // namespace

Stack::Stack(Targets targets, std::vector<std::shared_ptr<Member>> members)
    : targets_(std::move(targets)), members_(std::move(members)) {
  find_lead();
}

Stack::Stack(const Record& record, const Samples& samples, const std::vector<View>& views)
    : targets_(record.record("targets"), samples) {
  require_intact(size_of(record.records("members")) <= kMostSavedMembers,
                 "it has too many members");
  double total = 0;
  for (const Record& member : record.records("members")) {
    const View& view = views[member.integer("view", 0, size_of(views) - 1)];
    total += members_.emplace_back(Member::from(member, {samples, view, targets_}))->weight();
  }
  find_lead();
  require_intact(std::abs(total - 1) < 1e-9 && (has_lead() || !record.has("trust")),
                 "its weights are out of range");
  if (record.has("trust"))
    trust_.emplace(record.record("trust"), views[lead().view].set(samples, targets_));
}

Record Stack::record() const {
  std::vector<Record> members;
  members.reserve(members_.size());
  for (const auto& member : members_) members.push_back(member->record());
  Record record;
  if (trust_) record.set("trust", trust_->record());
  record.set("targets", targets_.record()).set("members", std::move(members));
  return record;
}

void Stack::limit_trust(const Samples& samples, const std::vector<View>& views) {
  trust_.emplace(views[lead().view].set(samples, targets_), samples.groups);
}

Index Stack::spotters() const {
  return std::count_if(members_.begin(), members_.end(), std::mem_fn(&Member::spots_strangers));
}

void Stack::find_lead() {
  for (Index m = 0; m < size_of(members_); ++m) {
    if (members_[m]->view != members_[0]->view || !members_[m]->as_lead()) continue;
    const std::vector<Candidate>& candidates = members_[m]->candidates;
    for (Index c = 0; c < size_of(candidates); ++c) {
      double total = 0;
      bool heaviest = true;
      for (const Candidate& other : candidates) {
        if (!(other.locality == candidates[c].locality)) continue;
        total += other.weight;
        heaviest = heaviest && other.weight <= candidates[c].weight;
      }
      if (heaviest && total > lead_weight_)
        std::tie(lead_member_, lead_candidate_, lead_weight_) = std::tuple(m, c, total);
    }
  }
}

void Stack::prepare(const Samples& samples, std::vector<View>& views, bool shortcuts) const {
  for (const auto& member : members_)
    member->prepare(views[member->view], samples, targets_, shortcuts);
}

void Stack::follow(const Samples& samples, const std::vector<View>& views) {
  const Index first_new = targets_.y.rows();
  targets_.follow(samples);
  if (trust_) trust_->follow(views[lead().view].set(samples, targets_), first_new);
  for (auto& member : members_) {
    if (member.use_count() > 1) member = member->clone();
    member->follow({samples, views[member->view], targets_});
  }
}

Outcome Stack::evaluate(Job& job, const Samples& samples, const std::vector<View>& views,
                        const MatrixView& queries, bool slopes,
                        const std::function<void(Index, const Answer&)>& on_lead,
                        const RowFilter& filter) const {
  if (!trust_) return average(job, samples, views, queries, slopes, on_lead, filter);
  Context context(samples, views[lead().view], targets_);
  context.filter = filter;
  const Scaling& scaling = context.set.x_scaling;
  const Matrix of_columns =
      context.view.recipe().steps().empty() ? trust_->column_shares(scaling, queries) : Matrix();
  const Matrix pulled =
      of_columns.size() > 0 ? trust_->pulled_in(scaling, queries, of_columns) : Matrix();
  const MatrixView rows = pulled.size() > 0 ? MatrixView(pulled) : queries;

  Outcome outcome = average(job, samples, views, rows, slopes, on_lead, filter);
  Matrix storage;
  const MatrixView seen = context.view.see(rows, storage);
  hold_back(job, context, seen, trust_->shares(scaling, seen), outcome);
  if (pulled.size() == 0) return outcome;
  outcome.held_back = outcome.held_back.array() || (of_columns.array() < 1).rowwise().any();
  if (slopes) outcome.coef.array() *= of_columns.replicate(1, targets_.outputs()).array();
  return outcome;
}

void Stack::hold_back(Job& job, const Context& context, const MatrixView& seen,
                      const Matrix& shares, Outcome& outcome) const {
  std::vector<Index> rows;
  for (Index row = 0; row < shares.rows(); ++row) {
    if (shares.row(row).minCoeff() < 1) rows.push_back(row);
  }
  if (rows.empty()) return;
  const auto shrink = [&](Index i, const Neighborhood& nearby) {
    const Index row = rows[i];
    for (Index j = 0; j < targets_.outputs(); ++j) {
      const double share = shares(row, j);
      if (share == 1) continue;
      double offset = 0;
      for (Index n = 0; n < nearby.size(); ++n)
        offset += nearby.weights[n] * targets_.offset(nearby.rows[n], nearby.rows[0], j);
      const double mean = targets_.value_at(nearby.rows[0], j, offset);
      double& prediction = outcome.prediction(row, j);
      prediction = clamp_to_finite(mean + share * clamp_to_finite(prediction - mean));
      outcome.spread(row, j) *= share;
      const Index p = outcome.coef.cols() / targets_.outputs();
      if (outcome.coef.size() > 0) outcome.coef.row(row).segment(j * p, p) *= share;
    }
    outcome.held_back[row] = true;
  };
  const RowFilter filter = [&](Index i, Index row) {
    return !context.filter || context.filter(rows[i], row);
  };
  job.advance(-size_of(rows));  // the caller has not counted this search
  weigh_queries(job, lead().source(context), lead_fit().locality, seen(rows, Eigen::indexing::all),
                filter, [&] { return shrink; });
}

Outcome Stack::average(Job& job, const Samples& samples, const std::vector<View>& views,
                       const MatrixView& queries, bool slopes,
                       const std::function<void(Index, const Answer&)>& on_lead,
                       const RowFilter& filter) const {
  const Index rows = queries.rows();
  const Index q = targets_.outputs();
  const Index p = samples.inputs();
  Averages averages(targets_, rows);
  Matrix coef = Matrix::Zero(slopes ? rows : 0, q * p);
  Matrix log_distances = Matrix::Zero(rows, spotters());
  Index spotter = -1;
  Matrix storage;
  Table sums;
  Table workspace;

  // Members in a row that share a view add up their slopes in its units.
  for (Index m = 0; m < size_of(members_);) {
    const Index view = members_[m]->view;
    Context context(samples, views[view], targets_);
    context.filter = filter;
    const MatrixView seen = views[view].see(queries, storage);
    sums.set_zero(slopes ? rows * q : 0, context.set.inputs());
    for (; m < size_of(members_) && members_[m]->view == view; ++m) {
      const bool leads = on_lead && m == lead_member_;
      const bool spots = members_[m]->spots_strangers();
      spotter += spots ? 1 : 0;
      if (!leads && members_[m]->weight() == 0) continue;
      members_[m]->answer(
          job, context, seen, slopes, [&](Index row, Index c, const Answer& answer) {
            if (leads && c == lead_candidate_) on_lead(row, answer);
            if (spots) log_distances(row, spotter) = answer.log_distance;
            const double weight = members_[m]->candidates[c].weight;
            if (weight == 0) return;
            averages.add(row, answer.prediction, weight);
            if (slopes) axpy(weight, answer.slopes.data(), sums.data(row * q), q * sums.stride());
          });
    }
    for (Index i = 0; i < sums.rows(); ++i) {
      context.set.to_original_units(i % q, sums.row(i));
      Row(coef.data() + i * p, p) += ConstRow(
          views[view].recipe().pull_back(queries.row(i / q).data(), sums.data(i), workspace), p);
    }
  }
  return {averages.means(),       averages.spreads(),      std::move(coef), {},
          BoolVector::Zero(rows), std::move(log_distances)};
}

}  // namespace localdr
