#pragma once

#include "localdr/build_config.hpp"
#include "localdr/execution.hpp"
#include "localdr/model_file.hpp"
#include "localdr/types.hpp"
