target_sources(localdr PRIVATE
  replicates.cpp
)
