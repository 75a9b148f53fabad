#pragma once

#include <string>
#include <vector>

#include "io/record.hpp"
#include "localdr/columns.hpp"

namespace localdr {

/// Consecutive columns.
struct Span {
  Index start = 0;
  Index size = 0;
  bool is_spectrum = false;
};

/// The number of its columns, or 0 if there is none.
Index longest_spectrum(const std::vector<Span>& spans);

/// How the user's columns become the working ones: each spectrum lies in one piece, in order of
/// wavelength, and ignored columns are left out.
class Layout {
 public:
  /// The columns as they are, with no spectrum. The labels and wavelengths may be empty. A
  /// wavelength that is NaN marks a column that has none.
  explicit Layout(Index cols, std::vector<std::string> labels = {}, Vector wavelengths = {});
  /// From the record of the samples, which have `working` columns.
  Layout(const Record& record, Index working);
  void save(Record& record) const;

  /// The layout for the same labels that suits a sample of rows, in which NaN is a gap.
  Layout found_in(const MatrixView& rows, const std::vector<bool>& is_empty) const;
  /// The same wavelengths, with every column in its place and no spectrum.
  Layout as_given() const;
  /// The same without some working columns.
  Layout without(const std::vector<Index>& working) const;

  Index given_cols() const { return size_of(order_) + size_of(ignored_); }
  /// The user's column for each working one, and the user's columns that have none.
  const std::vector<Index>& order() const { return order_; }
  const std::vector<Index>& ignored() const { return ignored_; }
  bool is_identity() const { return is_identity_; }
  /// They cover the working columns.
  const std::vector<Span>& spans() const { return spans_; }
  Index channels() const { return longest_spectrum(spans_); }
  bool is_in_spectrum(Index working) const;
  std::vector<Block> blocks() const;

  const std::vector<std::string>& labels() const { return labels_; }
  /// As they were given, or else empty.
  const Vector& given_wavelengths() const { return given_wavelengths_; }
  /// Given or read from the labels, for each of the user's columns. Empty if none has one.
  const Vector& wavelengths() const { return wavelengths_; }

  /// Rows of values for the working columns, in the user's order. Ignored columns get `absent`.
  Matrix in_given_order(const MatrixView& working, double absent = 0) const;

 private:
  void arrange(const std::vector<std::vector<Index>>& spectra, const std::vector<bool>& is_ignored);

  std::vector<std::string> labels_;
  Vector given_wavelengths_;
  Vector wavelengths_;
  std::vector<Index> order_;
  std::vector<Index> ignored_;
  std::vector<Span> spans_;
  bool is_identity_ = true;
};

}  // namespace localdr
