target_sources(localdr PRIVATE
  scaling.cpp
)
