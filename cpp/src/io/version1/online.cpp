// OnlineLWPLS in format version 1. Its tables carry no sizes: they follow from the numbers of
// inputs and outputs. A symmetric or triangular table is stored as one triangle, row by row.

#include <utility>
#include <vector>

#include "io/version1/readers.hpp"

namespace localdr::version1 {
namespace {

class OnlineReader {
 public:
  explicit OnlineReader(ByteReader& reader)
      : reader_(reader),
        inputs_(reader.integer(1, kMostColumns)),
        outputs_(reader.integer(1, kMostColumns)) {}

  Record model() {
    Record record;
    record.set("inputs", inputs_).set("outputs", outputs_);
    record.set("max_fields", reader_.integer(1));
    record.set("half_life", reader_.optional_number());
    record.set("input_scale", reader_.vector());
    const Index samples_seen = reader_.integer(0);
    record.set("samples_seen", samples_seen);
    if (samples_seen == 0) return record;

    record.set("clock", reader_.number());
    record.set("origin", input_rows(1));
    record.set("scales", scales());
    const Index count = reader_.count();
    require_intact(count > 0, "it has no field");
    std::vector<Record> fields;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): a false count must cost no memory
    for (Index i = 0; i < count; ++i) fields.push_back(field());
    record.set("fields", std::move(fields));
    record.set("atlas", atlas(count));
    record.set("startup", startup());
    record.set("screen", screen());
    record.set("dwell", dwell());
    record.set("metric_learner", metric_learner());
    record.set("recycler", recycler(count));
    return record;
  }

 private:
  static constexpr Index kMostColumns = 256;
  static constexpr Index kLevelsWithRoot = 9;
  static constexpr Index kCandidates = 3;
  static constexpr Index kLinearCandidates = 2;

  Matrix input_rows(Index rows) { return reader_.numbers(rows, inputs_); }
  Matrix output_rows(Index rows) { return reader_.numbers(rows, outputs_); }
  Matrix triangle() { return reader_.numbers(inputs_ * (inputs_ + 1) / 2, 1); }

  Record moments() {
    Record record;
    record.set("weight", reader_.number());
    record.set("mean_x", input_rows(1));
    record.set("mean_y", output_rows(1));
    record.set("yx", input_rows(outputs_));
    record.set("xx", triangle());
    return record;
  }

  Record scales() {
    Record record;
    record.set("moments", moments());
    record.set("output_variance", output_rows(1));
    record.set("far_run", reader_.integer(0));
    return record;
  }

  Record field() {
    Record record;
    record.set("moments", moments());
    for (const char* name : {"unsolved", "credit", "stamp", "evidence"}) {
      record.set(name, reader_.number());
    }
    record.set("errors", output_rows(kCandidates));
    record.set("anchor_x", input_rows(1));
    record.set("anchor_y", output_rows(1));
    record.set("slopes", input_rows(kLinearCandidates * outputs_));
    record.set("shares", output_rows(kCandidates));
    record.set("variance", output_rows(1));
    record.set("whitening", triangle());
    return record;
  }

  // The root comes first. Its level and center are 0, and are not stored.
  Record atlas(Index fields) {
    Record record;
    record.set("metric", triangle());
    record.set("next_metric", triangle());
    std::vector<Index> levels(fields);
    Matrix centers = Matrix::Zero(fields, inputs_);
    for (Index i = 1; i < fields; ++i) {
      levels[i] = reader_.integer(1);
      centers.row(i) = input_rows(1);
    }
    record.set("levels", std::move(levels)).set("centers", centers);
    return record;
  }

  Record startup() {
    Record record;
    record.set("x_bounds", input_rows(2));
    record.set("y_bounds", output_rows(2));
    return record;
  }

  Record screen() {
    Record record;
    record.set("x_tallies", input_rows(1));
    record.set("y_tallies", output_rows(1));
    record.set("landing", input_rows(1));
    record.set("roaming", reader_.number());
    record.set("away", reader_.flag());
    return record;
  }

  Record dwell() {
    Record record;
    record.set("anchors", input_rows(kLevelsWithRoot));
    std::vector<Index> stays(kLevelsWithRoot);
    for (Index& stay : stays) stay = reader_.integer(0);
    record.set("stays", std::move(stays));
    return record;
  }

  Record metric_learner() {
    Record record;
    record.set("phase", reader_.integer(0));
    record.set("next_field", reader_.integer(0));
    record.set("sum", triangle());
    return record;
  }

  Record recycler(Index fields) {
    Record record;
    record.set("births", reader_.integer(0));
    record.set("last_taken", reader_.integer(0));
    Vector worth(fields);
    std::vector<Index> born(fields);
    for (Index i = 0; i < fields; ++i) {
      worth[i] = reader_.number();
      born[i] = reader_.integer(0);
    }
    record.set("worth", worth).set("born", std::move(born));
    return record;
  }

  ByteReader& reader_;
  Index inputs_;
  Index outputs_;
};

}  // namespace

Record read_online_lwpls(ByteReader& reader) { return OnlineReader(reader).model(); }

}  // namespace localdr::version1
