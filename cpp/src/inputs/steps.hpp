#pragma once

// Preprocessing steps in a model file.

#include <vector>

#include "io/record.hpp"
#include "localdr/preprocess.hpp"

namespace localdr {

std::vector<Record> records_of(const std::vector<Step>& steps);
std::vector<Step> steps_from(const std::vector<Record>& records);

}  // namespace localdr
