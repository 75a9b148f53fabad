#include "localdr/diagnostics.hpp"
#include "regression/stack/view.hpp"
#include "support/validation.hpp"

namespace localdr {

// It is the component count of a local PCR under a share of variance, whatever y is.
IndexVector local_dimension(const MatrixView& X, const MatrixView& queries,
                            const DimensionOptions& options, const Execution& execution) {
  LocalOptions pcr;
  pcr.method = Method::kPcr;
  pcr.variance = options.variance;
  pcr.n_neighbors = options.n_neighbors;
  pcr.validate();

  Job job(execution, queries.rows());
  require_training_data(X, "X");
  const Samples samples(X, Matrix::Zero(X.rows(), 1), Vector());
  require_queries(queries, X.cols(), "queries");
  const Targets targets(samples, {0}, false);
  View view(samples, options.scale);
  view.prepare_search(samples);
  FitSource source = Context(samples, view, targets).euclidean();
  source.model = pcr;
  IndexVector dimensions(queries.rows());
  const auto record = [&](Index row, Index /*fit*/, const Query& query) {
    dimensions[row] = query.estimates.components[0];
  };
  const LocalFit fit{{options.n_neighbors, Kernel::kTricube, {}}, {{X.cols()}, options.variance}};
  solve_queries(job, source, {fit}, queries, {}, [&] { return record; });
  job.finish();
  return dimensions;
}

}  // namespace localdr
