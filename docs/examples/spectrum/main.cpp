// Opens a calibration that Python saved, and predicts from a raw spectrum:
//
//     spectrum fat.ldr spectrum.txt

#include <exception>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <localdr/localdr.hpp>
#include <stdexcept>

int main(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("usage: spectrum MODEL SPECTRUM");
  const auto model = localdr::AutoLWPLS::load(arguments[1]);

  Eigen::RowVectorXd spectrum(model.n_features());
  std::ifstream file(arguments[2]);
  for (double& value : spectrum) file >> value;
  double extra = 0;
  if (!file || file >> extra)
    throw std::invalid_argument("the spectrum must have one number a wavelength");

  const localdr::Intervals bounds = model.predict_interval(spectrum, 0.9);
  std::cout << std::setprecision(12) << "prediction " << model.predict(spectrum) << "\nlower "
            << bounds.lower << "\nupper " << bounds.upper << "\nin_domain "
            << model.diagnose(spectrum).in_domain << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
