// The test nMSE after one pass, with each part of the learner switched off in turn.
//
//     ablation FILE...
//
// The first stream is also run with a long rest before it, with one after it, and with glitches.

#include <cmath>
#include <cstdio>
#include <random>
#include <utility>
#include <vector>

#include "online/learner.hpp"
#include "stream.hpp"

using namespace localdr;
using online::Parts;

namespace {

constexpr std::pair<const char*, bool Parts::*> kSwitches[] = {
    {"guard", &Parts::guard},
    {"coarse prior", &Parts::coarse_prior},
    {"one component", &Parts::one_component},
    {"deferral", &Parts::deferral},
    {"learned metric", &Parts::learned_metric},
    {"earned growth", &Parts::earned_growth},
    {"reuse", &Parts::reuse},
    {"dwell", &Parts::dwell},
    {"scale restart", &Parts::scale_restart},
    {"glitch guard", &Parts::glitch_guard},
};

// Sensor noise around one sample, for ten times as long as the stream.
Stream with_rest(Stream data, bool before) {
  const Index n = data.x.rows();
  for (Matrix* matrix : {&data.x, &data.y}) {
    Matrix rest = 1e-3 * Matrix::Random(10 * n, matrix->cols());
    rest.rowwise() += matrix->row(before ? 0 : n - 1);
    Matrix whole(11 * n, matrix->cols());
    whole << (before ? rest : *matrix), (before ? *matrix : rest);
    *matrix = whole;
  }
  data.name = before ? "rest before" : "rest after";
  return data;
}

Stream with_glitches(Stream data) {
  data.x(0, 0) = data.x(data.x.rows() / 3, 0) = data.y(data.y.rows() / 2, 0) = 1e6;
  data.name = "glitches";
  return data;
}

// Friedman's first function, with 5 irrelevant inputs. The noise is in the training samples only.
Stream noisy_friedman() {
  std::mt19937 bits(0);
  const auto uniform = [&] { return std::uniform_real_distribution<double>()(bits); };
  const auto function = [](const Matrix& inputs) -> Matrix {
    const auto x = inputs.array();
    return 10 * (std::acos(-1.0) * x.col(0) * x.col(1)).sin() + 20 * (x.col(2) - 0.5).square() +
           10 * x.col(3) + 5 * x.col(4);
  };
  Stream data;
  data.name = "friedman";
  data.x = Matrix::NullaryExpr(10000, 10, uniform);
  data.test_x = Matrix::NullaryExpr(1000, 10, uniform);
  data.y = function(data.x);
  data.test_y = function(data.test_x);
  for (double& y : data.y.col(0)) y += std::normal_distribution<double>()(bits);
  return data;
}

void print_row(const char* name, const std::vector<Stream>& streams, const Parts& parts) {
  std::printf("| %s |", name);
  for (const Stream& data : streams) {
    online::Learner learner(data.x.cols(), data.y.cols(), {}, parts);
    for (Index i = 0; i < data.x.rows(); ++i) learner.update(data.x.row(i), data.y.row(i));
    std::printf(" %.3g |", data.nmse([&](const auto& x, auto y) {
      online::Blend blend(learner.model(), x);
      blend.refine_all();
      y = blend.mean();
    }));
  }
  std::printf("\n");
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: ablation FILE...");
  std::vector<Stream> streams(argv + 1, argv + argc);
  streams.push_back(noisy_friedman());
  streams.push_back(with_rest(streams[0], true));
  streams.push_back(with_rest(streams[0], false));
  streams.push_back(with_glitches(streams[0]));
  std::printf("| Without |");
  for (const Stream& data : streams) std::printf(" %s |", data.name.c_str());
  std::printf("\n|");
  for (std::size_t i = 0; i <= streams.size(); ++i) std::printf("---|");
  std::printf("\n");
  print_row("nothing", streams, {});
  for (const auto& [name, part] : kSwitches) {
    Parts parts;
    parts.*part = false;
    print_row(name, streams, parts);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
