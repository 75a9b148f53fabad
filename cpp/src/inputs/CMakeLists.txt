target_sources(localdr PRIVATE
  column_model.cpp
  labels.cpp
  layout.cpp
  recipe.cpp
  savitzky_golay.cpp
  scaling.cpp
  spectrum.cpp
  steps.cpp
  transfer.cpp
)
