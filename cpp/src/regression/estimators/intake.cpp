#include "regression/estimators/intake.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "regression/screening/references.hpp"
#include "regression/screening/support.hpp"

namespace localdr {

namespace {

// Witnesses are looked for this many rows away, since some outputs are seldom measured.
constexpr Index kRowsRemembered = 100;
// A passing shift fills less than half of this many rows.
constexpr Index kRowsAroundShift = 20;
// It has passed when this many rows in succession are back at the old level.
constexpr Index kRowsBack = 3;
// It is worth deriving again only if the shift was gross beside this share of the output's spread.
constexpr double kLeastHarm = 0.5;

}  // namespace

Intake::Intake(const FittedModel& model, Samples later, Outliers mode, const Execution& execution)
    : model_(model), later_(std::move(later)) {
  const Samples& stored = model.samples();
  const bool has_gaps = later_.x.matrix().hasNaN();
  // So many rows can judge each other, when everything is derived again.
  if (later_.size() > stored.size() || (has_gaps && !model.inputs())) return;
  judged_ = true;
  later_.recent_surprises = stored.recent_surprises;
  const bool screens =
      mode == Outliers::kAuto && model.inputs() && stored.size() >= kFewestScreened;
  if (later_.size() == 0 || !(screens || has_gaps)) return;

  Matrix fill_deviations;
  const Matrix predictions = model.predict(later_.x.matrix(), execution, nullptr, &fill_deviations);
  const Matrix surprises = measure_surprises(predictions, fill_deviations);
  if (!screens) return;
  recent_ = std::min(stored.recent_surprises.rows(), stored.size());
  surprises_.resize(recent_ + later_.size(), surprises.cols());
  if (recent_ > 0) surprises_.topRows(recent_) = stored.recent_surprises.bottomRows(recent_);
  surprises_.bottomRows(later_.size()) = surprises;
  later_.recent_surprises = surprises_.bottomRows(std::min(kRowsRemembered, surprises_.rows()));

  for (Index row = 0; row < later_.size(); ++row) judge_row(row, predictions, execution);
  pardon_earlier_rows();
  find_passing_shift(execution);
}

// Also fills the gaps, and lowers the shares of the rows that had them.
Matrix Intake::measure_surprises(const Matrix& predictions, const Matrix& fill_deviations) {
  const InputModel& inputs = *model_.inputs();
  const Index q = later_.outputs();
  Matrix surprises = Matrix::Zero(later_.size(), q + 1);
  Table workspace;
  for (Index row = 0; row < later_.size(); ++row) {
    inputs.columns.fill(later_.x.row(row));
    departures_.push_back(inputs.worst_departure(later_, row, workspace));
    surprises(row, q) = departures_.back().size * kGrossError / Departure::kWild;
    for (Index j = 0; j < q; ++j) {
      const double scale = model_.error_scale(j);
      if (later_.shares.row(row)[j] == 0 || scale == 0) continue;
      later_.shares.row(row)[j] = filled_share(fill_deviations(row, j), scale);
      surprises(row, j) =
          clamp_to_finite(clamp_to_finite(later_.y.row(row)[j] - predictions(row, j)) /
                          std::max(scale, fill_deviations(row, j)));
    }
  }
  return surprises;
}

std::pair<const Samples&, Index> Intake::row_at(Index place) const {
  if (place >= recent_) return {later_, place - recent_};
  return {model_.samples(), model_.samples().end() - recent_ + place};
}

Index Intake::sample_at(Index place) const {
  const auto label_at = [&](Index i) { return row_at(i).first.labels[row_at(i).second]; };
  Index scans = 0;
  for (Index i = std::max<Index>(place - kWitnesses, 0);
       i <= place + kWitnesses && i < surprises_.rows(); ++i)
    scans += label_at(i) == label_at(place) ? 1 : 0;
  return scans <= kMostScans ? label_at(place) : Samples::kNoLabel;
}

// A value that is repeated exactly is a code or a stuck sensor, and no witness. The scans of a
// sample are one witness, and none for each other.
double Intake::borne_out_in_time(Index place, Index column) const {
  const Samples& stored = model_.samples();
  const auto values_at = [&](Index i) {
    const auto [rows, row] = row_at(i);
    return column < later_.outputs() ? rows.y.row(row) + column : rows.x.row(row);
  };
  Index col = 0;
  if (column == later_.outputs()) {
    Table workspace;
    col = place < recent_ ? model_.inputs()
                                ->worst_departure(stored, stored.end() - recent_ + place, workspace)
                                .column
                          : departures_[place - recent_].column;
  }
  std::vector<double> others;
  std::set<Index> heard{sample_at(place)};
  for (Index step = 1; step <= kRowsRemembered; ++step) {
    for (const Index other : {place - step, place + step}) {
      if (other < 0 || other >= surprises_.rows() || size_of(others) == kWitnesses) continue;
      if (std::isnan(values_at(other)[col])) continue;
      const Index sample = sample_at(other);
      if (sample != Samples::kNoLabel && !heard.insert(sample).second) continue;
      others.push_back(values_at(other)[col] == values_at(place)[col] ? 0
                                                                      : surprises_(other, column));
    }
  }
  return borne_out(surprises_(place, column), others);
}

// Far from the stored rows a prediction may be off, and near a sharp feature its neighbours' are
// too.
bool Intake::borne_out_nearby(Index row, Index output, const Execution& execution) const {
  const Samples& stored = model_.samples();
  const Eigen::Map<const Matrix> x(later_.x.row(row), 1, later_.inputs());
  const double y = later_.y.row(row)[output];
  const Diagnosis found = model_.diagnose(x, execution);
  const Index sample = sample_at(recent_ + row);
  std::vector<double> errors;
  for (const Index other : model_.nearest_rows(x, kWitnesses, execution)) {
    const double value = stored.y.row(other)[output];
    const double step = found.coef.row(0)
                            .segment(output * x.cols(), x.cols())
                            .dot(stored.x.matrix().row(other) - x.row(0));
    const double error = value - found.prediction(0, output) - step;
    const bool same_sample = sample != Samples::kNoLabel && stored.labels[other] == sample;
    errors.push_back(std::isfinite(error) && value != y && !same_sample ? error : 0);
  }
  const double error = y - found.prediction(0, output);
  const bool strange = std::abs(departures_[row].size) > Departure::kSuspicious;
  const double remoteness = strange || found.limits.neighbor_distance == 0
                                ? 1
                                : found.neighbor_distance[0] / found.limits.neighbor_distance;
  return std::abs(error) <=
         kGrossError * std::max({borne_out(error, errors), remoteness * model_.error_scale(output),
                                 kShareOfLevel * std::abs(found.prediction(0, output) -
                                                          model_.median(output))});
}

void Intake::judge_row(Index row, const Matrix& predictions, const Execution& execution) {
  const Index q = later_.outputs();
  const auto is_gross = [&](Index column) {
    const double size = std::abs(surprises_(recent_ + row, column));
    if (size <= kGrossError) return false;
    if (size > kGrossError * borne_out_in_time(recent_ + row, column)) return true;
    later_.believed[row] = 1;
    return false;
  };
  std::vector<Index> wrong;
  for (Index j = 0; j < q; ++j) {
    if (is_gross(j) && !borne_out_nearby(row, j, execution)) wrong.push_back(j);
  }
  const Departure& departure = departures_[row];
  const bool unproven = later_.shares.matrix().row(row).isZero(0) || later_.believed[row] == 1;
  const bool explains_errors = !wrong.empty() && std::abs(departure.size) > Departure::kSuspicious;
  if ((is_gross(q) && (departure.is_spike || unproven)) || explains_errors) {
    later_.believed[row] = 0;
    return later_.set_aside(departure.outlier(later_));
  }
  if (!wrong.empty()) later_.believed[row] = 0;
  for (const Index j : wrong) {
    later_.set_aside(
        {row, Outlier::Reason::kReference, j, later_.y.row(row)[j], predictions(row, j)});
  }
}

void Intake::pardon_earlier_rows() {
  const Samples& stored = model_.samples();
  for (const Outlier& outlier : stored.outliers) {
    const Index place = stored.row_of(outlier.row) - (stored.end() - recent_);
    if (place < 0) continue;
    bool borne = false;
    bool refuted = false;
    for (Index column = 0; column < surprises_.cols(); ++column) {
      const double size = std::abs(surprises_(place, column));
      if (size > kGrossError)
        (size <= kGrossError * borne_out_in_time(place, column) ? borne : refuted) = true;
    }
    if (borne && !refuted) pardoned_.push_back(outlier.row);
  }
}

// The errors are those of the model before it learnt these rows, around their median.
void Intake::find_passing_shift(const Execution& execution) {
  const Index first = std::max<Index>(recent_ - kRowsAroundShift, 0);
  const Index count = surprises_.rows() - first;
  Matrix x(count, later_.inputs());
  std::vector<Index> believed;
  for (Index i = 0; i < count; ++i) {
    const auto [rows, row] = row_at(first + i);
    x.row(i) = rows.x.matrix().row(row);
    const bool pardoned = first + i < recent_ &&
                          std::count(pardoned_.begin(), pardoned_.end(), rows.arrivals[row]) > 0;
    if ((rows.believed[row] != 0 || pardoned) && i < count - kRowsBack) believed.push_back(i);
  }
  if (believed.empty()) return;
  Matrix errors =
      model_.predict_from_rows_before(model_.samples().end() - recent_ + first, x, execution);
  for (Index j = 0; j < errors.cols(); ++j) {
    std::vector<double> known;
    for (Index i = 0; i < count; ++i) {
      const auto [rows, row] = row_at(first + i);
      errors(i, j) -= rows.y.row(row)[j];
      if (!std::isnan(errors(i, j))) known.push_back(errors(i, j));
    }
    if (size_of(known) <= kRowsBack) continue;
    const double level = quantile(known, 0.5);
    const double lately = (as_vector(known).tail(kRowsBack).array() - level).abs().maxCoeff();
    for (const Index i : believed) {
      if (std::abs(errors(i, j) - level) >
          kGrossError * std::max(lately, model_.spread(j) * kLeastHarm)) {
        disowned_.push_back(count - i);
        misled_outputs_.insert(j);
      }
    }
  }
}

// A model that was tuned on a run of mistakes can no longer tell that they were.
Index Intake::rows_to_wait() const {
  const Index rows = std::min(kRowsAroundShift, surprises_.rows());
  return (surprises_.bottomRows(rows).array().abs() > kGrossError).any() ? kRowsAroundShift : 0;
}

// Only all rows together can tell a new set point from a stuck sensor. Asking each time that the
// run has grown fourfold bounds the cost.
bool Intake::needs_a_closer_look() const {
  constexpr Index kFirstRun = 8;
  const auto run_of = [](const Samples& rows) {
    const auto newest = rows.input_weights.rbegin();
    return std::find_if(newest, newest + rows.size(), [](double weight) { return weight > 0; }) -
           newest;
  };
  const Index before = run_of(later_) == later_.size() ? run_of(model_.samples()) : 0;
  Index next = kFirstRun;
  while (next <= before) next *= 4;
  return !disowned_.empty() || before + run_of(later_) >= next;
}

Samples Intake::all_rows(std::optional<Index> max_samples) const {
  Samples all = model_.samples().live();
  for (const Index arrival : pardoned_) all.believed[all.row_of(arrival)] = 1;
  all.append(later_);
  for (const Index back : disowned_) all.believed[all.end() - back] = 0;
  // Their surprises would have them pardoned again.
  if (!disowned_.empty()) all.recent_surprises.setZero();
  all = std::move(all).newest(max_samples);
  // A window can outlast a dead sensor's last reading. Its fillings then stand for readings.
  std::vector<Index> missing(all.inputs());
  for (Index row = 0; row < all.end(); ++row) {
    for (const Index col : all.gaps[row]) missing[col] += std::isnan(all.x.row(row)[col]) ? 0 : 1;
  }
  const auto is_dead = [&](Index col) { return missing[col] == all.end(); };
  for (std::vector<Index>& gaps : all.gaps)
    gaps.erase(std::remove_if(gaps.begin(), gaps.end(), is_dead), gaps.end());
  return all;
}

}  // namespace localdr
