target_sources(localdr PRIVATE
  build_config.cpp
  job.cpp
  order_statistics.cpp
  validation.cpp
)
