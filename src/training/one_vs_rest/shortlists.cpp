// Training whose cost does not grow with the number of labels. An inverted index gives each row a
// few rival labels. Each label is then learned from its own rows and the rows that list it as a
// rival, with weights only for the features of its own rows.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "training/one_vs_rest/dual_solver.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t max_posting_count = 32;
constexpr std::size_t rival_count = 12;
constexpr std::uint32_t no_index = UINT32_MAX;

struct Posting {
  float weight;
  std::uint32_t vector;
  auto operator<=>(const Posting&) const = default;
};

/// Calls process(begin, end) on a few slices for each thread, since each allocates large scratch.
void run_chunks(Executor& executor, std::size_t count, auto process) {
  const std::size_t chunk_count = std::min(count, 8 * executor.get_thread_count());
  executor.run(chunk_count, SIZE_MAX, [&](std::size_t chunk) {
    process(count * chunk / chunk_count, count * (chunk + 1) / chunk_count);
  });
}

/// For each feature, the vectors in whose normalized centroids it is largest.
class InvertedIndex {
 public:
  explicit InvertedIndex(const SolverContext& context) : offsets_(context.row_counts.size() + 1) {
    std::vector<std::uint32_t> sizes(context.row_counts.size());
    for_each_centroid_entry(context, [&](std::uint32_t j, Posting) { ++sizes[j]; });
    for (std::size_t j = 0; j < sizes.size(); ++j) {
      offsets_[j + 1] =
          offsets_[j] + std::min<std::size_t>(std::exchange(sizes[j], 0), max_posting_count);
    }
    postings_.resize(offsets_.back());
    for_each_centroid_entry(context, [&](std::uint32_t j, Posting posting) {
      Posting* heap = &postings_[offsets_[j]];
      if (sizes[j] == max_posting_count) {
        if (posting < heap[0]) return;
        std::pop_heap(heap, heap + sizes[j]--, std::greater{});
      }
      heap[sizes[j]++] = posting;
      std::push_heap(heap, heap + sizes[j], std::greater{});
    });
  }

  [[nodiscard]] std::span<const Posting> get_postings(std::size_t feature) const {
    return {postings_.data() + offsets_[feature], postings_.data() + offsets_[feature + 1]};
  }

 private:
  static void for_each_centroid_entry(const SolverContext& context, auto visit) {
    std::vector<float> sums(context.row_counts.size());
    std::vector<std::uint32_t> features;
    for (std::uint32_t v = 0; v < context.positive_rows.size(); ++v) {
      context.executor.throw_if_cancelled();
      features.clear();
      for (const RowId row : context.positive_rows[v]) {
        const CompactRow x = context.problem.x.get_row(row);
        for (std::size_t k = 0; k < x.size; ++k) {
          if (x.values[k] <= 0) continue;
          if (sums[x.indices[k]] == 0) features.push_back(x.indices[k]);
          sums[x.indices[k]] += x.values[k];
        }
      }
      float squares = 0;
      for (const std::uint32_t j : features) squares += sums[j] * sums[j];
      // A frequent label is a likelier rival.
      const auto size = static_cast<float>(context.positive_rows[v].size());
      const float factor =
          std::sqrt(std::sqrt(std::sqrt(size))) / std::sqrt(std::max(squares, 1e-30F));
      for (const std::uint32_t j : features) {
        visit(j, Posting{std::exchange(sums[j], 0) * factor, v});
      }
    }
  }

  std::vector<std::size_t> offsets_;
  std::vector<Posting> postings_;
};

/// For each of `context.rows`, `rival_count` vectors that are not its labels, or `no_index`.
std::vector<std::uint32_t> find_rivals(const SolverContext& context) {
  const InvertedIndex index(context);
  std::vector<std::uint32_t> rivals(context.rows.size() * rival_count, no_index);
  run_chunks(context.executor, context.rows.size(), [&](std::size_t begin, std::size_t end) {
    std::vector<float> scores(context.positive_rows.size());
    std::vector<std::uint32_t> touched;
    std::vector<Posting> best;
    for (std::size_t i = begin; i < end; ++i) {
      if (i % 1024 == 0) context.executor.throw_if_cancelled();
      const CompactRow x = context.problem.x.get_row(context.rows[i]);
      touched.resize(std::max(touched.size(), x.size * max_posting_count + 1));
      for (std::size_t k = 0; k < x.size; ++k) {
        prefetch_line(index.get_postings(x.indices[k]).data());
      }
      std::size_t touched_count = 0;
      for (std::size_t k = 0; k < x.size; ++k) {
        const float value = x.values[k];
        for (const auto [weight, v] : index.get_postings(x.indices[k])) {
          touched[touched_count] = v;
          touched_count += scores[v] == 0 ? 1 : 0;
          scores[v] += weight * value;
        }
      }
      for (const std::int32_t label : context.problem.y.get_row(context.rows[i])) scores[label] = 0;
      best.assign(rival_count, {0, no_index});
      for (const std::uint32_t v : std::span(touched).first(touched_count)) {
        const float score = std::exchange(scores[v], 0);
        if (score <= best.back().weight) continue;
        std::size_t position = best.size() - 1;
        for (; position > 0 && best[position - 1].weight < score; --position) {
          best[position] = best[position - 1];
        }
        best[position] = {score, v};
      }
      std::ranges::transform(best, &rivals[i * rival_count], &Posting::vector);
    }
  });
  return rivals;
}

/// For each vector, the rows that have it as a rival.
std::vector<std::vector<RowId>> find_negative_rows(const SolverContext& context) {
  const auto rivals = find_rivals(context);
  std::vector<std::vector<RowId>> rows(context.positive_rows.size());
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    if (rivals[i] != no_index) rows[rivals[i]].push_back(context.rows[i / rival_count]);
  }
  return rows;
}

/// Copies one vector's rows to a problem that is small enough for the cache, and solves it.
class LocalTrainer {
 public:
  explicit LocalTrainer(const SolverContext& context)
      : context_(context), local_indices_(context.row_counts.size(), no_index) {}

  std::vector<Epoch> train(std::size_t v, std::span<const RowId> negative_rows,
                           SparseVector& vector) {
    x_.offsets.resize(1);
    solver_.examples.clear();
    select_features(v);
    copy_rows(context_.positive_rows[v], 1);
    copy_rows(negative_rows, 0);
    solver_.prepare_lane(context_, 0, v);
    auto epochs = solver_.solve(context_, x_);

    SparseVector unshrunk;
    for (const auto [j, lanes] : std::views::zip(features_, solver_.weights)) {
      local_indices_[j] = no_index;
      if (std::abs(lanes[0]) <= context_.negligible_weight) continue;
      unshrunk.features.push_back(j);
      unshrunk.weights.push_back(lanes[0]);
    }
    vector = unshrunk;  // a copy has no spare capacity
    vector.bias = solver_.block.biases[0];
    return epochs;
  }

 private:
  void select_features(std::size_t v) {
    features_.clear();
    solver_.variances.clear();
    for (const RowId row : context_.positive_rows[v]) {
      const CompactRow x = context_.problem.x.get_row(row);
      for (const std::uint32_t j : std::span(x.indices, x.size)) {
        if (local_indices_[j] == no_index) {
          local_indices_[j] = static_cast<std::uint32_t>(features_.size());
          features_.push_back(j);
          solver_.variances.emplace_back();
        }
        ++solver_.variances[local_indices_[j]][0];
      }
    }
    const FrequencyRatio ratio(context_, v);
    // The variances of a typical row average about 3.
    const auto factor = static_cast<float>(1 / (context_.mean_squared_norm * 3));
    for (auto [j, lanes] : std::views::zip(features_, solver_.variances)) {
      lanes[0] = ratio.compute_variance(lanes[0], context_.row_counts[j]) * factor;
    }
    solver_.weights.assign(features_.size(), {});
  }

  void copy_rows(std::span<const RowId> rows, std::uint16_t positive_lanes) {
    const OneVsRestProblem& problem = context_.problem;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i + 8 < rows.size()) {
        prefetch_line(&problem.x.offsets[rows[i + 8]]);
        prefetch_line(&problem.row_weights[rows[i + 8]]);
      }
      if (i + 4 < rows.size()) problem.x.prefetch_row(rows[i + 4]);
      const CompactRow x = problem.x.get_row(rows[i]);
      std::size_t end = x_.offsets.back();
      if (x_.indices.size() < end + x.size) {
        x_.indices.resize(end + x.size);
        x_.values.resize(end + x.size);
      }
      for (std::size_t k = 0; k < x.size; ++k) {  // branchless
        const std::uint32_t local_index = local_indices_[x.indices[k]];
        x_.indices[end] = local_index;
        x_.values[end] = x.values[k];
        end += local_index != no_index ? 1 : 0;
      }
      solver_.examples.push_back(
          {static_cast<RowId>(x_.get_row_count()),
           {static_cast<float>(problem.row_weights[rows[i]]), positive_lanes}});
      x_.offsets.push_back(end);
    }
  }

  const SolverContext& context_;
  std::vector<std::uint32_t> local_indices_;  ///< by feature
  std::vector<std::uint32_t> features_;       ///< by local index
  CompactRows x_;
  DualSolver<1> solver_;
};

}  // namespace

std::vector<SparseVector> train_on_shortlists(SolverContext& context) {
  auto negative_rows = find_negative_rows(context);
  std::vector<SparseVector> vectors(negative_rows.size());
  std::atomic<std::size_t> next_vector = 0;
  context.executor.run(context.executor.get_thread_count(), SIZE_MAX, [&](std::size_t) {
    LocalTrainer trainer(context);
    for (std::size_t v = next_vector++; v < vectors.size(); v = next_vector++) {
      context.executor.throw_if_cancelled();
      const auto epochs = trainer.train(v, std::exchange(negative_rows[v], {}), vectors[v]);
      context.finish_task(v, vectors.size(), epochs, vectors[v]);
    }
  });
  return vectors;
}

}  // namespace rosenblatt
