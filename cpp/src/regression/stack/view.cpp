#include "regression/stack/view.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/row_coordinates.hpp"
#include "support/job.hpp"
#include "support/validation.hpp"

namespace localdr {

View::View(const Samples& samples, bool scale, std::vector<Step> steps)
    : recipe_(std::move(steps), *samples.layout) {
  follow_rows(samples);
  scaling_ = {rows(samples).matrix(), as_vector(samples.input_weights), scale};
}

View::View(const Record& record, const Samples& samples)
    : recipe_(steps_from(record.records("steps")), *samples.layout),
      scaling_(record.record("scaling"), recipe_.cols()) {
  follow_rows(samples);
  require_intact(scaling_.in_range(rows(samples).matrix(), as_vector(samples.input_weights)),
                 "its scaling does not fit its rows");
}

Record View::record() const {
  return Record().set("steps", records_of(recipe_.steps())).set("scaling", scaling_.record());
}

View View::weighted(const RowArray& weights) const {
  return {recipe_, rows_, scaling_.weighted(weights)};
}

View View::in_units(const RowArray& units) const {
  return {recipe_, rows_, scaling_.in_units(units)};
}

std::optional<View> View::compact(const Samples& samples) const {
  // With more rows, finding their products takes longer than the fits that it would shorten.
  constexpr Index kMostCompactRows = 1000;
  if (samples.end() > kMostCompactRows || 2 * samples.end() > scaling_.cols()) return std::nullopt;
  Table scaled;
  scaling_.apply(rows(samples).matrix(), scaled);
  for (Index row = 0; row < samples.end(); ++row) {
    if (samples.input_weights[row] == 0) scaled.row(row).setZero();
  }
  const std::optional<Table> coordinates = row_coordinates(std::move(scaled));
  if (!coordinates) return std::nullopt;
  return View(recipe_, std::make_shared<RowStore>(coordinates->matrix()),
              {coordinates->matrix(), as_vector(samples.input_weights), false});
}

double View::positive_share(const Samples& samples) const {
  Index positive = 0;
  Index all = 0;
  for (const auto& [start, size, is_spectrum] : recipe_.spans()) {
    for (Index row = 0; row < samples.end() && is_spectrum; ++row) {
      if (samples.input_weights[row] == 0) continue;
      positive += (ConstRow(rows(samples).row(row) + start, size) > 0).count();
      all += size;
    }
  }
  return all > 0 ? static_cast<double>(positive) / static_cast<double>(all) : 1;
}

bool View::sees_as(const View& other) const {
  return recipe_.steps() == other.recipe_.steps() &&
         (scaling_.factors().row() == other.scaling_.factors().row()).all();
}

std::string View::describe() const {
  return recipe_.describe() + (scaling_.standardizes() ? ", scaled" : "") +
         (scaling_.is_weighted() ? ", learnt column weights" : "");
}

MatrixView View::see(const MatrixView& raw, Matrix& storage) const {
  if (!rows_) return raw;
  storage.resize(raw.rows(), recipe_.cols());
  Table workspace;
  for (Index i = 0; i < raw.rows(); ++i)
    std::copy_n(recipe_.apply(raw.row(i).data(), workspace), storage.cols(), &storage(i, 0));
  return storage;
}

void View::prepare_search(const Samples& samples, bool for_all_rows) {
  if (index_.size() == 0)
    index_ = {Embedding::euclidean(scaling_), rows(samples).matrix(), for_all_rows};
}

bool View::suits(const MatrixView& raw, const VectorView& weights) const {
  Matrix storage;
  return scaling_.suits(see(raw, storage), weights);
}

void View::follow_rows(const Samples& samples) {
  if (recipe_.steps().empty()) return;
  if (!rows_) rows_ = std::make_shared<RowStore>(recipe_.cols(), samples.end());
  if (rows_.use_count() > 1) rows_ = std::make_shared<RowStore>(*rows_);
  Table workspace;
  for (Index row = rows_->rows(); row < samples.end(); ++row) {
    rows_->append(recipe_.apply(samples.x.row(row), workspace));
    checkpoint();
  }
}

void require_logarithms(const Samples& samples, const std::vector<Step>& steps) {
  // Dark noise makes a few readings negative.
  constexpr double kLeastPositiveShare = 0.99;
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    if (!std::holds_alternative<Log>(*step)) continue;
    const double share = View(samples, false, {steps.begin(), step}).positive_share(samples);
    require(share >= kLeastPositiveShare, "Log needs positive values, but ",
            std::ceil(100 * (1 - share)), "% of those that it gets are not");
  }
}

void View::follow(const Samples& samples) {
  follow_rows(samples);
  if (index_.size() > 0) index_.append(rows(samples).matrix(index_.size()));
  cache_ = {};
}

}  // namespace localdr
