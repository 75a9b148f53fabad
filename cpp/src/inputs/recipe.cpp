#include "inputs/recipe.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>
#include <utility>

#include "support/validation.hpp"

namespace localdr {
namespace {

// A filter's workspace holds a row for each step.
constexpr std::size_t kMostSteps = 32;

// Returns the inverse of the standard deviation, or 0 for a row that is flat to rounding.
double standardize_row(const ConstRow& row, Row out) {
  constexpr double kFlat = 16 * std::numeric_limits<double>::epsilon();
  const double largest = std::max(row.abs().maxCoeff(), 1 / kLargestValue);
  out = (row - row[0]) * (1 / largest);
  out -= out.mean();
  const double deviation =
      std::sqrt(squared_norm(out.data(), out.size()) / static_cast<double>(out.size()));
  const double factor = deviation > kFlat ? 1 / deviation : 0;
  out *= factor;
  return factor / largest;
}

// No instrument measures over a wider range.
double floor_for_log(const ConstRow& row) {
  constexpr double kLeastShare = 1e-6;
  return std::max(kLeastShare * row.maxCoeff(), 1 / kLargestValue);
}

std::vector<Index> in_band(const Band& band, const std::vector<Index>& columns,
                           const Vector& wavelengths) {
  require(wavelengths.size() > 0,
          "Band needs wavelengths, such as a frame's numeric column labels; Columns needs none");
  require(std::isfinite(band.start) && std::isfinite(band.stop), "Band needs finite ends");
  const auto [low, high] = std::minmax(band.start, band.stop);
  std::vector<Index> kept;
  std::copy_if(columns.begin(), columns.end(), std::back_inserter(kept),
               [&, low = low, high = high](Index j) {
                 return !(wavelengths[j] < low || wavelengths[j] > high);
               });
  const Vector had = wavelengths(columns);
  require(!wavelengths(kept).array().isNaN().all(), "Band from ", low, " to ", high,
          " keeps no column: the wavelengths run from ", had.minCoeff<Eigen::PropagateNumbers>(),
          " to ", had.maxCoeff<Eigen::PropagateNumbers>());
  return kept;
}

std::vector<Index> in_slice(const Columns& slice, const std::vector<Index>& columns) {
  const Index cols = size_of(columns);
  const auto place = [&](Index j) { return std::clamp<Index>(j < 0 ? j + cols : j, 0, cols); };
  const Index start = place(slice.start.value_or(0));
  const Index stop = place(slice.stop.value_or(cols));
  require(start < stop, "Columns from ", slice.start.value_or(0), " to ", slice.stop.value_or(cols),
          " keeps none of the ", cols, " columns");
  return {columns.begin() + start, columns.begin() + stop};
}

}  // namespace

Recipe::Recipe(std::vector<Step> steps, const Layout& layout)
    : steps_(std::move(steps)),
      spans_(layout.spans()),
      sources_(first_numbers(size_of(layout.order()))),
      raw_cols_(cols()) {
  require(steps_.size() <= kMostSteps, "preprocess must have at most ", kMostSteps, " steps");
  if (layout.channels() == 0) spans_[0].is_spectrum = true;
  // The user's columns that the steps have left, in the user's order, with the ignored ones.
  std::vector<Index> left = first_numbers(steps_.empty() ? 0 : layout.given_cols());
  for (const Step& step : steps_) {
    stages_.push_back({step, spans_, {}, {}});
    std::ostringstream words;
    if (const auto* filter = std::get_if<SavitzkyGolay>(&step)) {
      make_filters(*filter);
      filter->derivative > 0 ? words << "derivative " << filter->derivative : words << "smoothed";
      words << " (window " << filter->window << ", order " << filter->order << ")";
    } else if (const auto* stretch = std::get_if<Stretch>(&step)) {
      keep_stretch(*stretch, layout, words);
    } else if (const auto* band = std::get_if<Band>(&step)) {
      keep_given(left = in_band(*band, left, layout.wavelengths()), layout);
      words << "band " << band->start << " to " << band->stop;
    } else if (const auto* slice = std::get_if<Columns>(&step)) {
      keep_given(left = in_slice(*slice, left), layout);
      words << "columns " << slice->start.value_or(0) << ":";
      if (slice->stop) words << *slice->stop;
    } else {
      words << (std::holds_alternative<Snv>(step) ? "SNV" : "logarithm");
    }
    description_ = (stages_.size() > 1 ? description_ + ", " : "") + words.str();
  }
}

// The window must fit the longest spectrum. A shorter one gets as much of it as fits.
void Recipe::make_filters(const SavitzkyGolay& step) {
  for (const Span& span : spans_) {
    if (!span.is_spectrum) continue;
    const Index order = std::min(step.order, span.size - 1);
    const SavitzkyGolay shorter{span.size, order, std::min(step.derivative, order)};
    const bool fits = span.size >= std::min(step.window, channels());
    stages_.back().filters.emplace_back(fits ? step : shorter, span.size);
  }
}

void Recipe::keep(const std::function<bool(const Span&, Index)>& keeps) {
  std::vector<Index>& kept = stages_.back().kept;
  std::vector<Span> spans;
  for (const Span& span : spans_) {
    const Index start = size_of(kept);
    for (Index place = span.start; place < span.start + span.size; ++place) {
      if (keeps(span, place)) kept.push_back(place);
    }
    if (size_of(kept) > start) spans.push_back({start, size_of(kept) - start, span.is_spectrum});
  }
  require(!kept.empty(), "preprocess keeps no column that has values");
  for (Index j = 0; j < size_of(kept); ++j) sources_[j] = sources_[kept[j]];
  sources_.resize(kept.size());
  spans_ = std::move(spans);
}

void Recipe::keep_given(const std::vector<Index>& columns, const Layout& layout) {
  keep([&](const Span& /*span*/, Index place) {
    return std::binary_search(columns.begin(), columns.end(), layout.order()[sources_[place]]);
  });
}

void Recipe::keep_stretch(const Stretch& stretch, const Layout& layout, std::ostream& words) {
  const auto [part, parts] = stretch;
  require(part >= 0 && part < parts && parts <= raw_cols_,
          "Stretch needs 0 <= part < parts, and no more parts than columns");
  keep([&, part = part, parts = parts](const Span& span, Index place) {
    const Index j = place - span.start;
    return !span.is_spectrum ||
           (j >= part * span.size / parts && j < (part + 1) * span.size / parts);
  });
  const char* separator = "";
  for (const Span& span : spans_) {
    if (!span.is_spectrum) continue;
    const Index first = layout.order()[sources_[span.start]];
    const Index last = layout.order()[sources_[span.start + span.size - 1]];
    const Vector& wavelengths = layout.wavelengths();
    words << std::exchange(separator, " and ");
    wavelengths.size() > 0 && !std::isnan(wavelengths[first])
        ? words << "band " << wavelengths[first] << " to " << wavelengths[last]
        : words << "columns " << first << ":" << last + 1;
  }
}

// Row s of the workspace is what stage s takes. Two more rows serve `pull_back`. A filter may write
// past the end of its span, so the spans go from left to right.
const double* Recipe::apply(const double* raw, Table& workspace) const {
  const auto stages = size_of(stages_);
  workspace.resize(stages + 3, raw_cols_ + 2 * simd::kPadding);
  Row(workspace.data(), raw_cols_) =
      ConstRow(raw, raw_cols_).min(kLargestValue).max(-kLargestValue);
  for (Index s = 0; s < stages; ++s) {
    const auto& [step, spans, filters, kept] = stages_[s];
    Row row(workspace.data(s), stages_[s].cols());
    double* next = workspace.data(s + 1);
    for (const Index j : kept) *next++ = row[j];
    if (!kept.empty()) continue;
    auto filter = filters.begin();
    for (const auto& [start, size, is_spectrum] : spans) {
      const ConstRow in(&row[start], size);
      Row out(next + start, size);
      if (!is_spectrum) {
        out = in;
      } else if (std::holds_alternative<Snv>(step)) {
        standardize_row(in, out);
      } else if (std::holds_alternative<Log>(step)) {
        out = in.max(floor_for_log(in)).unaryExpr([](double value) { return std::log10(value); });
      } else {
        (filter++)->apply(&row[start], out.data());
        out = out.min(kLargestValue).max(-kLargestValue);
      }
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
  for (Index s = stages - 1; s >= 0; --s, std::swap(after, before)) {
    const auto& [step, spans, filters, kept] = stages_[s];
    if (!kept.empty()) {
      Row(before, stages_[s].cols()).setZero()(kept) = ConstRow(after, size_of(kept));
      continue;
    }
    auto filter = filters.begin();
    for (const auto& [start, size, is_spectrum] : spans) {
      const ConstRow in(workspace.data(s) + start, size);
      const ConstRow given(after + start, size);
      Row out(before + start, size);
      if (!is_spectrum) {
        out = given;
      } else if (std::holds_alternative<Snv>(step)) {
        // With z the result and σ the row's deviation, the derivative is (I − 11ᵀ/n − zzᵀ/n) / σ.
        const double factor = standardize_row(in, out);
        const double along = (given * out).mean();
        out = factor * (given - given.mean() - along * out);
      } else if (std::holds_alternative<Log>(step)) {
        out = (in > floor_for_log(in)).select(given / in / std::log(10.0), 0.0);
      } else {
        (filter++)->pull_back(given.data(), out.data());
      }
    }
  }
  return after;
}

}  // namespace localdr
