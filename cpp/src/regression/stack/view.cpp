#include "regression/stack/view.hpp"

namespace localdr {

View::View(const Samples& samples, bool scale)
    : scaling_(samples.x.matrix(), as_vector(samples.weights), scale) {}

View::View(const Record& record, const Samples& samples)
    : scaling_(record.record("scaling"), samples.inputs()) {
  require_intact(scaling_.suits(rows(samples).matrix()), "its scaling does not fit its rows");
}

Record View::record() const { return Record().set("scaling", scaling_.record()); }

void View::prepare_search(const Samples& samples) {
  if (index_.size() == 0) index_ = {Embedding::euclidean(scaling_), rows(samples).matrix()};
}

void View::follow(const Samples& samples) {
  if (index_.size() > 0) index_.append(rows(samples).matrix(index_.size()));
  cache_ = {};
}

}  // namespace localdr
