#pragma once

#include <string>
#include <variant>
#include <vector>

#include "inputs/savitzky_golay.hpp"
#include "io/record.hpp"
#include "localdr/preprocess.hpp"

namespace localdr {

/// Preprocessing steps, made ready for raw rows of one length. The workspaces are the caller's, so
/// that threads can share it.
class Recipe {
 public:
  /// `wavelengths` is empty, or has one for each of the raw `cols`.
  Recipe(std::vector<Step> steps, Index cols, const Vector& wavelengths);

  const std::vector<Step>& steps() const { return steps_; }
  /// The raw column in whose place each column of the result stands.
  const std::vector<Index>& sources() const { return sources_; }
  Index cols() const { return size_of(sources_); }
  /// In words, such as "SNV, first derivative (window 7, order 2)".
  std::string describe() const;

  /// The result lasts until the workspace is used again.
  const double* apply(const double* raw, Table& workspace) const;
  /// Turns slopes along the result's columns into slopes along the raw ones, at a raw row.
  const double* pull_back(const double* raw, const double* slopes, Table& workspace) const;

 private:
  struct Stage {
    Index cols;  // that it takes
    std::variant<Snv, PolynomialFilter, std::vector<Index>> operation;
  };

  std::vector<Step> steps_;
  std::vector<Stage> stages_;
  std::vector<Index> sources_;
  Index raw_cols_;
};

std::vector<Record> records_of(const std::vector<Step>& steps);
std::vector<Step> steps_from(const std::vector<Record>& records);

}  // namespace localdr
