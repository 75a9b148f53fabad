#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <localdr/types.hpp>
#include <stdexcept>
#include <string>

/// A data set as `bench/online.py --export` writes it: four matrices, each as its shape in two
/// 64-bit integers and then its rows.
struct Stream {
  Stream() = default;
  explicit Stream(const std::filesystem::path& path) : name(path.stem().string()) {
    std::ifstream file(path, std::ios::binary);
    for (localdr::Matrix* matrix : {&x, &y, &test_x, &test_y}) {
      std::int64_t shape[2] = {};
      file.read(reinterpret_cast<char*>(shape), sizeof shape);
      matrix->resize(shape[0], shape[1]);
      file.read(reinterpret_cast<char*>(matrix->data()),
                matrix->size() * std::streamsize{sizeof(double)});
    }
    if (!file) throw std::runtime_error("cannot read " + path.string());
  }

  /// The test error over the test variance, averaged over the outputs.
  /// `predict(x, out)` is called with each test row.
  template <class Predict>
  double nmse(Predict predict) const {
    localdr::Matrix predicted(test_y.rows(), test_y.cols());
    for (localdr::Index i = 0; i < test_x.rows(); ++i) predict(test_x.row(i), predicted.row(i));
    const localdr::Matrix centered = test_y.rowwise() - test_y.colwise().mean();
    return ((predicted - test_y).colwise().squaredNorm().array() /
            centered.colwise().squaredNorm().array())
        .mean();
  }

  std::string name;
  localdr::Matrix x, y, test_x, test_y;
};
