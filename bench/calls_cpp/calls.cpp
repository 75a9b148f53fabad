// The C++ side of bench/calls.py, which runs it as: calls ESTIMATOR ROWS COLUMNS QUERIES
// It reads rows of doubles with y last, the queries among them, from its standard input. It prints
// the seconds to fit, to answer all queries and one, and to save and load.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <localdr/localdr.hpp>
#include <optional>
#include <string>

using namespace localdr;

namespace {

// The shortest of the runs that fit into a third of a second.
template <class Call>
double seconds(Call call) {
  double least = 1e300;
  for (double total = 0; total < 0.3;) {
    const auto start = std::chrono::steady_clock::now();
    call();
    const double time =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    least = std::min(least, time);
    total += time;
  }
  return least;
}

template <class Fit, class Answer>
void time_calls(const Matrix& queries, Fit fit, Answer answer) {
  using Model = decltype(fit());
  std::optional<Model> model;
  std::cout << seconds([&] { model.emplace(fit()); }) << ' '
            << seconds([&] { answer(*model, queries); }) << ' '
            << seconds([&] { answer(*model, queries.topRows(1)); }) << ' '
            << seconds([&] { Model::from_bytes(model->to_bytes()); }) << '\n';
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 5) return 2;
  const std::string name = arguments[1];
  const Index rows = std::stol(arguments[2]);
  const Index p = std::stol(arguments[3]);
  Matrix all(rows + std::stol(arguments[4]), p + 1);
  if (std::fread(all.data(), sizeof(double) * all.size(), 1, stdin) != 1) return 2;
  const Matrix x = all.topLeftCorner(rows, p);
  const Matrix y = all.topRightCorner(rows, 1);
  const IndexVector classes = y.col(0).cast<Index>();
  const Matrix queries = all.bottomLeftCorner(all.rows() - rows, p);

  const Execution one{1, {}};
  const auto predict = [&](const auto& model, const MatrixView& at) { model.predict(at, one); };
  if (name == "AutoLWPLS") {
    time_calls(queries, [&] { return AutoLWPLS().fit(x, y, Vector(), {}, one); }, predict);
  } else if (name == "AutoLWPLSClassifier") {
    time_calls(
        queries, [&] { return AutoLWPLSClassifier().fit(x, classes, Vector(), {}, one); }, predict);
  } else if (name == "LWPLSClassifier") {
    time_calls(queries, [&] { return LocalClassifier().fit(x, classes, Vector(), one); }, predict);
  } else if (name == "PrincipalCurve") {
    time_calls(
        queries, [&] { return PrincipalCurve::fit(x, {}, Vector(), one); },
        [&](const auto& model, const MatrixView& at) { model.curve().locate(at, one); });
  } else if (name == "PrincipalTree") {
    time_calls(
        queries, [&] { return PrincipalTree::fit(x, {}, Vector(), one); },
        [&](const auto& model, const MatrixView& at) { model.locate(at, one); });
  } else if (name == "ReciprocalCurves") {
    time_calls(queries, [&] { return ReciprocalCurves::fit(x, y, {}, Vector(), one); }, predict);
  } else if (name == "OnlineLWPLS") {
    const auto learn = [&] {
      OnlineLWPLS model(p, 1);
      model.partial_fit(x, y, one);
      return model;
    };
    time_calls(queries, learn,
               [&](const auto& model, const MatrixView& at) { model.predict_rows(at, one); });
  } else {
    LocalOptions options;
    options.method = name == "LWPCR" ? Method::kPcr : name == "LWPCA" ? Method::kPca : Method::kPls;
    if (name != "LWPLS") options.n_components = 10;
    time_calls(queries, [&] { return LocalRegressor(options).fit(x, y, Vector(), one); }, predict);
  }
}
