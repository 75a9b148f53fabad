target_sources(localdr PRIVATE
  atlas.cpp
  blend.cpp
  dwell.cpp
  field.cpp
  field_solver.cpp
  learner.cpp
  metric_learner.cpp
  moments.cpp
  online_lwpls.cpp
  recycler.cpp
  scales.cpp
  startup.cpp
)
