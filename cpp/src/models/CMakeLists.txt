target_sources(localdr PRIVATE
  deflation.cpp
  factor_analysis.cpp
  factor_em.cpp
  gram_pca.cpp
  gram_pls.cpp
  joint_pca.cpp
  kernel_ridge.cpp
  latent_model.cpp
  method.cpp
  moment_pls.cpp
  pcr.cpp
  pls.cpp
  pls_direction.cpp
  principal_components.cpp
)
