target_sources(localdr PRIVATE
  bounded_searcher.cpp
  embedding.cpp
  kd_tree.cpp
  kernel_weights.cpp
  neighbor_index.cpp
  neighborhood.cpp
  packed_points.cpp
  searcher.cpp
  shortlist.cpp
)
