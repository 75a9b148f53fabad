#include "inputs/steps.hpp"

namespace localdr {

std::vector<Record> records_of(const std::vector<Step>& steps) {
  std::vector<Record> records;
  for (const Step& step : steps) {
    Record& record = records.emplace_back().set("kind", step.index());
    if (const auto* filter = std::get_if<SavitzkyGolay>(&step))
      record.set("window", filter->window)
          .set("order", filter->order)
          .set("derivative", filter->derivative);
    if (const auto* band = std::get_if<Band>(&step))
      record.set("start", band->start).set("stop", band->stop);
    if (const auto* stretch = std::get_if<Stretch>(&step))
      record.set("part", stretch->part).set("parts", stretch->parts);
    if (const auto* columns = std::get_if<Columns>(&step))
      record.set("start", columns->start).set("stop", columns->stop);
  }
  return records;
}

std::vector<Step> steps_from(const std::vector<Record>& records) {
  const std::vector<Step> kinds{Snv(), SavitzkyGolay(), Band(), Columns(), Log(), Stretch()};
  std::vector<Step> steps;
  for (const Record& record : records) {
    Step& step =
        steps.emplace_back(kinds[record.integer("kind", 0, std::variant_size_v<Step> - 1)]);
    if (auto* filter = std::get_if<SavitzkyGolay>(&step))
      *filter = {record.integer("window", 1), record.integer("order", 0),
                 record.integer("derivative", 0)};
    if (auto* band = std::get_if<Band>(&step))
      *band = {record.number("start"), record.number("stop")};
    if (auto* stretch = std::get_if<Stretch>(&step))
      *stretch = {record.integer("part", 0), record.integer("parts", 1)};
    if (auto* columns = std::get_if<Columns>(&step)) {
      *columns = {record.optional_integer("start", -Record::kLargest),
                  record.optional_integer("stop", -Record::kLargest)};
    }
  }
  return steps;
}

}  // namespace localdr
