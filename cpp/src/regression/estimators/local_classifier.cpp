#include "localdr/local_classifier.hpp"

#include <utility>

#include "io/container.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr std::string_view kClassifierType = "LocalClassifier";

// One of two indicators says it all, and one output takes the quickest paths.
Index indicator_count(Index classes) { return classes == 2 ? 1 : classes; }

// A class that is absent from the neighbourhood scores exactly 0, and keeps probability 0.
void turn_into_probabilities(Row scores) {
  if (scores.maxCoeff() <= 0) scores = (scores < 0).cast<double>();
  if (scores.maxCoeff() == 0) scores.setOnes();
  scores = scores.max(0.0) / scores.maxCoeff();
  scores /= scores.sum();
}

}  // namespace

LocalClassifier& LocalClassifier::fit(const MatrixView& X, const Eigen::Ref<const IndexVector>& y,
                                      const VectorView& sample_weight, const Execution& execution) {
  require_training_data(X, "X");
  require(y.size() == X.rows(), "X and y must have the same number of rows, got ", X.rows(),
          " and ", y.size());
  require(y.minCoeff() >= 0, "y must number the classes from 0, got ", y.minCoeff());
  require(y.maxCoeff() < kMostClasses, "y must have at most ", kMostClasses,
          " classes, got class number ", y.maxCoeff());
  const Index classes = y.maxCoeff() + 1;
  Matrix indicators(y.size(), indicator_count(classes));
  for (Index j = 0; j < indicators.cols(); ++j) {
    indicators.col(j) = (y.array() == classes - indicators.cols() + j).cast<double>();
  }
  regressor_.fit(X, indicators, sample_weight, execution);
  n_classes_ = classes;
  return *this;
}

Matrix LocalClassifier::predict_proba(const MatrixView& X, const Execution& execution,
                                      Report* report) const {
  Matrix scores = regressor_.predict(X, execution, report);
  if (n_classes_ == 2) {
    scores.conservativeResize(Eigen::NoChange, 2);
    scores.col(1) = scores.col(0);
    scores.col(0) = 1 - scores.col(1).array();
  }
  for (Index i = 0; i < scores.rows(); ++i) turn_into_probabilities({&scores(i, 0), n_classes_});
  return scores;
}

IndexVector LocalClassifier::predict(const MatrixView& X, const Execution& execution,
                                     Report* report) const {
  const Matrix probabilities = predict_proba(X, execution, report);
  IndexVector classes(X.rows());
  for (Index i = 0; i < X.rows(); ++i) probabilities.row(i).maxCoeff(&classes[i]);
  return classes;
}

std::string LocalClassifier::to_bytes(const Metadata& metadata) const {
  Record record = regressor_.record();
  return encode_model(kClassifierType, record.set("n_classes", n_classes_), metadata, n_features(),
                      n_classes_);
}

LocalClassifier LocalClassifier::from_bytes(std::string_view bytes) {
  const Record record = decode_model(bytes, kClassifierType);
  LocalClassifier model;
  model.n_classes_ = record.integer("n_classes", 1, kMostClasses);
  model.regressor_ = LocalRegressor::from_record(record);
  require_intact(model.regressor_.n_outputs() == indicator_count(model.n_classes_),
                 "its outputs do not match its classes");
  return model;
}

}  // namespace localdr
