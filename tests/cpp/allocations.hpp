#pragma once

/// The heap allocations that this process has made so far. Linking allocations.cpp turns the count
/// on. It covers `new`, and with glibc and no sanitizer also `malloc`, which Eigen uses.
long allocation_count();
