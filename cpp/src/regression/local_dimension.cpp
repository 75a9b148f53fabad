#include "localdr/diagnostics.hpp"
#include "regression/query_worker.hpp"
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
  const TrainingSet set(TrainingRows(X, Matrix::Zero(X.rows(), 1), Vector()), options.scale);
  require_queries(queries, X.cols(), "queries");
  const NeighborIndex index(Embedding::euclidean(set.x_scaling), set.rows.x());
  IndexVector dimensions(queries.rows());
  const auto record = [&](Index row, const Query& query) {
    dimensions[row] = query.estimates.components[0];
  };
  solve_queries(job, {set, index, ProductCache(), pcr},
                {options.n_neighbors, Kernel::kTricube, std::nullopt},
                {{X.cols()}, options.variance}, queries, [&] { return record; });
  job.finish();
  return dimensions;
}

}  // namespace localdr
