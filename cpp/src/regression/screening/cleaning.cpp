#include "regression/screening/cleaning.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "regression/screening/readings.hpp"
#include "regression/screening/references.hpp"
#include "regression/screening/replicates.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

void require_values(const RowStore& values, const char* name) {
  for (Index j = 0; j < values.cols(); ++j) {
    require(!values.matrix().col(j).array().isNaN().all(), "column ", j, " of ", name,
            " has no values: it is NaN in every row of positive weight");
  }
}

// The steps of cleaning, and what each leaves for the next.
class Cleaner {
 public:
  Cleaner(Job& job, Samples& samples, Outliers mode,
          const std::function<std::vector<View>()>& make_views)
      : job_(job),
        samples_(samples),
        mode_(mode),
        make_views_(make_views),
        suspects_(screens() ? set_aside_far_readings(samples) : std::vector<Suspect>()),
        order_(samples),
        error_scales_(Vector::Zero(samples.outputs())) {}

  // Suspect inputs are set aside at once, so that they spoil no model. They are judged after the
  // references, whose errors may show that a suspect input is real.
  Cleaned run() && {
    fill_gaps();
    find_relations(job_, samples_, order_);
    if (screens()) find_contradicted_inputs();
    std::vector<Outlier> wrong = screen_references();
    if (!suspects_.empty() && take_back_real_inputs()) wrong = screen_references();
    InputModel inputs = held_out().calibrated(columns());
    for (const Index row : real_rows_) inputs.admit(samples_.x.matrix().row(row));
    for (const Outlier& outlier : wrong) samples_.set_aside(outlier);
    order_.check_sorted(samples_);
    return {std::move(order_), std::move(inputs), error_scales_, mode_};
  }

 private:
  bool screens() const { return mode_ == Outliers::kAuto; }
  bool has_gaps() const {
    return std::any_of(samples_.gaps.begin(), samples_.gaps.end(),
                       [](const auto& gaps) { return !gaps.empty(); });
  }

  // Both models are made when they are first needed after a change of the inputs.
  const ColumnModel& columns() {
    return columns_ ? *columns_ : columns_.emplace(fit_columns(samples_, order_.by_value));
  }
  const HeldOutColumns& held_out(const std::vector<bool>& unseen = {}) {
    const auto in_use = [&](Index row) { return samples_.input_weights[row] > 0; };
    return held_out_ ? *held_out_
                     : held_out_.emplace(job_, samples_, Holdout(samples_, order_, in_use), unseen);
  }

  void set_aside(const std::vector<Suspect>& suspects) {
    for (const Suspect& suspect : suspects) {
      samples_.set_aside(suspects_.emplace_back(suspect).outlier);
      columns_.reset();
      held_out_.reset();
    }
  }

  void set_aside_only(const std::vector<Suspect>& suspects) {
    samples_.restore();
    suspects_ = suspects;
    for (const Suspect& suspect : suspects) samples_.set_aside(suspect.outlier);
    columns_.reset();
    fill_gaps();
  }

  void fill_gaps() {
    if (!has_gaps()) return;
    const ColumnModel& model = columns();
    const auto fill = [&](Index begin, Index end) {
      for (Index row = begin; row < end; ++row) samples_.fill(row, model);
    };
    parallel_for(job_, samples_.end(), screening_chunk(samples_.inputs()), [&] { return fill; });
    samples_.expect_fillings();
  }

  // As a multiple of its limit, for a reading that is set aside. It is 0 unless the rest of its row
  // determines it.
  double departure_of(const Outlier& reading) {
    const InputModel* model = held_out().model_for(reading.row);
    if (!model || model->determined[reading.column] == 0) return 0;
    return model->judge(samples_.with_gaps(reading.row), reading.column, reading.value).size;
  }

  // The first `far` suspects are far from their columns' ranges. Those that the first look adds
  // stay suspect only if the held-out models agree.
  void find_contradicted_inputs() {
    const Index far = size_of(suspects_);
    const FirstLook look(samples_, order_.by_value);
    set_aside(look.readings);
    if (size_of(suspects_) > far) fill_gaps();
    strangeness_ = held_out(look.stands_apart).inspect(job_, samples_);
    std::vector<Suspect> found =
        contradicted_readings(samples_, held_out(), strangeness_.departures);
    for (const Suspect& suspect : found) strangeness_.departures[suspect.outlier.row] = 0;
    for (Index i = 0; i < size_of(suspects_); ++i) {
      Suspect suspect = suspects_[i];
      const bool has_rest = 2 * size_of(samples_.gaps[suspect.outlier.row]) <= samples_.inputs();
      if (i >= far || (has_rest && !suspect.is_absurd))
        suspect.size = std::max(i < far ? suspect.size : 0, departure_of(suspect.outlier));
      if (suspect.size > 1) found.push_back(suspect);
    }
    const std::vector<Suspect> rows = wrong_rows(samples_, held_out(), strangeness_.departures);
    found.insert(found.end(), rows.begin(), rows.end());
    if (!rows.empty()) held_out_.reset();
    if (size_of(found) > far || size_of(suspects_) > far) set_aside_only(found);
  }

  // Only the scans of a sample are held out together. The rest of its batch, and its neighbours in
  // time, may predict a row and be its company.
  Holdout plan_for(const std::function<bool(Index)>& covers) const {
    RowOrder order = order_;
    order.is_series = false;
    order.largest_group = most_replicates(samples_.size());
    return {samples_, order, covers};
  }

  Company company_for(const Holdout& plan, const std::vector<Index>& groups) {
    const auto order = order_.is_series   ? Company::Order::kSeries
                       : order_.is_sorted ? Company::Order::kNone
                                          : Company::Order::kTime;
    return {samples_, columns(), spread_sample(plan.rows(), Company::kMostCompared), groups, order};
  }

  // It sets the rows' predictions and shares, and leaves the wrong values to the caller.
  std::vector<Outlier> screen_references() {
    // Beyond this, the rows' inner products cost more than the screen's local fits.
    constexpr Index kMostRowsForShortcut = 1000;
    std::vector<Outlier> wrong;
    if (samples_.classes > 0 || !(screens() || has_gaps())) return wrong;
    std::vector<View> views = make_views_();
    for (Index j = 0; j < samples_.outputs(); ++j) {
      const Holdout plan = plan_for([&](Index row) { return samples_.shares.row(row)[j] > 0; });
      if (plan.rows().empty()) continue;
      for (View& view : views) {
        view.prepare_search(samples_);
        if (samples_.size() <= kMostRowsForShortcut)
          view.prepare_shortcut(view.set(samples_, {samples_, {j}, true}),
                                kUsualLocality.n_neighbors);
      }
      const std::vector<Index> groups = independent_references(samples_, plan.groups(), j);
      Company company = company_for(plan, groups);
      const ScreenedOutput found =
          screen_output(job_, samples_, j, views, plan, columns(), screens() ? &company : nullptr,
                        strangeness_.allowances);
      error_scales_[j] = found.scale;
      wrong.insert(wrong.end(), found.wrong.begin(), found.wrong.end());
    }
    return wrong;
  }

  // A real reading that is taken for a gap leaves its rows' references off alike, and by more than
  // the filling explains.
  Matrix scaled_errors() const {
    const RowArray scales = error_scales_.transpose();
    const Matrix errors = ((samples_.y.matrix() - samples_.predictions.matrix()).array() *
                           samples_.shares.matrix().array().sqrt())
                              .rowwise() /
                          (scales > 0).select(scales, 1.0);
    // Gross errors are clipped. Otherwise their shares alone would make the filled rows similar.
    return errors.array().isNaN().select(0.0,
                                         errors.cwiseMin(kSuspectError).cwiseMax(-kSuspectError));
  }

  // The classes that have a row without one of these suspects. In any other class the suspect
  // values are typical, and so are real.
  std::set<Index> classes_without(const std::vector<Suspect>& suspects) const {
    std::vector<bool> ordinary(samples_.end(), true);
    for (const Suspect& suspect : suspects) ordinary[suspect.outlier.row] = false;
    std::set<Index> classes;
    for (Index row = 0; row < samples_.end(); ++row) {
      if (ordinary[row]) classes.insert(samples_.class_of(row));
    }
    return classes;
  }

  // Returns whether anything changed.
  bool take_back_real_inputs() {
    const Holdout plan = plan_for([](Index /*row*/) { return true; });
    Company company = company_for(plan, plan.groups());
    const bool classes = samples_.classes > 0;
    const Matrix references = samples_.y.matrix().array().isNaN().select(0.0, samples_.y.matrix());
    Evidence of_rows{strangeness_.departures, references, {}};
    Evidence of_readings{{}, classes ? references : scaled_errors(), {}};
    // Rows are compared as they were given, so that several readings can show one regime. Absurd
    // readings stay out, since sensors that fail together show the same code.
    for (const auto& [outlier, size, is_absurd] : suspects_) {
      if (outlier.is_reading() && !is_absurd)
        samples_.x.row(outlier.row)[outlier.column] = outlier.value;
    }
    std::vector<Suspect> judged = suspects_;
    const bool merged = merge_into_rows(judged, samples_.inputs());
    std::map<std::optional<Index>, std::vector<Suspect>> by_column;
    for (const Suspect& suspect : judged) {
      const auto& [row, reason, column, value, expected, whole] = suspect.outlier;
      by_column[whole ? std::nullopt : std::optional(column)].push_back(suspect);
      if (whole) of_rows.errors[row] = std::fmax(of_rows.errors[row], suspect.size);
    }
    std::vector<Suspect> wrong;
    for (const auto& [column, suspects] : by_column) {
      of_readings.column = column;
      of_readings.errors.assign(samples_.end(), 0);
      for (const Suspect& suspect : suspects) {
        of_readings.errors[suspect.outlier.row] = suspect.outlier.value - suspect.outlier.expected;
      }
      const std::vector<bool> real = company.are_real(suspects, column ? of_readings : of_rows);
      const std::set<Index> ordinary = classes ? classes_without(suspects) : std::set<Index>();
      for (Index i = 0; i < size_of(suspects); ++i) {
        const Index row = suspects[i].outlier.row;
        const bool is_typical = classes && ordinary.count(samples_.class_of(row)) == 0;
        if (real[i] || is_typical) {
          real_rows_.push_back(row);
        } else {
          wrong.push_back(suspects[i]);
        }
      }
    }
    const bool changes = merged || wrong.size() < judged.size();
    if (changes) {
      set_aside_only(wrong);
      held_out_.reset();
    }
    fill_gaps();
    return changes;
  }

  Job& job_;
  Samples& samples_;
  const Outliers mode_;
  const std::function<std::vector<View>()>& make_views_;
  // The inputs that are set aside.
  std::vector<Suspect> suspects_;
  RowOrder order_;
  std::optional<ColumnModel> columns_;
  std::optional<HeldOutColumns> held_out_;
  // Of the rows without their suspect readings.
  Strangeness strangeness_;
  // The rows whose suspect inputs were real. The limits are widened to admit queries like them.
  std::vector<Index> real_rows_;
  Vector error_scales_;
};

}  // namespace

Cleaned clean(Job& job, Samples& samples, Outliers mode,
              const std::function<std::vector<View>()>& make_views) {
  require_values(samples.x, "X");
  require_values(samples.y, "y");
  Cleaned cleaned = Cleaner(job, samples, mode, make_views).run();
  for (Index j = 0; j < samples.outputs(); ++j) {
    require(samples.shares.matrix().col(j).maxCoeff() > 0, "column ", j,
            " of y has values only in rows whose inputs are wrong");
  }
  return cleaned;
}

}  // namespace localdr
