#include "inputs/layout.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "inputs/column_model.hpp"
#include "inputs/labels.hpp"
#include "inputs/spectrum.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// Columns whose labels or given wavelengths put them in one order.
struct LabelFamily {
  std::vector<Index> columns;
  Vector numbers;
  // The numbers are wavelengths if the columns look like a spectrum.
  bool may_be_wavelengths;
  // They are wavelengths whatever the columns look like.
  bool are_wavelengths;
};

std::vector<LabelFamily> families_of(const std::vector<std::string>& texts,
                                     const Vector& wavelengths) {
  std::vector<LabelFamily> families;
  if (wavelengths.size() > 0) {
    std::vector<Index> columns;
    for (Index j = 0; j < wavelengths.size(); ++j) {
      if (!std::isnan(wavelengths[j])) columns.push_back(j);
    }
    families.push_back({columns, wavelengths(columns), true, true});
    return families;
  }
  const Labels labels(texts);
  for (const std::vector<Index>& columns : labels.families()) {
    const bool is_all = columns.size() == texts.size() && labels.is_plain(0);
    const bool counts = labels.counts(columns);
    families.push_back({columns, labels.numbers(columns), !counts,
                        is_all && !(counts && labels.numbers.minCoeff() == 0)});
  }
  return families;
}

// Where two detectors overlap, sorting would interleave them. The given order is then the smoother.
std::vector<Index> in_smoother_order(const LabelFamily& family, const std::vector<bool>& is_empty,
                                     const Profile& profile) {
  const auto filled = [&](const std::vector<Index>& places) {
    std::vector<Index> columns;
    for (const Index place : places) {
      if (!is_empty[family.columns[place]]) columns.push_back(family.columns[place]);
    }
    return columns;
  };
  std::vector<Index> given = filled(first_numbers(family.numbers.size()));
  std::vector<Index> sorted = filled(ranked(family.numbers));
  constexpr double kClearlySmoother = 0.9;
  return given != sorted && profile.roughness(given) < kClearlySmoother * profile.roughness(sorted)
             ? given
             : sorted;
}

}  // namespace

Layout::Layout(Index cols, std::vector<std::string> labels, Vector wavelengths)
    : labels_(std::move(labels)), given_wavelengths_(std::move(wavelengths)) {
  require(labels_.empty() || size_of(labels_) == cols, "labels must be one for each of the ", cols,
          " columns, got ", labels_.size());
  require(given_wavelengths_.size() == 0 ||
              (given_wavelengths_.size() == cols && !given_wavelengths_.array().isInf().any()),
          "wavelengths must be one finite number or NaN for each of the ", cols, " columns");
  wavelengths_ = given_wavelengths_;
  arrange({}, std::vector<bool>(cols));
}

// A spectrum takes the place of its first column, so a tidy table stays as it is.
void Layout::arrange(const std::vector<std::vector<Index>>& spectra,
                     const std::vector<bool>& is_ignored) {
  std::vector<Index> spectrum_of(is_ignored.size(), -1);
  for (Index s = 0; s < size_of(spectra); ++s) {
    for (const Index column : spectra[s]) spectrum_of[column] = s;
  }
  std::vector<bool> is_placed(spectra.size());
  order_ = ignored_ = {};
  spans_.clear();
  for (Index column = 0; column < size_of(spectrum_of); ++column) {
    const Index s = spectrum_of[column];
    if (is_ignored[column]) {
      ignored_.push_back(column);
    } else if (s < 0) {
      if (spans_.empty() || spans_.back().is_spectrum)
        spans_.push_back({size_of(order_), 0, false});
      ++spans_.back().size;
      order_.push_back(column);
    } else if (!is_placed[s]) {
      is_placed[s] = true;
      spans_.push_back({size_of(order_), size_of(spectra[s]), true});
      order_.insert(order_.end(), spectra[s].begin(), spectra[s].end());
    }
  }
  is_identity_ = ignored_.empty() && std::is_sorted(order_.begin(), order_.end());
}

Layout Layout::found_in(const MatrixView& rows, const std::vector<bool>& is_empty) const {
  const Index cols = given_cols();
  const Profile profile(rows);
  Layout found = *this;
  found.wavelengths_.setConstant(cols, kGap);
  std::vector<std::vector<Index>> spectra;
  std::vector<bool> is_taken = is_empty;
  const auto take = [&](const std::vector<Index>& spectrum) {
    for (const Index column : spectra.emplace_back(spectrum)) is_taken[column] = true;
  };

  for (const LabelFamily& family : families_of(labels_, given_wavelengths_)) {
    const std::vector<Index> columns = in_smoother_order(family, is_empty, profile);
    // Numbers that only count, as in "x0" and "x1", give an order but may cover other columns too.
    const bool is_one = family.may_be_wavelengths && profile.is_spectrum(columns);
    for (const auto& spectrum : is_one ? std::vector(1, columns) : profile.spectra_in(columns))
      take(spectrum);
    if (is_one || family.are_wavelengths) found.wavelengths_(family.columns) = family.numbers;
  }
  std::vector<Index> rest;
  for (Index column = 0; column < cols; ++column) {
    if (!is_taken[column]) rest.push_back(column);
  }
  for (const auto& spectrum : profile.spectra_in(rest)) take(spectrum);

  if (found.wavelengths_.array().isNaN().all()) found.wavelengths_.resize(0);
  found.arrange(spectra, is_empty);
  return found;
}

Layout Layout::as_given() const {
  Layout plain = *this;
  plain.arrange({}, std::vector<bool>(given_cols()));
  return plain;
}

Layout Layout::without(const std::vector<Index>& working) const {
  std::vector<bool> is_ignored(given_cols());
  for (const Index column : ignored_) is_ignored[column] = true;
  for (const Index place : working) is_ignored[order_[place]] = true;
  std::vector<std::vector<Index>> spectra;
  for (const auto& [start, size, is_spectrum] : spans_) {
    if (!is_spectrum) continue;
    std::copy_if(order_.begin() + start, order_.begin() + start + size,
                 std::back_inserter(spectra.emplace_back()),
                 [&](Index column) { return !is_ignored[column]; });
  }
  Layout rest = *this;
  rest.arrange(spectra, is_ignored);
  return rest;
}

Index longest_spectrum(const std::vector<Span>& spans) {
  Index longest = 0;
  for (const Span& span : spans) longest = std::max(longest, span.is_spectrum ? span.size : 0);
  return longest;
}

bool Layout::is_in_spectrum(Index working) const {
  return std::any_of(spans_.begin(), spans_.end(), [&](const Span& span) {
    return span.is_spectrum && working >= span.start && working < span.start + span.size;
  });
}

std::vector<Block> Layout::blocks() const {
  using Places = Eigen::Map<const IndexVector>;
  std::vector<Block> blocks;
  blocks.reserve(spans_.size() + 1);
  for (const auto& [start, size, is_spectrum] : spans_) {
    blocks.push_back(
        {is_spectrum ? Block::Kind::kSpectrum : Block::Kind::kOther, Places(&order_[start], size)});
  }
  if (!ignored_.empty())
    blocks.push_back({Block::Kind::kIgnored, Places(ignored_.data(), size_of(ignored_))});
  return blocks;
}

Matrix Layout::in_given_order(const MatrixView& working, double absent) const {
  Matrix rows = Matrix::Constant(working.rows(), given_cols(), absent);
  rows(Eigen::indexing::all, order_) = working;
  return rows;
}

// Files before version 3 have only the wavelengths, and their steps act on the whole row.
Layout::Layout(const Record& record, Index working) : Layout(working) {
  if (!record.has("layout")) {
    given_wavelengths_ = wavelengths_ = record.vector("wavelengths");
  } else {
    const Record& saved = record.record("layout");
    labels_ = saved.texts("labels");
    given_wavelengths_ = saved.matrix_with_gaps("given_wavelengths", Record::kAny, 1);
    wavelengths_ = saved.matrix_with_gaps("wavelengths", Record::kAny, 1);
    const std::vector<Index>& ignored = saved.integers("ignored", Record::kAny, 0);
    const Index cols = working + size_of(ignored);
    const std::vector<Index>& order = saved.integers("order", working, 0, cols - 1);
    const std::vector<Index>& starts = saved.integers("starts", Record::kAny, 0, working - 1);
    const std::vector<Index>& sizes = saved.integers("sizes", size_of(starts), 1, working);
    std::vector<std::vector<Index>> spectra;
    for (Index s = 0, end = 0; s < size_of(starts); end = starts[s] + sizes[s], ++s) {
      require_intact(starts[s] >= end && starts[s] + sizes[s] <= working, "its spectra overlap");
      spectra.emplace_back(order.begin() + starts[s], order.begin() + starts[s] + sizes[s]);
    }
    std::vector<bool> is_ignored(cols, true);
    for (const Index column : order) is_ignored[column] = false;
    arrange(spectra, is_ignored);
    require_intact(order_ == order && ignored_ == ignored, "its columns are out of order");
  }
  for (const Index size : {size_of(labels_), given_wavelengths_.size(), wavelengths_.size()})
    require_intact(size == 0 || size == given_cols(), "its labels do not fit its columns");
}

void Layout::save(Record& record) const {
  std::vector<Index> starts;
  std::vector<Index> sizes;
  for (const Span& span : spans_) {
    if (!span.is_spectrum) continue;
    starts.push_back(span.start);
    sizes.push_back(span.size);
  }
  Record saved;
  saved.set("labels", labels_).set_with_gaps("given_wavelengths", given_wavelengths_);
  saved.set_with_gaps("wavelengths", wavelengths_).set("order", order_).set("ignored", ignored_);
  record.set("layout", saved.set("starts", starts).set("sizes", sizes));
}

}  // namespace localdr
