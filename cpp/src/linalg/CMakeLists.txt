target_sources(localdr PRIVATE
  cholesky.cpp
  convex_weights.cpp
  gram_schmidt.cpp
  symmetric_eigen.cpp
  table.cpp
)
