// Error, time and memory over a million samples: a stream played again and again with fresh sensor
// noise, and at rest from sample 400,000 to 700,000.
//
//     endurance FILE [HALF_LIFE]

#include <sys/resource.h>

#include <cstdio>
#include <localdr/online_lwpls.hpp>
#include <string>

#include "stream.hpp"
#include "timings.hpp"

using namespace localdr;

namespace {

constexpr Index kStretch = 100000;
constexpr int kStretches = 10;
constexpr double kNoise = 1e-3;

long peak_kibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: endurance FILE [HALF_LIFE]");
  const Stream data(argv[1]);
  OnlineOptions options;
  if (argc > 2) options.half_life = std::stod(argv[2]);
  OnlineLWPLS model(data.x.cols(), data.y.cols(), options);
  Matrix x(kStretch, data.x.cols());
  Matrix y(kStretch, data.y.cols());
  std::printf("%-30s %8s %8s %8s %8s %8s\n", "stretch, peak memory", "nMSE", "median", "99%",
              "99.9%", "worst");
  Index row = 0;
  for (int stretch = 0; stretch < kStretches; ++stretch) {
    const bool resting = stretch >= 4 && stretch < 7;
    for (Index i = 0; i < kStretch; ++i) {
      if (!resting) row = (row + 1) % data.x.rows();
      x.row(i) = data.x.row(row) + kNoise * Matrix::Random(1, x.cols());
      y.row(i) = data.y.row(row);
    }
    Timings updates;
    updates.time_each(kStretch, [&](Index i) { model.update(x.row(i), y.row(i)); });
    const std::string name =
        (resting ? "at rest, " : "moving, ") + std::to_string(peak_kibibytes()) + " KiB";
    updates.print(name.c_str(),
                  data.nmse([&](const auto& query, auto out) { model.predict(query, out); }));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
