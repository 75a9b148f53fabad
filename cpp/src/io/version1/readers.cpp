#include "io/version1/readers.hpp"

#include "support/validation.hpp"

namespace localdr::version1 {

Record read_model(ByteReader& reader, std::string_view type) {
  if (type == "LocalRegressor") return read_local_regressor(reader);
  if (type == "LocalClassifier") return read_local_classifier(reader);
  if (type == "AutoLWPLS") return read_auto_lwpls(reader);
  if (type == "LocalModel") return read_local_model(reader);
  if (type == "PrincipalCurve") return read_principal_curve(reader);
  if (type == "ReciprocalCurves") return read_reciprocal_curves(reader);
  if (type == "OnlineLWPLS") return read_online_lwpls(reader);
  refuse("format version 1 has no model of type ", type);
}

}  // namespace localdr::version1
