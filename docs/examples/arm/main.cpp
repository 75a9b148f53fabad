// A simulated two-link arm learns its inverse dynamics at 1 kHz, while it follows a motion that
// never repeats. The controller knows nothing of the arm.

#include <Eigen/LU>
#include <cmath>
#include <cstdio>
#include <localdr/online_lwpls.hpp>
#include <random>
#include <vector>

namespace {

using Joints = Eigen::Vector2d;
/// The joints' angles, velocities and accelerations.
using Motion = Eigen::Matrix<double, 6, 1>;

constexpr double kPeriod = 1e-3;  // s
constexpr int kStepsPerReport = 10000;
constexpr int kReports = 6;
constexpr int kSteps = kReports * kStepsPerReport;
constexpr double kStiffness = 100;     // N m / rad
constexpr double kDamping = 15;        // N m s / rad
constexpr double kTorqueNoise = 0.05;  // N m

/// Two links in a vertical plane, with friction in the joints.
struct Arm {
  /// Applies a torque for one period, and returns the motion that it caused.
  Motion step(const Joints& torque) {
    const double cosine = std::cos(angle[1]);
    const Eigen::Matrix2d inertia{{1.7 + cosine, 0.4 + cosine / 2}, {0.4 + cosine / 2, 0.4}};
    const Joints coriolis =
        std::sin(angle[1]) / 2 *
        Joints(-velocity[1] * (2 * velocity[0] + velocity[1]), velocity[0] * velocity[0]);
    const Joints gravity = Joints(15 * std::cos(angle[0]), 0).array() + 5 * std::cos(angle.sum());
    const Joints friction = 0.5 * velocity.array() + 0.5 * (5 * velocity.array()).tanh();
    const Joints acceleration = inertia.inverse() * (torque - coriolis - gravity - friction);

    Motion motion;
    motion << angle, velocity, acceleration;
    velocity += kPeriod * acceleration;
    angle += kPeriod * velocity;
    return motion;
  }

  Joints angle;
  Joints velocity;
};

// Two sines a joint, at frequencies without a common period.
Motion desired_motion(double time) {
  const Eigen::Array22d rate{{1.0, std::sqrt(7.0)}, {std::sqrt(2.0), std::sqrt(11.0)}};
  const Eigen::Array22d sine = 0.5 * (rate * time).sin();
  const Eigen::Array22d cosine = 0.5 * (rate * time).cos();
  Motion motion;
  motion << sine.rowwise().sum(), (rate * cosine).rowwise().sum(),
      -(rate.square() * sine).rowwise().sum();
  return motion;
}

// The root mean square error of the angles in each stretch of time. A model that has learned
// nothing commands 0, which leaves feedback alone.
std::vector<double> tracking_errors(int learning_steps) {
  localdr::OnlineLWPLS model(6, 2);
  Arm arm{desired_motion(0).head<2>(), desired_motion(0).segment<2>(2)};
  std::mt19937 bits(0);  // NOLINT(bugprone-random-generator-seed): the same run each time
  std::normal_distribution<double> noise(0, kTorqueNoise);
  std::vector<double> errors(kReports);
  Joints feedforward;

  for (int step = 0; step < kSteps; ++step) {
    const Motion desired = desired_motion(step * kPeriod);
    const Joints error = desired.head<2>() - arm.angle;
    model.feedforward(desired, feedforward);
    const Joints torque =
        feedforward + kStiffness * error + kDamping * (desired.segment<2>(2) - arm.velocity);

    const Motion measured = arm.step(torque);
    const Joints measured_torque = torque + Joints{noise(bits), noise(bits)};
    if (step < learning_steps) model.update(measured, measured_torque);
    errors[step / kStepsPerReport] += error.squaredNorm() / (2 * kStepsPerReport);
  }
  for (double& error : errors) error = std::sqrt(error);
  return errors;
}

}  // namespace

int main() try {
  const std::vector<double> alone = tracking_errors(0);
  const std::vector<double> learned = tracking_errors(kSteps);
  const std::vector<double> frozen = tracking_errors(kSteps / 2);
  std::printf("Tracking error (mrad)\n   until  feedback alone  learning  frozen halfway\n");
  for (int i = 0; i < kReports; ++i) {
    std::printf("%6.0f s %15.1f %9.1f %15.1f\n", (i + 1) * kStepsPerReport * kPeriod,
                1e3 * alone[i], 1e3 * learned[i], 1e3 * frozen[i]);
  }
  return learned.back() < alone.back() / 10 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
