#pragma once

#include "localdr/lazy_model.hpp"

namespace localdr {

/// What `LocalRegressor` and `AutoLWPLS` share. y has one column an output, and may have gaps.
class LazyRegressor : public LazyModel {
 public:
  Matrix predict(const MatrixView& X, const Execution& execution = {},
                 Report* report = nullptr) const;

 protected:
  LazyRegressor() = default;
};

}  // namespace localdr
