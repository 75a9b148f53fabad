target_sources(localdr PRIVATE
  column_model.cpp
  recipe.cpp
  savitzky_golay.cpp
  scaling.cpp
  spectrum.cpp
)
