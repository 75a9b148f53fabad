#include "models/pls_direction.hpp"

#include <cmath>

namespace localdr {

double PlsDirection::find(const Table& cross) {
  direction_.resize(1, cross.cols());
  if (cross.rows() == 1) {
    direction_.row() = cross.row();
  } else {
    row_products(cross, products_);
    eigen_.solve(products_, 1);
    // The sign is free; tying it to the largest output weight makes it repeatable.
    Index largest = 0;
    eigen_.vectors().row().abs().maxCoeff(&largest);
    combine_rows(eigen_.vectors().data(), cross, cross.rows(), direction_.data());
    if (eigen_.vectors()(0, largest) < 0) direction_.row() *= -1;
  }
  const double norm = std::sqrt(squared_norm(direction_.data(), direction_.stride()));
  if (norm > 0) direction_.row() *= 1 / norm;
  return norm;
}

}  // namespace localdr
