target_sources(localdr PRIVATE
  classes.cpp
  quantities.cpp
  scans.cpp
)
