#include "regression/upkeep/transfer.hpp"

#include "inputs/transfer.hpp"
#include "regression/rows/arrangement.hpp"
#include "regression/upkeep/levels.hpp"
#include "support/validation.hpp"

namespace localdr {

void require_no_positions(const std::optional<std::vector<Step>>& steps) {
  for (const Step& step : steps.value_or(std::vector<Step>())) {
    require(!std::holds_alternative<Columns>(step),
            "the step Columns chooses by position, and X_new has other columns; fit the model with "
            "Band in its place, or on only the columns that it should use");
  }
}

std::shared_ptr<FittedModel> transfer_model(const FittedModel& model, const PairedScans& scans,
                                            const Derive& derive) {
  Samples all = model.samples().live();
  const Matrix rows = all.layout->in_given_order(all.x.matrix(), kGap);
  const Layout old_layout =
      all.layout->labels().empty() && !scans.old_labels.empty()
          ? find_layout(all, scans.old_labels, all.layout->given_wavelengths())
          : *all.layout;
  require_training_data(scans.X_new, "X_new", Gaps::kAllowed);
  require_training_data(scans.X_old, "X_old", Gaps::kAllowed);
  require_queries(scans.X_old, old_layout.given_cols(), "X_old", Gaps::kAllowed);
  const Index cols = scans.X_new.cols();
  const bool has_own_columns = !scans.labels.empty() || scans.wavelengths.size() > 0;
  const BoolVector is_empty = scans.X_new.array().isNaN().colwise().all().transpose();
  require(!is_empty.all(), "X_new has no values");
  const Layout layout = (has_own_columns || cols != old_layout.given_cols()
                             ? Layout(cols, scans.labels, scans.wavelengths)
                             : old_layout)
                            .found_in(scans.X_new, {is_empty.begin(), is_empty.end()});

  const Levels levels = level_references(model, all);
  replace_inputs(all, transferred(rows, old_layout, scans.X_old, layout, scans.X_new),
                 std::make_shared<const Layout>(cols));
  std::shared_ptr<FittedModel> fresh = derive(std::move(all));
  carry_over(model, levels, *fresh);
  return fresh;
}

}  // namespace localdr
