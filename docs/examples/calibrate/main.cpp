// Learns a curved function of two factors from twenty correlated inputs.

#include <cmath>
#include <iostream>
#include <localdr/localdr.hpp>

int main() {
  const Eigen::MatrixXd factors = Eigen::MatrixXd::Random(1100, 2);
  const Eigen::MatrixXd X = factors * Eigen::MatrixXd::Random(2, 20);
  const Eigen::VectorXd y = (2 * factors.col(0)).array().sin() * factors.col(1).array();

  localdr::LocalOptions options;
  options.n_neighbors = 30;
  localdr::LocalRegressor model(options);
  model.fit(X.topRows(1000), y.head(1000));

  const Eigen::VectorXd predicted = model.predict(X.bottomRows(100));
  const double rmse = (predicted - y.tail(100)).norm() / std::sqrt(100.0);
  std::cout << "test RMSE " << rmse << '\n';
  return rmse < 0.05 ? 0 : 1;
}
