target_sources(localdr PRIVATE
  bytes.cpp
  checksum.cpp
  container.cpp
  model_file.cpp
  record.cpp
  version1/curves.cpp
  version1/intervals.cpp
  version1/online.cpp
  version1/regression.cpp
  version2.cpp
  version2_online.cpp
)
