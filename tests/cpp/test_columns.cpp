// Labels, blocks, transfer and validation, through the public interface.

#include <cmath>
#include <localdr/localdr.hpp>

#include "check.hpp"

using namespace localdr;
using check::difference;
using check::random_matrix;

namespace {

constexpr Index kChannels = 20;

// Falling wavelengths, and then a temperature.
struct Table {
  Table() {
    for (Index j = 0; j < kChannels; ++j) {
      const double place = static_cast<double>(j) / 9;
      x.col(j) =
          amounts.col(0) * std::cos(place) + amounts.col(1) * std::sin(place) + 0.01 * x.col(j);
      options.labels.push_back(std::to_string(1000 - 2 * j) + " nm");
    }
    x.col(kChannels).array() += 50;
    options.labels.emplace_back("heat");
    options.n_components = 3;
  }

  Matrix amounts = random_matrix(40, 2, 1);
  Matrix x = random_matrix(40, kChannels + 1, 2);
  LocalOptions options;
};

}  // namespace

TEST(labels_are_matched_in_any_order) {
  CHECK(match_columns({"850", "852", "heat"}, {"heat", "852.001", "850.0"}) ==
        IndexVector::LinSpaced(3, 2, 0));
  CHECK(match_columns({"a", "b"}, {"0", "1"}) == IndexVector::LinSpaced(2, 0, 1));
  CHECK_REFUSED(match_columns({"TI1", "TI2"}, {"TI1", "TI3"}), "lacks the fitted column 'TI2'");
  CHECK_REFUSED(match_columns({"a"}, {"a", "b"}, "y"), "y has a column 'b'");
}

TEST(a_file_keeps_its_blocks_and_names_when_it_is_saved_again) {
  const Table table;
  LocalRegressor model(table.options);
  model.fit(table.x, table.amounts.col(0));
  const std::string first = model.to_bytes({{}, {}, "{}", {"fat"}});
  const auto loaded = LocalRegressor::from_bytes(LocalRegressor::from_bytes(first).to_bytes());
  CHECK(loaded.metadata().feature_names == table.options.labels);
  CHECK(loaded.metadata().output_names[0] == "fat" && loaded.metadata().python == "{}");
  CHECK(loaded.blocks()[0].kind == Block::Kind::kSpectrum);
  CHECK(loaded.blocks()[0].columns == IndexVector::LinSpaced(kChannels, kChannels - 1, 0));
  CHECK(loaded.wavelengths()[1] == 998 && std::isnan(loaded.wavelengths()[kChannels]));
  CHECK(loaded.training_data().X == table.x);
}

TEST(a_gain_and_an_offset_are_transferred_exactly) {
  const Table table;
  LocalRegressor model(table.options);
  model.fit(table.x, table.amounts.col(0));
  Matrix other = table.x;
  other.leftCols(kChannels) = 2 * other.leftCols(kChannels).array() + 3;
  const LocalRegressor moved = model.transfer({other.topRows(6), table.x.topRows(6), {}, {}, {}});
  CHECK(difference(moved.training_data().X, other) < 1e-6);
  CHECK(validate(moved, other, table.amounts.col(0))[0].rmsep < 0.05);
  CHECK_REFUSED(model.transfer({other.topRows(2), table.x.topRows(2), {}, {}, {}}), "at least 5");
}

// Student's 97.5th percentile is 2.776445 with four degrees of freedom, and 2.570582 with five.
TEST(a_validation_has_the_textbook_limits) {
  for (const auto& [n, multiple] : {std::pair(5, 2.776445), std::pair(6, 2.570582)}) {
    const Vector predictions = Vector::LinSpaced(n, 0, 1);
    const Validation found = validate({predictions, {}, {}, {}}, Vector(2 * predictions));
    CHECK(std::abs(found.bias_limit / found.sep * std::sqrt(n) - multiple) < 1e-6);
    CHECK(std::abs(found.slope - 2) < 1e-12 && std::abs(found.rsq - 1) < 1e-12 && found.r2 < 0.5);
  }
}

TEST(the_automatic_classifier_learns_a_new_class) {
  Matrix x = random_matrix(36, 3, 5);
  const IndexVector classes = IndexVector::LinSpaced(36, 0, 2);
  for (Index i = 0; i < x.rows(); ++i) x(i, classes[i]) += 20;
  AutoLWPLSClassifier model;
  model.fit(x.topRows(24), classes.head(24), Vector(), {3, {}, {}});
  CHECK(!model.predict_set(x.bottomRows(12)).any());
  CHECK(validate(model, x, classes).confusion.row(2).sum() == 12);
  model.partial_fit(x.bottomRows(12), classes.tail(12));
  CHECK(AutoLWPLSClassifier::from_bytes(model.to_bytes()).predict(x) == classes);
  CHECK(model.cv_predictions() == classes);
}
