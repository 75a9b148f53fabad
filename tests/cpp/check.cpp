#include "check.hpp"

#include <cmath>
#include <cstdio>
#include <limits>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

namespace check {
namespace {

std::vector<std::pair<const char*, void (*)()>>& tests() {
  static std::vector<std::pair<const char*, void (*)()>> list;
  return list;
}

}  // namespace

bool add_test(const char* name, void (*body)()) noexcept {
  tests().emplace_back(name, body);
  return true;
}

void expect(const Comparison& comparison, const char* text, int line) {
  if (comparison.holds) return;
  const std::string values = comparison.values.empty() ? "" : ", which is " + comparison.values;
  throw std::logic_error("line " + std::to_string(line) + ": " + text + values);
}

void expect_words(const std::string& message, const std::string& words, int line) {
  if (message.find(words) != std::string::npos) return;
  throw std::logic_error("line " + std::to_string(line) + ": expected a refusal with \"" + words +
                         "\", got: " + message);
}

std::string refusal(const std::function<void()>& call) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "nothing was thrown";
}

// Box and Muller's method, since std::normal_distribution differs between standard libraries.
localdr::Matrix random_matrix(localdr::Index rows, localdr::Index cols, unsigned seed) {
  std::mt19937 bits(seed);
  const auto uniform = [&] { return (static_cast<double>(bits()) + 0.5) / 4294967296.0; };
  localdr::Matrix values(rows, cols);
  for (localdr::Index i = 0; i < values.size(); ++i) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    values.data()[i] = radius * std::cos(2 * std::acos(-1.0) * uniform());
  }
  return values;
}

double difference(const localdr::MatrixView& a, const localdr::MatrixView& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols()) return std::numeric_limits<double>::infinity();
  return a.size() == 0 ? 0 : (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

}  // namespace check

int main() {
  int failed = 0;
  for (const auto& [name, body] : check::tests()) {
    try {
      body();
    } catch (const std::exception& error) {
      std::printf("FAILED %s: %s\n", name, error.what());
      ++failed;
    }
  }
  std::printf("%d passed, %d failed\n", static_cast<int>(check::tests().size()) - failed, failed);
  return failed == 0 ? 0 : 1;
}
