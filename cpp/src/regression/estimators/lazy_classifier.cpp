#include "localdr/lazy_classifier.hpp"

#include <limits>

#include "regression/classes/class_search.hpp"
#include "regression/classes/log_loss.hpp"
#include "regression/estimators/fitted_model.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// NOLINTBEGIN(bugprone-unchecked-optional-access): a classifier's model has classes
const ClassModel& classes_of(const FittedModel& model) { return model.classes().value(); }
// NOLINTEND(bugprone-unchecked-optional-access)

// Version 1's rule. A class that is absent from the neighbourhood scores exactly 0, and stays so.
Matrix from_indicators(Matrix fits, Index classes) {
  if (classes == 2) fits = (Matrix(fits.rows(), 2) << 1 - fits.array(), fits).finished();
  for (Index i = 0; i < fits.rows(); ++i) {
    Row scores(&fits(i, 0), classes);
    if (scores.maxCoeff() <= 0) scores = (scores < 0).cast<double>();
    if (scores.maxCoeff() == 0) scores.setOnes();
    scores = scores.max(0.0) / scores.maxCoeff();
    scores /= scores.sum();
  }
  return fits;
}

Matrix from_votes(Job& job, const FittedModel& model, const Stack& votes, double sharpness,
                  const MatrixView& rows, Matrix& distances) {
  Outcome outcome = votes.evaluate(job, model.samples(), model.views(), rows, false);
  distances = std::move(outcome.log_distances);
  Matrix scores = std::move(outcome.prediction);
  const RowArray is_known = votes.targets().class_counts().sign();
  for (Index i = 0; i < scores.rows(); ++i) {
    Row row(&scores(i, 0), scores.cols());
    row = (is_known > 0)
              .select((sharpness * row).unaryExpr(&clamp_to_finite),
                      -std::numeric_limits<double>::infinity());
    softmax(row);
  }
  return scores;
}

Matrix from_discriminant(Job& job, const FittedModel& model, double sharpness,
                         const MatrixView& rows, Matrix& distances) {
  distances.resize(rows.rows(), 1);
  const Stack& stack = model.leading().stack;
  const Context context = model.lead_context(model.leading());
  Matrix probabilities = Matrix::Zero(rows.rows(), model.samples().classes);
  Matrix storage;
  measure_classes(job, stack.lead().source(context), stack.lead_fit(),
                  context.view.see(rows, storage), {}, [&](Index i, const ClassDistances& found) {
                    probabilities(i, found.classes) = found.probabilities(0, sharpness);
                    distances(i, 0) = found.log_distance;
                  });
  return probabilities;
}

struct Classified {
  Matrix probabilities;
  IndexVector likeliest;
  Vector strangeness;
};

Classified classify(const FittedModel& model, const MatrixView& X, const Execution& execution,
                    Report* report) {
  const ClassModel& classes = classes_of(model);
  Classified result{Matrix(X.rows(), model.samples().classes), IndexVector(X.rows()),
                    Vector::Zero(X.rows())};
  const auto visit = [&](Job& job, Chunk& chunk) {
    const Index n = chunk.rows.rows();
    auto probabilities = result.probabilities.middleRows(chunk.first, n);
    Matrix distances;
    if (!classes.sharpness) {
      const Stack& stack = model.leading().stack;
      probabilities = from_indicators(
          stack.evaluate(job, model.samples(), model.views(), chunk.rows, false).prediction,
          probabilities.cols());
    } else {
      probabilities =
          classes.votes
              ? from_votes(job, model, *classes.votes, *classes.sharpness, chunk.rows, distances)
              : from_discriminant(job, model, *classes.sharpness, chunk.rows, distances);
    }
    for (Index i = 0; i < n; ++i) probabilities.row(i).maxCoeff(&result.likeliest[chunk.first + i]);
    model.mark_uncertain(job, chunk);
    if (!classes.calibration) return;
    for (Index i = 0; i < n; ++i) {
      result.strangeness[chunk.first + i] = classes.calibration->strangeness(
          {&distances(i, 0), distances.cols()}, result.likeliest[chunk.first + i]);
    }
  };
  const Index passes = classes.votes ? size_of(classes.votes->members()) : 1;
  return model.on_given_rows(X, report, [&](const MatrixView& rows) {
    model.for_each_chunk(rows, execution, passes, report, visit);
    if (report && classes.calibration && classes.calibration->holds_strangers(result.strangeness))
      report->unfamiliar_rows = (result.strangeness.array() > classes.calibration->limit()).count();
    return std::move(result);
  });
}

}  // namespace

Matrix LazyClassifier::predict_proba(const MatrixView& X, const Execution& execution,
                                     Report* report) const {
  return classify(model(), X, execution, report).probabilities;
}

IndexVector LazyClassifier::predict(const MatrixView& X, const Execution& execution,
                                    Report* report) const {
  return classify(model(), X, execution, report).likeliest;
}

bool LazyClassifier::has_sets() const { return classes_of(model()).calibration.has_value(); }

BoolMatrix LazyClassifier::predict_set(const MatrixView& X, double coverage,
                                       const Execution& execution, Report* report) const {
  require(coverage > 0 && coverage < 1,
          "coverage must be a share between 0 and 1, both excluded, got ", coverage);
  const std::optional<Calibration>& calibration = classes_of(model()).calibration;
  if (!calibration)
    refuse(
        "this model has no held-out rows from which to make sets: it has only one sample or "
        "group, or was saved before release 0.3; fit it again");
  const RowArray thresholds = calibration->thresholds(coverage);
  const double limit = calibration->limit(coverage);
  const auto [probabilities, likeliest, strangeness] = classify(*model_, X, execution, report);
  if (report) report->unfamiliar_rows = 0;  // their empty sets say so
  BoolMatrix sets(X.rows(), n_classes());
  for (Index i = 0; i < X.rows(); ++i) {
    sets.row(i) = probabilities.row(i).array() >= thresholds;
    sets(i, likeliest[i]) = true;
    if (strangeness[i] > limit) sets.row(i).setConstant(false);
  }
  return sets;
}

IndexVector LazyClassifier::cv_predictions() const {
  IndexVector classes = IndexVector::Constant(n_samples_seen(), -1);
  if (const auto& calibration = classes_of(*model_).calibration) {
    for (Index i = 0; i < size_of(calibration->arrivals()); ++i)
      classes[calibration->arrivals()[i]] = calibration->taken_for()[i];
  }
  return classes;
}

double LazyClassifier::cv_accuracy() const {
  const auto& calibration = classes_of(model()).calibration;
  return calibration ? calibration->accuracy() : kGap;
}

Index LazyClassifier::n_classes() const { return model().samples().classes; }

}  // namespace localdr
