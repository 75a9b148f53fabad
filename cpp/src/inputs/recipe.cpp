#include "inputs/recipe.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <sstream>
#include <utility>

#include "support/validation.hpp"

namespace localdr {
namespace {

// A filter's workspace holds a row for each step.
constexpr std::size_t kMostSteps = 32;

// The places, among the columns that earlier steps have left, that a step keeps.
std::vector<Index> kept_places(const Step& step, const std::vector<Index>& sources,
                               const Vector& wavelengths) {
  const auto cols = size_of(sources);
  std::vector<Index> kept;
  if (const auto* band = std::get_if<Band>(&step)) {
    require(wavelengths.size() > 0,
            "Band needs wavelengths, such as a frame's numeric column labels; Columns needs none");
    const auto [low, high] = std::minmax(band->start, band->stop);
    require(std::isfinite(band->start) && std::isfinite(band->stop), "Band needs finite ends");
    for (Index j = 0; j < cols; ++j) {
      if (low <= wavelengths[sources[j]] && wavelengths[sources[j]] <= high) kept.push_back(j);
    }
    require(!kept.empty(), "Band from ", low, " to ", high,
            " keeps no column: the wavelengths run from ", wavelengths[sources.front()], " to ",
            wavelengths[sources.back()]);
    return kept;
  }
  const auto [start, stop] = std::get<Columns>(step);
  const auto place = [&](Index j) { return std::clamp<Index>(j < 0 ? j + cols : j, 0, cols); };
  for (Index j = place(start.value_or(0)); j < place(stop.value_or(cols)); ++j) kept.push_back(j);
  require(!kept.empty(), "Columns from ", start.value_or(0), " to ", stop.value_or(cols),
          " keeps none of the ", cols, " columns");
  return kept;
}

// Returns the inverse of the standard deviation, or 0 for a row that is flat to rounding.
double standardize_row(const ConstRow& row, Row out) {
  constexpr double kFlat = 16 * std::numeric_limits<double>::epsilon();
  const double largest = std::max(row.abs().maxCoeff(), 1 / kLargestValue);
  out = (row - row[0]) * (1 / largest);
  out -= out.mean();
  const double deviation = std::sqrt(out.square().mean());
  const double factor = deviation > kFlat ? 1 / deviation : 0;
  out *= factor;
  return factor / largest;
}

}  // namespace

Recipe::Recipe(std::vector<Step> steps, Index cols, const Vector& wavelengths)
    : steps_(std::move(steps)), sources_(cols), raw_cols_(cols) {
  require(steps_.size() <= kMostSteps, "preprocess must have at most ", kMostSteps, " steps");
  require(wavelengths.size() == 0 || (wavelengths.size() == cols && wavelengths.allFinite()),
          "wavelengths must be one finite number for each of the ", cols, " columns");
  std::iota(sources_.begin(), sources_.end(), 0);
  for (const Step& step : steps_) {
    Stage& stage = stages_.emplace_back(Stage{this->cols(), Snv()});
    if (const auto* filter = std::get_if<SavitzkyGolay>(&step)) {
      stage.operation = PolynomialFilter(*filter, stage.cols);
    } else if (!std::holds_alternative<Snv>(step)) {
      std::vector<Index> kept = kept_places(step, sources_, wavelengths);
      stage.operation = kept;
      for (Index& place : kept) place = sources_[place];
      sources_ = std::move(kept);
    }
  }
}

std::string Recipe::describe() const {
  std::ostringstream words;
  for (const Step& step : steps_) {
    if (words.tellp() > 0) words << ", ";
    if (std::holds_alternative<Snv>(step)) words << "SNV";
    if (const auto* band = std::get_if<Band>(&step))
      words << "band " << band->start << " to " << band->stop;
    if (const auto* columns = std::get_if<Columns>(&step)) {
      words << "columns " << columns->start.value_or(0) << ":";
      if (columns->stop) words << *columns->stop;
    }
    if (const auto* filter = std::get_if<SavitzkyGolay>(&step)) {
      filter->derivative > 0 ? words << "derivative " << filter->derivative : words << "smoothed";
      words << " (window " << filter->window << ", order " << filter->order << ")";
    }
  }
  return steps_.empty() ? "raw" : words.str();
}

// Row s of the workspace is what stage s takes. Two more rows serve `pull_back`.
const double* Recipe::apply(const double* raw, Table& workspace) const {
  const auto stages = size_of(stages_);
  workspace.resize(stages + 3, raw_cols_ + 2 * simd::kPadding);
  std::copy_n(raw, raw_cols_, workspace.data());
  for (Index s = 0; s < stages; ++s) {
    Row row(workspace.data(s), stages_[s].cols);
    row = row.min(kLargestValue).max(-kLargestValue);
    double* out = workspace.data(s + 1);
    if (const auto* filter = std::get_if<PolynomialFilter>(&stages_[s].operation)) {
      filter->apply(row.data(), out);
      Row(out, row.size()) = Row(out, row.size()).min(kLargestValue).max(-kLargestValue);
    } else if (const auto* kept = std::get_if<std::vector<Index>>(&stages_[s].operation)) {
      for (const Index j : *kept) *out++ = row[j];
    } else {
      standardize_row(ConstRow(row.data(), row.size()), Row(out, row.size()));
    }
  }
  return workspace.data(stages);
}

const double* Recipe::pull_back(const double* raw, const double* slopes, Table& workspace) const {
  apply(raw, workspace);
  const auto stages = size_of(stages_);
  double* after = workspace.data(stages + 1);
  double* before = workspace.data(stages + 2);
  std::copy_n(slopes, cols(), after);
  for (Index s = stages - 1; s >= 0; --s) {
    Row out(before, stages_[s].cols);
    if (const auto* filter = std::get_if<PolynomialFilter>(&stages_[s].operation)) {
      filter->pull_back(after, before);
    } else if (const auto* kept = std::get_if<std::vector<Index>>(&stages_[s].operation)) {
      out.setZero();
      const double* slope = after;
      for (const Index j : *kept) out[j] = *slope++;
    } else {
      // With z the result and σ the row's deviation, the derivative is (I − 11ᵀ/n − zzᵀ/n) / σ.
      const double factor = standardize_row(ConstRow(workspace.data(s), out.size()), out);
      const ConstRow given(after, out.size());
      const double along = (given * out).mean();
      out = factor * (given - given.mean() - along * out);
    }
    std::swap(after, before);
  }
  return after;
}

std::vector<Record> records_of(const std::vector<Step>& steps) {
  std::vector<Record> records;
  for (const Step& step : steps) {
    Record& record = records.emplace_back().set("kind", step.index());
    if (const auto* filter = std::get_if<SavitzkyGolay>(&step))
      record.set("window", filter->window)
          .set("order", filter->order)
          .set("derivative", filter->derivative);
    if (const auto* band = std::get_if<Band>(&step))
      record.set("start", band->start).set("stop", band->stop);
    if (const auto* columns = std::get_if<Columns>(&step))
      record.set("start", columns->start).set("stop", columns->stop);
  }
  return records;
}

std::vector<Step> steps_from(const std::vector<Record>& records) {
  const std::vector<Step> kinds{Snv(), SavitzkyGolay(), Band(), Columns()};
  std::vector<Step> steps;
  for (const Record& record : records) {
    Step& step =
        steps.emplace_back(kinds[record.integer("kind", 0, std::variant_size_v<Step> - 1)]);
    if (auto* filter = std::get_if<SavitzkyGolay>(&step))
      *filter = {record.integer("window", 1), record.integer("order", 0),
                 record.integer("derivative", 0)};
    if (auto* band = std::get_if<Band>(&step))
      *band = {record.number("start"), record.number("stop")};
    if (auto* columns = std::get_if<Columns>(&step)) {
      *columns = {record.optional_integer("start", -Record::kLargest),
                  record.optional_integer("stop", -Record::kLargest)};
    }
  }
  return steps;
}

}  // namespace localdr
