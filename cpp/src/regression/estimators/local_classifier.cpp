#include "localdr/local_classifier.hpp"

#include <utility>

#include "io/container.hpp"
#include "regression/estimators/fitting.hpp"
#include "regression/tuning/class_search.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr std::string_view kClassifierType = "LocalClassifier";
// Times any distance, it is still finite.
constexpr double kSharpest = 100;

// One of two indicators says it all, and one output takes the quickest paths.
Index indicator_count(Index classes) { return classes == 2 ? 1 : classes; }

std::shared_ptr<const std::vector<Index>> labels_of(const Samples& samples, Index classes) {
  auto labels = std::make_shared<std::vector<Index>>(samples.end());
  for (Index row = 0; row < samples.end(); ++row)
    (*labels)[row] = std::min(samples.class_of(row), classes - 1);
  return labels;
}

// Version 1's rule. A class that is absent from the neighbourhood scores exactly 0, and stays so.
void turn_into_probabilities(Row scores) {
  if (scores.maxCoeff() <= 0) scores = (scores < 0).cast<double>();
  if (scores.maxCoeff() == 0) scores.setOnes();
  scores = scores.max(0.0) / scores.maxCoeff();
  scores /= scores.sum();
}

}  // namespace

LocalClassifier& LocalClassifier::fit(const MatrixView& X, const Eigen::Ref<const IndexVector>& y,
                                      const VectorView& sample_weight, const Execution& execution,
                                      const IndexVector& groups) {
  require_training_data(X, "X", Gaps::kAllowed);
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
  const LocalOptions& options = regressor_.options();
  Samples samples = Samples(X, indicators, sample_weight, groups).newest(options.max_samples);
  auto labels = labels_of(samples, classes);
  ClassChoice choice;
  const auto search = [&](Job& job, const FitSource& source, const LocalFit& fit,
                          const Holdout& plan) {
    choice = choose_discriminant(job, source, fit, !options.n_components && !options.variance,
                                 *labels, plan);
    return choice.count;
  };
  regressor_.model_ = fit_plain(std::move(samples), options, execution, search);
  labels_ = std::move(labels);
  sharpness_ = choice.sharpness;
  n_classes_ = classes;
  return *this;
}

Matrix LocalClassifier::predict_proba(const MatrixView& X, const Execution& execution,
                                      Report* report) const {
  if (sharpness_) {
    const FittedModel& model = regressor_.model();
    const Stack& stack = model.leading().stack;
    const FitSource source = stack.lead().source(model.lead_context(model.leading()));
    Matrix probabilities = Matrix::Zero(X.rows(), n_classes_);
    model.for_each_chunk(X, execution, 1, report, [&](Job& job, Chunk& chunk) {
      Matrix storage;
      measure_classes(job, source, stack.lead_fit(), *labels_,
                      model.views()[stack.lead().view].see(chunk.rows, storage), {},
                      [&](Index i, const ClassDistances& found) {
                        probabilities(chunk.first + i, found.classes) =
                            found.probabilities(0, *sharpness_);
                      });
      model.mark_uncertain(job, chunk);
    });
    return probabilities;
  }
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
  return encode_model(kClassifierType,
                      record.set("n_classes", n_classes_).set("sharpness", sharpness_), metadata,
                      n_features(), n_classes_);
}

LocalClassifier LocalClassifier::from_bytes(std::string_view bytes) {
  const Record record = decode_model(bytes, kClassifierType);
  LocalClassifier model;
  model.n_classes_ = record.integer("n_classes", 1, kMostClasses);
  model.regressor_ = LocalRegressor::from_record(record);
  require_intact(model.regressor_.n_outputs() == indicator_count(model.n_classes_),
                 "its outputs do not match its classes");
  model.labels_ = labels_of(model.regressor_.model().samples(), model.n_classes_);
  model.sharpness_ = record.optional_number("sharpness");
  require_intact(model.sharpness_.value_or(1) > 0 && model.sharpness_.value_or(1) <= kSharpest,
                 "its sharpness is out of range");
  return model;
}

}  // namespace localdr
