#include "localdr/principal_tree.hpp"

#include <algorithm>
#include <utility>

#include "curves/geometry/curve_model.hpp"
#include "curves/principal/principal_search.hpp"
#include "curves/rows/arguments.hpp"
#include "curves/rows/axes.hpp"
#include "curves/rows/replicates.hpp"
#include "curves/rows/resampling.hpp"
#include "curves/rows/strays.hpp"
#include "curves/tree/forks.hpp"
#include "curves/tree/root.hpp"
#include "curves/tree/tree_fit.hpp"
#include "io/container.hpp"
#include "localdr/principal_curve.hpp"
#include "support/validation.hpp"

namespace localdr {

using namespace curves;

namespace {

constexpr std::string_view kPrincipalTreeType = "PrincipalTree";

Tree find_tree(const Cloud& cloud, Job& job) {
  const std::optional<Cloud> means = sample_means(cloud, job);
  const Cloud& samples = means ? *means : cloud;
  const Table axes = signal_axes(samples);
  const std::optional<Forks> forks = Forks::find(samples, axes, job);
  if (!forks || !forks->are_plain()) {
    const PrincipalCurveOptions defaults;
    PrincipalSearch search;
    search.stopping = {defaults.max_iter, defaults.tol};
    search.axes = axes;
    const PrincipalFit curve = find_principal_curve(cloud, means, search, job);
    if (!forks || !forks->beat(curve.line))
      return {{{covering(curve.line, curve.projection.arcs, cloud, job), 0, 1, curve.df}}};
  }
  return fit_tree(forks->tree(), forks->axes(), samples, job);
}

bool descends_from(const Tree& tree, Index branch, Index ancestor) {
  while (branch > ancestor) branch = parent_of(tree.branches[branch]);
  return branch == ancestor;
}

}  // namespace

struct PrincipalTree::Model {
  PrincipalTreeOptions options;
  Frame frame;
  Tree tree;
  /// A row is far from the tree beyond this distance in the frame.
  double far_distance = 0;
  Strays strays;

  static Model fit(const MatrixView& x, PrincipalTreeOptions options, const Vector& weights,
                   Job& job);

  /// Calls `use(row, branch, arc length on it, distance)` for each row, with lengths in the frame.
  template <class Use>
  void place(const MatrixView& x, Job& job, Use use) const {
    require_queries(x, frame.data_cols(), "X");
    parallel_for(job, x.rows(), rows_per_chunk(x.cols()), [&] {
      return [&](Index begin, Index end) {
        const Places places = tree.place(frame.enter(x, begin, end, "X"));
        for (Index i = 0; i < end - begin; ++i) {
          const Index b = places.branches[i];
          use(begin + i, b, std::clamp(places.arcs[i], 0.0, tree.branches[b].line.length()),
              std::sqrt(places.squared_distances[i]));
        }
        job.advance(end - begin);
      };
    });
  }

  TreeLocations locate(const MatrixView& x, Job& job) const;
  bool has_fork_of(const Model& other, Index node) const;
};

PrincipalTree::Model PrincipalTree::Model::fit(const MatrixView& x, PrincipalTreeOptions options,
                                               const Vector& weights, Job& job) {
  const DistinctRows distinct = distinct_rows({&x}, weights);
  const Selection rows = without_strays({&x}, distinct.selection);
  Strays strays = Strays::among(distinct, rows);
  const FramedBlock block(x, rows, strays.rows);
  const std::optional<Table> start = enter_start(options.start, block.frame);
  Tree tree = rooted(find_tree(block.kept, job), block.kept, start, job);
  const double far_distance =
      far_distance_of(block.kept, tree.place(block.kept.points, job).squared_distances,
                      tree.place(block.strays, job).squared_distances);
  return {std::move(options), block.frame, std::move(tree), far_distance, std::move(strays)};
}

TreeLocations PrincipalTree::Model::locate(const MatrixView& x, Job& job) const {
  const Index rows = x.rows();
  TreeLocations found{IndexVector(rows), Vector(rows), Vector(rows), BoolVector(rows)};
  const Vector depths = node_depths(tree);
  place(x, job, [&](Index i, Index branch, double arc, double distance) {
    found.branch[i] = branch;
    found.progress[i] = (depths[tree.branches[branch].from] + arc) * frame.unit();
    found.distance[i] = distance * frame.unit();
    found.is_far[i] = distance > far_distance;
  });
  return found;
}

// This tree has the other's fork if the middles of the branches that meet there lie on different
// branches here, and those that lead away from the root are on different lineages.
bool PrincipalTree::Model::has_fork_of(const Model& other, Index node) const {
  const std::vector<Index> meeting = other.tree.at(node);
  Table middles(size_of(meeting), other.frame.cols());
  for (Index k = 0; k < middles.rows(); ++k) {
    const Polyline& line = other.tree.branches[meeting[k]].line;
    middles.row(k) = line.at(Vector::Constant(1, line.length() / 2)).row();
  }
  const std::vector<Index> here =
      tree.place(frame.enter(other.frame.leave(middles), 0, middles.rows(), "X")).branches;
  for (std::size_t a = 0; a < here.size(); ++a) {
    const bool leads_on = other.tree.branches[meeting[a]].from == node;
    for (std::size_t b = 0; b < here.size(); ++b) {
      if (a != b && leads_on && descends_from(tree, here[b], here[a])) return false;
    }
  }
  return true;
}

PrincipalTree::PrincipalTree(Model model)
    : model_(std::make_shared<const Model>(std::move(model))) {}

PrincipalTree PrincipalTree::fit(const MatrixView& x, const PrincipalTreeOptions& options,
                                 const VectorView& sample_weight, const Execution& execution) {
  require_rows_for_curve(x);
  const PrincipalTreeOptions checked{checked_start(options.start, x.cols())};
  const Vector weights = checked_weights(sample_weight, x.rows(), "sample_weight");
  Job job(execution, x.rows());
  Model model = Model::fit(x, checked, weights, job);
  job.finish();
  return PrincipalTree(std::move(model));
}

TreeLocations PrincipalTree::locate(const MatrixView& x, const Execution& execution) const {
  Job job(execution, x.rows());
  TreeLocations found = model_->locate(x, job);
  job.finish();
  return found;
}

Matrix PrincipalTree::project(const MatrixView& x, const Execution& execution) const {
  Job job(execution, x.rows());
  Table feet(x.rows(), model_->frame.cols());
  model_->place(x, job, [&](Index i, Index branch, double arc, double /*distance*/) {
    model_->tree.branches[branch].line.point_at(arc, feet.row(i));
  });
  job.finish();
  return model_->frame.leave(feet);
}

TreeResamples PrincipalTree::resample(const MatrixView& x, Index n_resamples, std::uint64_t seed,
                                      const VectorView& sample_weight,
                                      const Execution& execution) const {
  const Vector weights = weights_to_resample(x, n_features(), n_resamples, sample_weight);
  const Tree& tree = model_->tree;
  std::vector<Index> forks;
  for (Index node = 0; node <= tree.size(); ++node) {
    if (!tree.is_end(node)) forks.push_back(node);
  }
  // Every refit keeps this root, even if it would choose another end.
  const PrincipalTreeOptions same_root{options().start.value_or(vertices().front().topRows(1))};

  TreeResamples resamples{Matrix(n_resamples, x.rows()), {}};
  Matrix is_back(n_resamples, size_of(forks));
  Job job(execution, resamples.ranks.size());
  parallel_for(job, n_resamples, 1, [&] {
    return [&](Index k, Index /*end*/) {
      const Model refit = Model::fit(x, same_root, resampled_weights(weights, seed, k), job);
      resamples.ranks.row(k) = unit_ranks(refit.locate(x, job).progress).transpose();
      for (Index f = 0; f < is_back.cols(); ++f)
        is_back(k, f) = refit.has_fork_of(*model_, forks[f]) ? 1 : 0;
    };
  });
  job.finish();
  for (Index f = 0; f < is_back.cols(); ++f)
    resamples.forks.push_back({forks[f] - 1, is_back.col(f).mean()});
  return resamples;
}

Index PrincipalTree::n_branches() const { return model_->tree.size(); }
const std::vector<Index>& PrincipalTree::strays() const { return model_->strays.rows; }
Index PrincipalTree::n_samples() const { return model_->strays.n_samples; }
const PrincipalTreeOptions& PrincipalTree::options() const { return model_->options; }
Index PrincipalTree::n_features() const { return model_->frame.data_cols(); }

std::vector<Index> PrincipalTree::parents() const {
  std::vector<Index> parents(n_branches());
  std::transform(model_->tree.branches.begin(), model_->tree.branches.end(), parents.begin(),
                 parent_of);
  return parents;
}

std::vector<std::vector<Index>> PrincipalTree::lineages() const {
  const Tree& tree = model_->tree;
  std::vector<std::vector<Index>> lineages;
  for (Index last = 0; last < tree.size(); ++last) {
    if (!tree.is_end(tree.branches[last].to)) continue;
    std::vector<Index> path;
    for (Index b = last; b >= 0; b = parent_of(tree.branches[b])) path.push_back(b);
    lineages.emplace_back(path.rbegin(), path.rend());
  }
  return lineages;
}

std::vector<Matrix> PrincipalTree::vertices() const {
  std::vector<Matrix> vertices;
  vertices.reserve(n_branches());
  for (const Branch& branch : model_->tree.branches)
    vertices.push_back(model_->frame.leave(branch.line.vertices()));
  return vertices;
}

std::string PrincipalTree::to_bytes(const Metadata& metadata) const {
  std::vector<Record> branches;
  branches.reserve(n_branches());
  for (const Branch& branch : model_->tree.branches)
    branches.push_back(
        Record().set("parent", parent_of(branch)).set("vertices", branch.line.vertices()));
  Record record;
  record.set("start", options().start).set("frame", model_->frame.record());
  record.set("branches", std::move(branches)).set("far_distance", model_->far_distance);
  record.set("strays", model_->strays.record());
  return encode_model(kPrincipalTreeType, record, completed(metadata), n_features());
}

PrincipalTree PrincipalTree::from_bytes(std::string_view bytes) {
  Metadata metadata;
  const Record record = decode_model(bytes, kPrincipalTreeType, &metadata);
  Model model;
  model.frame = Frame::from(record.record("frame"));
  if (record.has("start"))
    model.options.start = checked_start(record.matrix("start"), model.frame.data_cols());
  for (const Record& branch : record.records("branches")) {
    const Index number = model.tree.size();
    model.tree.branches.push_back({read_polyline(branch, model.frame),
                                   branch.integer("parent", -1, number - 1) + 1, number + 1});
  }
  require_intact(model.tree.size() > 0, "a tree has no branches");
  model.far_distance = record.number("far_distance");
  model.strays = Strays::from(record.record("strays"));
  PrincipalTree loaded(std::move(model));
  loaded.set_metadata(std::move(metadata));
  return loaded;
}

}  // namespace localdr
