#include "online/learner/model.hpp"

#include <utility>

#include "online/storage.hpp"

namespace localdr::online {
namespace {

void require_consistent_contexts(const Model& model) {
  const auto in_use = [&](int index) { return model.contexts[index].in_use(); };
  require_intact(in_use(model.current), "a context is missing");
  for (int index = 0; index < kContexts; ++index) {
    const Context& context = model.contexts[index];
    if (!context.in_use()) continue;
    require_intact(
        model.atlas.context(context.root) == index && model.atlas.level(context.root) == 0,
        "a context has a false root");
    require_intact(
        context.parent == kNoContext ||
            (in_use(context.parent) && model.contexts[context.parent].parent == kNoContext),
        "a context has a false parent");
  }
  for (Index field = 0; field < model.atlas.size(); ++field) {
    const int owner = model.atlas.context(field);
    require_intact(owner == kNoContext || in_use(owner), "a field belongs to no context");
  }
}

}  // namespace

void Model::clear() {
  scales.clear();
  atlas.clear();
  for (Context& each : contexts) {
    each.root = kNoField;
    each.parent = kNoContext;
  }
  current = 0;
}

int Model::vacate_context(int parent, int spared) {
  static_assert(kContexts > 3, "three contexts may be needed");
  int choice = kNoContext;
  for (int index = 0; index < kContexts; ++index) {
    if (!contexts[index].in_use()) return index;
    if (index == parent || index == spared || index == contexts[spared].parent) continue;
    if (choice == kNoContext || contexts[index].weight < contexts[choice].weight) choice = index;
  }
  give_up(choice);
  return choice;
}

void Model::give_up(int context) {
  for (int index = 0; index < kContexts; ++index) {
    if (index != context && contexts[index].parent != context) continue;
    contexts[index].root = kNoField;
    atlas.vacate(index);
  }
}

Record Model::record() const {
  std::vector<Record> field_records;
  field_records.reserve(atlas.size());
  for (Index field = 0; field < atlas.size(); ++field)
    field_records.push_back(fields[field].record());
  std::vector<Record> context_records;
  context_records.reserve(kContexts);
  for (const Context& each : contexts) context_records.push_back(each.record());

  Record record;
  record.set("origin", origin).set("scales", scales.record()).set("atlas", atlas.record());
  record.set("fields", std::move(field_records)).set("contexts", std::move(context_records));
  record.set("current", current);
  return record;
}

void Model::restore(const Record& record, Index max_fields) {
  restore_table(record, "origin", origin);
  scales.restore(record.record("scales"));
  const std::vector<Record>& field_records = record.records("fields");
  const auto count = static_cast<Index>(field_records.size());
  require_intact(count >= 1 && count <= max_fields, "it has no field, or too many");
  // One at a time, so that a list of empty records is refused before it costs memory.
  for (const Record& field : field_records) fields.emplace_back(inputs(), outputs()).restore(field);
  atlas.restore(record.record("atlas"), count, scales);

  const std::vector<Record>& context_records = record.records("contexts", kContexts);
  for (int index = 0; index < kContexts; ++index)
    contexts[index].restore(context_records[index], count);
  current = static_cast<int>(record.integer("current", 0, kContexts - 1));
  require_consistent_contexts(*this);
}

}  // namespace localdr::online
