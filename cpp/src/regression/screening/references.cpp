#include "regression/screening/references.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "regression/screening/held_out_references.hpp"
#include "regression/screening/input_model.hpp"

namespace localdr {
namespace {

// Rows in doubt get a local fit in batches, worst first, until a batch holds no suspect.
constexpr Index kFirstBatch = 50;
constexpr int kMostRounds = 4;
// Fewer samples cannot show how large an ordinary error is.
constexpr Index kFewestPredicted = 12;

class OutputScreen {
 public:
  OutputScreen(Job& job, const Samples& samples, Index output, const Holdout& plan, bool screens)
      : job_(job), samples_(samples), output_(output), plan_(plan), is_far_(samples.end()) {
    if (!screens) return;
    const OrdinaryRange range(values_without({}));
    for (const Index row : plan.rows()) {
      is_far_[row] = range.is_far(y(row));
      if (is_far_[row])
        far_.push_back(far_suspect(range, {row, Outlier::Reason::kReference, output, y(row)}));
    }
  }

  // The rows to learn from: those that count, without the far and the wrong.
  std::vector<Index> trusted(const std::vector<Outlier>& wrong) const {
    std::vector<Index> rows = without_repeats(values_without(wrong));
    for (Index& row : rows) row = plan_.rows()[row];
    return rows;
  }

  // Without a model, all rows are expected at the median.
  std::vector<double> predict(const HeldOutReferences* model) const {
    const std::vector<Index> rows = model ? std::vector<Index>() : trusted({});
    std::vector<double> predictions(samples_.end(), kGap);
    Table workspace;
    for (Index row = 0; row < samples_.end(); ++row) {
      if (samples_.shares.row(row)[output_] == 0) continue;
      predictions[row] =
          model ? model->global_prediction(row, workspace) : y(rows[rows.size() / 2]);
      checkpoint();
    }
    return predictions;
  }

  std::vector<Outlier> find_wrong(const HeldOutReferences* model,
                                  const std::vector<double>& predictions, Company& company,
                                  const std::vector<double>& allowances) const {
    Evidence evidence = evidence_of_errors(samples_, output_, predictions);
    const std::vector<double>& errors = evidence.errors;
    const std::vector<Index> doubted =
        model ? in_doubt(errors, model->scale()) : std::vector<Index>();
    if (doubted.empty() && far_.empty()) return {};
    std::vector<Outlier> wrong;
    std::set<double> real_values;
    const auto judge = [&](const std::vector<Suspect>& suspects) {
      const std::vector<bool> real = company.are_real(suspects, evidence);
      for (Index i = 0; i < size_of(suspects); ++i) {
        if (real[i]) real_values.insert(suspects[i].outlier.value);
        if (!real[i]) wrong.push_back(suspects[i].outlier);
      }
    };
    std::vector<Suspect> far = far_;
    for (auto& [outlier, size, is_absurd] : far) {
      outlier.expected = predictions[outlier.row];
      if (model) size = std::abs(errors[outlier.row]) / model->scale() / kSuspectError;
    }
    judge(far);
    for (const Outlier& outlier : wrong) evidence.errors[outlier.row] = kGap;

    for (Index next = 0; next < size_of(doubted);) {
      std::vector<Index> rows;
      for (const Index most = next + kFirstBatch; next < size_of(doubted) && size_of(rows) < most;
           ++next) {
        if (real_values.count(y(doubted[next])) == 0) rows.push_back(doubted[next]);
      }
      const std::vector<Suspect> suspects = suspects_among(rows, *model, allowances);
      judge(suspects);
      if (suspects.empty()) break;
    }
    std::sort(wrong.begin(), wrong.end(),
              [](const Outlier& a, const Outlier& b) { return a.row < b.row; });
    return wrong;
  }

 private:
  double y(Index row) const { return samples_.y.row(row)[output_]; }

  // In the plan's order, which does not depend on that of the rows.
  std::vector<double> values_without(const std::vector<Outlier>& wrong) const {
    std::vector<bool> left_out = is_far_;
    for (const Outlier& outlier : wrong) left_out[outlier.row] = true;
    std::vector<double> values;
    values.reserve(plan_.rows().size());
    for (const Index row : plan_.rows()) values.push_back(left_out[row] ? kGap : y(row));
    return values;
  }

  std::vector<Index> in_doubt(const std::vector<double>& errors, double scale) const {
    std::vector<Index> rows;
    for (const Index row : plan_.rows()) {
      if (!is_far_[row] && std::abs(errors[row]) > kSuspectError * scale) rows.push_back(row);
    }
    std::stable_sort(rows.begin(), rows.end(),
                     [&](Index a, Index b) { return std::abs(errors[a]) > std::abs(errors[b]); });
    return rows;
  }

  std::vector<Suspect> suspects_among(const std::vector<Index>& rows,
                                      const HeldOutReferences& model,
                                      const std::vector<double>& allowances) const {
    const auto expected = model.expect(job_, rows);
    std::vector<Suspect> suspects;
    for (Index i = 0; i < size_of(rows); ++i) {
      const auto [value, scale] = expected[i];
      const double size =
          size_of_error(y(rows[i]) - value, scale, allowances[rows[i]], model.spread());
      if (size > 1)
        suspects.push_back(
            {{rows[i], Outlier::Reason::kReference, output_, y(rows[i]), value}, size});
    }
    return suspects;
  }

  Job& job_;
  const Samples& samples_;
  const Index output_;
  const Holdout& plan_;
  std::vector<bool> is_far_;
  std::vector<Suspect> far_;
};

bool has_enough_samples(const Holdout& plan, const std::vector<Index>& rows) {
  std::set<Index> groups;
  return std::any_of(rows.begin(), rows.end(), [&](Index row) {
    groups.insert(plan.groups()[row]);
    return static_cast<Index>(groups.size()) >= kFewestPredicted;
  });
}

}  // namespace

Evidence evidence_of_errors(const Samples& samples, Index output,
                            const std::vector<double>& predictions) {
  const Vector errors = samples.y.matrix().col(output) - as_vector(predictions);
  return {as_list(errors.unaryExpr(&clamp_to_finite)), as_vector(predictions), {}};
}

std::vector<Index> independent_references(const Samples& samples, std::vector<Index> groups,
                                          Index output) {
  std::set<Index> clusters;
  for (Index row = 0; row < samples.end(); ++row) {
    if (groups[row] == samples.arrivals[row] || samples.labels[row] != Samples::kNoLabel) continue;
    const double first = samples.y.row(samples.row_of(groups[row]))[output];
    if (std::abs(samples.y.row(row)[output] - first) > 0) clusters.insert(groups[row]);
  }
  for (Index row = 0; row < samples.end(); ++row) {
    if (clusters.count(groups[row]) > 0) groups[row] = samples.arrivals[row];
  }
  return groups;
}

// A wrong value spoils the predictions of its neighbours, and can hide a smaller one. So the models
// are made again without it, until they find the same.
ScreenedOutput screen_output(Job& job, Samples& samples, Index output,
                             const std::vector<View>& views, const Holdout& plan,
                             const ColumnModel& columns, Company* company,
                             const std::vector<double>& allowances) {
  const OutputScreen screen(job, samples, output, plan, company != nullptr);
  ScreenedOutput result;
  std::vector<double> predictions;
  std::unique_ptr<HeldOutReferences> model;
  std::vector<Index> trusted;
  for (int round = 0; round < kMostRounds; ++round) {
    std::vector<Index> rows = screen.trusted(result.wrong);
    if (rows == trusted) break;
    trusted = std::move(rows);
    const View* chosen = model ? &model->view() : nullptr;
    model.reset();
    for (const View& view : views) {
      if ((chosen && chosen != &view) || !has_enough_samples(plan, trusted)) continue;
      auto other =
          std::make_unique<HeldOutReferences>(job, samples, view, plan, columns, output, trusted);
      if (!model || other->scale() < model->scale()) model = std::move(other);
    }
    predictions = screen.predict(model.get());
    if (company) result.wrong = screen.find_wrong(model.get(), predictions, *company, allowances);
    if (round == 0 && result.wrong.empty()) break;
  }
  if (model) result.scale = model->scale();
  for (const Index row : plan.rows()) {
    samples.predictions.row(row)[output] = predictions[row];
    if (model)
      samples.shares.row(row)[output] = filled_share(model->fill_deviation(row), result.scale);
  }
  return result;
}

}  // namespace localdr
