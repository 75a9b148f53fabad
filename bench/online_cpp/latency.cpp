// The time of each call in one pass over a stream, in thread CPU time.
//
//     latency FILE...

#include <cmath>
#include <cstdio>
#include <localdr/online_lwpls.hpp>
#include <vector>

#include "rivals.hpp"
#include "stream.hpp"
#include "timings.hpp"

using localdr::Index;

namespace {

// Each pass starts from an empty model, and so does the same work in each step.
constexpr int kPasses = 5;
constexpr int kFourierFeatures = 400;

void time_ours(const Stream& data) {
  const Index n = data.x.rows();
  Timings updates, both, changing, predictions, jacobians;
  localdr::Vector out(data.y.cols());
  localdr::Matrix jacobian(data.y.cols(), data.x.cols());
  // For its third quarter, the stream lies far from all that came before.
  localdr::Matrix changed_y = data.y;
  changed_y.middleRows(n / 2, n / 4).array() += 2 * data.y.cwiseAbs().maxCoeff();
  double nmse = 0;
  for (int pass = 0; pass < kPasses; ++pass) {
    localdr::OnlineLWPLS model(data.x.cols(), data.y.cols());
    updates.time_each(n, [&](Index i) { model.update(data.x.row(i), data.y.row(i)); });
    const Index tests = data.test_x.rows();
    predictions.time_each(tests, [&](Index i) { model.predict(data.test_x.row(i), out); });
    jacobians.time_each(tests, [&](Index i) { model.jacobian(data.test_x.row(i), jacobian); });
    nmse = data.nmse([&](const auto& x, auto y) { model.predict(x, y); });

    model = localdr::OnlineLWPLS(data.x.cols(), data.y.cols());
    both.time_each(n, [&](Index i) {
      model.feedforward(data.x.row(i), out);
      model.update(data.x.row(i), data.y.row(i));
    });

    model = localdr::OnlineLWPLS(data.x.cols(), data.y.cols());
    changing.time_each(n, [&](Index i) { model.update(data.x.row(i), changed_y.row(i)); });
  }
  updates.print("update (predicts too)", nmse);
  changing.print("update, with two changes", nmse);
  both.print("feedforward, then update", nmse);
  predictions.print("predict", nmse);
  jacobians.print("jacobian", nmse);
}

// The rivals are given the mean and scale of the whole stream in advance.
void time_rival(const Stream& data, const char* name, int features) {
  std::vector<double> mean, scale;
  for (const auto& column : data.x.colwise()) {
    mean.push_back(column.mean());
    scale.push_back(std::sqrt((column.array() - mean.back()).square().mean()));
  }
  Timings updates;
  localdr::Vector out(data.y.cols());
  double nmse = 0;
  for (int pass = 0; pass < kPasses; ++pass) {
    RecursiveLeastSquares model(mean, scale, static_cast<int>(out.size()), features);
    updates.time_each(data.x.rows(), [&](Index i) {
      model.update(data.x.row(i).data(), data.y.row(i).data(), out.data());
    });
    nmse = data.nmse([&](const auto& x, auto y) { model.predict(x.data(), y.data()); });
  }
  updates.print(name, nmse);
}

}  // namespace

int main(int argc, char** argv) try {
  for (int i = 1; i < argc; ++i) {
    const Stream data(argv[i]);
    std::printf("%-30s %8s %8s %8s %8s %8s\n", (data.name + ", microseconds").c_str(), "nMSE",
                "median", "99%", "99.9%", "worst");
    time_ours(data);
    time_rival(data, "RLS, 400 Fourier features", kFourierFeatures);
    time_rival(data, "RLS, linear", 0);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
