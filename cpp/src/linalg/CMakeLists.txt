target_sources(localdr PRIVATE
  cholesky.cpp
  convex_weights.cpp
  decompositions.cpp
  gram_schmidt.cpp
  lanczos.cpp
  principal_axes.cpp
  private_eigen.cpp
  row_coordinates.cpp
  symmetric_eigen.cpp
  table.cpp
)
