#pragma once

#include "localdr/auto_lwpls.hpp"
#include "localdr/build_config.hpp"
#include "localdr/diagnostics.hpp"
#include "localdr/execution.hpp"
#include "localdr/local_classifier.hpp"
#include "localdr/local_model.hpp"
#include "localdr/local_regressor.hpp"
#include "localdr/model_file.hpp"
#include "localdr/options.hpp"
#include "localdr/principal_curve.hpp"
#include "localdr/reciprocal_curves.hpp"
#include "localdr/types.hpp"
