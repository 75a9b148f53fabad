#include "online/learner/model.hpp"

namespace localdr::online {
namespace {

void require_consistent_contexts(const Model& model) {
  const auto in_use = [&](int index) { return model.contexts[index].in_use(); };
  require_intact(size_of(model.contexts) == kContexts && in_use(model.current),
                 "a context is missing");
  for (int index = 0; index < kContexts; ++index) {
    const ContextState& context = model.contexts[index];
    if (!context.in_use()) continue;
    require_intact(context.root < model.atlas.size() &&
                       model.atlas.context(context.root) == index &&
                       model.atlas.level(context.root) == 0,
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
  for (ContextState& each : contexts) {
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

void Model::archive(Archive& archive, Index max_fields) {
  archive.value("origin", origin);
  archive.part("scales", scales);
  const Index count = archive.parts("fields", fields, atlas.size(), Field(inputs(), outputs()));
  require_intact(count >= 1 && count <= max_fields, "it has no field, or too many");
  archive.part("atlas", atlas, count);
  archive.parts("contexts", contexts, kContexts, ContextState(outputs()));
  archive.integer("current", current, 0, kContexts - 1);
  if (!archive.is_restoring()) return;
  require_consistent_contexts(*this);
  atlas.normalize(scales);
}

}  // namespace localdr::online
