// OnlineLWPLS in format version 1. Its tables carry no sizes: they follow from the numbers of
// inputs and outputs. A symmetric or triangular table is stored as one triangle, row by row.

#include <algorithm>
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

    record.set("skipped", 0).set("changes", 0);
    Record state = fitted_state(samples_seen);
    const auto count = static_cast<Index>(state.records("fields").size());
    record.set("model", std::move(state));
    record.set("startup", startup(samples_seen));
    skip_screen_and_dwell();
    record.set("metric_learner", metric_learner());
    record.set("recycler", recycler(count));
    return record;
  }

 private:
  static constexpr Index kMostColumns = 256;
  static constexpr Index kLevelsWithRoot = 9;
  static constexpr Index kCandidates = 3;
  static constexpr Index kLinearCandidates = 2;
  // These fill in what version 1 did not store.
  static constexpr Index kContexts = 4;
  static constexpr double kRangeDeviations = 4;
  static constexpr double kFadeInSamples = 1800;
  static constexpr Index kStartupSamples = 64;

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

  // Version 1 knew one context, and kept the outputs' mean and variance with the scales.
  Record fitted_state(Index samples_seen) {
    const double clock = reader_.number();
    Record record;
    record.set("origin", input_rows(1));
    const Record stream = moments();
    const Matrix output_variance = output_rows(1);
    record.set("scales", scales(stream));

    const Index count = reader_.count();
    require_intact(count > 0, "it has no field");
    std::vector<Record> fields;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): a false count must cost no memory
    for (Index i = 0; i < count; ++i) fields.push_back(field());
    std::vector<Record> contexts(kContexts);
    contexts[0] = context(stream.matrix("mean_y"), output_variance, fields, samples_seen);
    contexts[0].set("clock", clock);
    record.set("fields", std::move(fields)).set("contexts", std::move(contexts));
    record.set("atlas", atlas(count));
    record.set("current", 0).set("trusted", 0).set("confirmed", true);
    return record;
  }

  Record scales(Record stream) {
    stream.set("mean_y", Matrix(1, 0)).set("yx", Matrix(0, inputs_));
    Record record;
    record.set("moments", std::move(stream));
    reader_.integer(0);  // a count of far inputs
    return record;
  }

  // The range of the outputs was not kept. It is taken to hold every field's mean, and a few
  // standard deviations around the stream's.
  Record context(const Matrix& mean, const Matrix& variance, const std::vector<Record>& fields,
                 Index samples_seen) const {
    require_intact(variance.minCoeff() >= 0, "a variance is negative");
    Matrix lowest = mean - kRangeDeviations * variance.cwiseSqrt();
    Matrix highest = mean + kRangeDeviations * variance.cwiseSqrt();
    for (const Record& each : fields) {
      lowest = lowest.cwiseMin(each.matrix("anchor_y"));
      highest = highest.cwiseMax(each.matrix("anchor_y"));
    }
    const auto weight = static_cast<double>(samples_seen);
    const Matrix zeros = Matrix::Zero(1, outputs_);
    Record record;
    record.set("root", 0).set("weight", weight);
    record.set("mean", mean).set("variance", variance);
    record.set("lowest", lowest).set("highest", highest);
    record.set("squared_error", zeros).set("parent_variance", zeros);
    record.set("earned", Matrix::Constant(1, outputs_, std::min(1.0, weight / kFadeInSamples)));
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
    record.set("echoes", 0.0).set("last_taught", 0);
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
    record.set("contexts", std::vector<Index>(fields));
    return record;
  }

  // Its bounds do not tell enough, so a start that was not yet judged is watched afresh.
  Record startup(Index samples_seen) {
    input_rows(2);
    output_rows(2);
    Record record;
    record.set("count", samples_seen < kStartupSamples ? 1 : kStartupSamples + 1);
    return record;
  }

  void skip_screen_and_dwell() {
    input_rows(1);
    output_rows(1);
    input_rows(1);
    reader_.number();
    reader_.flag();
    input_rows(kLevelsWithRoot);
    for (Index level = 0; level < kLevelsWithRoot; ++level) reader_.integer(0);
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
