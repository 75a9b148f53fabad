target_sources(localdr PRIVATE
  build_config.cpp
  chance.cpp
  huge_pages.cpp
  job.cpp
  order_statistics.cpp
  robust.cpp
  validation.cpp
)
