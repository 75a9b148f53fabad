#include "use_model.hpp"

#include <cmath>
#include <limits>
#include <localdr/localdr.hpp>
#include <stdexcept>

using namespace localdr;

namespace {

const Execution kSerial{1, {}};

Matrix queries(Index columns) {
  Matrix x(3, columns);
  for (Index i = 0; i < x.rows(); ++i) {
    for (Index j = 0; j < columns; ++j) {
      // The spectra are mixtures of cosines.
      x(i, j) = columns == 16
                    ? static_cast<double>(i + 1) / 4 * std::cos(static_cast<double>(j) / 9)
                    : static_cast<double>(2 * i + j - 3) / 4;
    }
  }
  return x;
}

Matrix with_a_gap(Matrix x) {
  x(0, 0) = std::numeric_limits<double>::quiet_NaN();
  return x;
}

// A model that opens must save again, and the copy must open too.
template <class Model>
Model reopened(std::string_view bytes) {
  const Model model = Model::from_bytes(bytes);
  try {
    return Model::from_bytes(model.to_bytes());
  } catch (const std::invalid_argument& error) {
    throw std::logic_error(error.what());
  }
}

Matrix use_regressor(LocalRegressor model) {
  const Matrix x = queries(model.n_features());
  Matrix predictions = model.predict(x, kSerial);
  // A file may allow any number of EM steps, and then rightly takes long.
  if (model.options().max_iter > LocalOptions().max_iter) return predictions;
  model.diagnose(x, kSerial);
  model.kneighbors(x, kSerial);
  model.local_model(x.row(0).transpose(), kSerial);
  model.review(kSerial);
  if (model.options().outliers == Outliers::kAuto) model.diagnose(with_a_gap(x), kSerial);
  model.try_append(x, Matrix::Ones(3, model.n_outputs()));
  model.predict(x, kSerial);
  return predictions;
}

Matrix use_stack(AutoLWPLS model) {
  const Matrix x = queries(model.n_features());
  model.members();
  model.cv_rmse();
  model.local_model(x.row(0).transpose(), kSerial);
  Matrix upper = model.predict_interval(x, 0.9, kSerial).upper;
  model.review(kSerial);
  model.try_append(x, x.col(0).replicate(1, model.n_outputs()));
  model.predict_interval(x, 0.9, kSerial);
  return upper;
}

Matrix use_learner(OnlineLWPLS model) {
  const Matrix x = queries(model.n_features());
  Matrix jacobian(model.n_outputs(), model.n_features());
  model.jacobian(x.row(0).transpose(), jacobian);
  Matrix predictions = model.predict_rows(x, kSerial).mean;
  model.partial_fit(x.replicate(8, 1), Matrix::Ones(24, model.n_outputs()), kSerial);
  return predictions;
}

Matrix use_tree(const PrincipalTree& model) {
  const Matrix x = queries(model.n_features());
  model.lineages();
  model.vertices();
  model.project(x, kSerial);
  const TreeLocations found = model.locate(x, kSerial);
  return (Matrix(x.rows(), 2) << found.progress, found.branch.cast<double>()).finished();
}

}  // namespace

Matrix use_model(std::string_view bytes) {
  const std::string type = model_info(bytes).type;
  if (type == "AutoLWPLS") return use_stack(reopened<AutoLWPLS>(bytes));
  if (type == "OnlineLWPLS") return use_learner(reopened<OnlineLWPLS>(bytes));
  if (type == "PrincipalTree") return use_tree(reopened<PrincipalTree>(bytes));
  if (type == "LocalClassifier") {
    const auto model = reopened<LocalClassifier>(bytes);
    return model.predict_proba(queries(model.n_features()), kSerial);
  }
  if (type == "LocalModel") {
    const auto model = reopened<LocalModel>(bytes);
    model.transform(queries(model.n_features()));
    return model.predict(queries(model.n_features()));
  }
  if (type == "PrincipalCurve") {
    const auto model = reopened<PrincipalCurve>(bytes);
    return model.curve().project(queries(model.n_features()), kSerial);
  }
  if (type == "ReciprocalCurves") {
    const auto model = reopened<ReciprocalCurves>(bytes);
    model.transform(queries(model.n_features()), queries(model.n_outputs()), kSerial);
    return model.predict(queries(model.n_features()), kSerial);
  }
  return use_regressor(reopened<LocalRegressor>(bytes));
}
