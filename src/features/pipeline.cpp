#include "features/pipeline.hpp"

#include "features/transforms/column_crosses.hpp"
#include "features/transforms/conjunctions.hpp"
#include "features/transforms/dense_inputs.hpp"
#include "features/transforms/dense_scaler.hpp"
#include "features/transforms/input_clipper.hpp"
#include "features/transforms/one_hot_encoder.hpp"
#include "features/transforms/polynomial_products.hpp"
#include "features/transforms/row_normalizer.hpp"
#include "features/transforms/sparse_inputs.hpp"
#include "features/transforms/sparse_scaler.hpp"
#include "features/transforms/text_ngrams.hpp"

namespace rosenblatt {
namespace {

template <class... Transforms>
void append_applicable(Pipeline& pipeline) {
  ((Transforms::applies_to(pipeline)
        ? pipeline.transforms.push_back(std::make_unique<Transforms>(pipeline))
        : void()),
   ...);
}

std::vector<FeatureOrigin> get_fixed_origins(const Pipeline& pipeline) {
  std::vector<FeatureOrigin> origins;
  for (const auto& transform : pipeline.transforms) transform->append_origins(origins);
  return origins;
}

void check_columns(const Pipeline& pipeline, const Table& table) {
  const bool is_sparse = !table.numbers.offsets.empty();
  const bool numbers_match = pipeline.has_sparse_inputs() ? is_sparse || table.numbers.columns > 0
                             : is_sparse ? pipeline.input_count > 0
                                         : table.numbers.columns == pipeline.input_count;
  const auto is_complete = [&](const StringColumn& column) {
    return column.codes.size() == table.rows;
  };
  if (!numbers_match || table.string_columns.size() != pipeline.schema.count_string_columns() ||
      !std::ranges::all_of(table.string_columns, is_complete)) {
    throw DataError("the table does not have the model's columns: read it with the model given");
  }
}

/// A view of `numbers`, if no transform would change them.
std::optional<Matrix> try_zero_copy(const Pipeline& pipeline, const OwnedMatrix& numbers) {
  if (!pipeline.is_identity() || numbers.columns > pipeline.input_count) return std::nullopt;
  if (!numbers.offsets.empty()) {
    return CsrView<double, std::int64_t>{numbers.values, numbers.indices, numbers.offsets,
                                         pipeline.input_count};
  }
  const bool is_complete =
      numbers.columns == pipeline.input_count &&
      get_best_kernels().uniform<double>().all_finite(numbers.values.data(), numbers.values.size());
  return is_complete ? std::optional<Matrix>(numbers) : std::nullopt;
}

/// Rows [begin, end) as a row-major block of `width` columns.
std::vector<double> copy_dense_block(const OwnedMatrix& numbers, std::size_t begin, std::size_t end,
                                     std::size_t width) {
  if (numbers.offsets.empty()) {
    return {numbers.values.data() + begin * width, numbers.values.data() + end * width};
  }
  std::vector<double> block((end - begin) * width);
  for (std::size_t row = begin; row < end; ++row) {
    for (std::int64_t k = numbers.offsets[row]; k < numbers.offsets[row + 1]; ++k) {
      if (std::cmp_less(numbers.indices[k], width)) {
        block[(row - begin) * width + numbers.indices[k]] = numbers.values[k];
      }
    }
  }
  return block;
}

/// The features before `transform_features`. New keys go into `mutable_vocabulary`, unless null.
OwnedMatrix encode_rows(const Pipeline& pipeline, Vocabulary* mutable_vocabulary,
                        const Table& table, Executor& executor) {
  const RangeEncoder encoder(pipeline, table);
  const std::size_t block_size = encoder.get_block_size();
  const std::size_t block_count = (table.rows + block_size - 1) / block_size;
  const auto encode_block = [&](std::size_t block, FeatureBuilder& out) {
    encoder.append_rows(block * block_size, std::min((block + 1) * block_size, table.rows), out);
  };

  FeatureBuilder builder = encoder.make_builder(mutable_vocabulary);
  if (mutable_vocabulary != nullptr) {  // serial, since indices follow first occurrence
    for (std::size_t block = 0; block < block_count; ++block) {
      executor.throw_if_cancelled();
      encode_block(block, builder);
    }
  } else {
    std::vector<OwnedMatrix> parts(block_count);
    executor.run(block_count, 16 * table.numbers.values.size() + 64 * table.count_string_bytes(),
                 [&](std::size_t block) {
                   FeatureBuilder part_builder = builder;
                   encode_block(block, part_builder);
                   parts[block] = std::move(part_builder.matrix);
                 });
    for (OwnedMatrix& part : parts) append_rows(builder.matrix, std::exchange(part, {}));
  }
  builder.matrix.columns = pipeline.features();
  return std::move(builder.matrix);
}

}  // namespace

RangeEncoder::RangeEncoder(const Pipeline& pipeline, const Table& table, bool includes_own_scores)
    : pipeline_(pipeline), table_(table) {
  check_columns(pipeline, table);
  for (const auto& transform : pipeline.transforms) {
    if (includes_own_scores || !transform->adds_own_scores()) {
      transform->append_encoders(table, encoders_);
    }
  }
  std::ranges::stable_sort(encoders_, {}, &RowEncoder::rank);
}

FeatureBuilder RangeEncoder::make_builder(Vocabulary* mutable_vocabulary) const {
  FeatureBuilder builder{pipeline_.vocabulary,
                         mutable_vocabulary,
                         pipeline_.features() - pipeline_.vocabulary.keys.size(),
                         {}};
  if (std::ranges::any_of(pipeline_.transforms, &FeatureTransform::uses_vocabulary)) {
    builder.matrix.offsets = {0};
  }
  return builder;
}

void RangeEncoder::append_rows(std::size_t begin, std::size_t end, FeatureBuilder& out) const {
  std::vector<double> inputs = copy_dense_block(table_.numbers, begin, end, width_);
  for (const auto& transform : pipeline_.transforms) transform->transform_inputs(inputs);
  for (std::size_t row = begin; row < end; ++row) {
    if (out.mutable_vocabulary != nullptr) ++out.mutable_vocabulary->row_count;
    out.dense_inputs = std::span(inputs).subspan((row - begin) * width_, width_);
    for (const RowEncoder& encoder : encoders_) encoder.encode(row, out);
    out.finish_row();
  }
}

OwnedMatrix RangeEncoder::encode(std::size_t begin, std::size_t end) const {
  FeatureBuilder builder = make_builder();
  OwnedMatrix& x = builder.matrix;
  x.values.reserve((end - begin) * (width_ + table_.string_columns.size()));
  if (!x.offsets.empty()) x.indices.reserve(x.values.capacity());
  append_rows(begin, end, builder);
  x.columns = pipeline_.features();
  for (const auto& transform : pipeline_.transforms) transform->transform_features(x);
  return std::move(x);
}

Pipeline::Pipeline(const Pipeline& other) : FeatureSpace(other) {
  create_transforms();
  TransformState state;
  other.export_state(state);
  import_state(std::move(state));
}

void Pipeline::create_transforms() {
  append_applicable<DenseInputs, InputClipper, DenseScaler, SparseInputs, OneHotEncoder, TextNgrams,
                    PolynomialProducts, ColumnCrosses, Conjunctions, SparseScaler, RowNormalizer>(
      *this);
}

std::size_t Pipeline::features() const {
  std::size_t count = vocabulary.keys.size();
  for (const auto& transform : transforms) count += transform->count_fixed_features();
  return count;
}

std::size_t Pipeline::count_features_before(const FeatureTransform& transform) const {
  std::size_t count = 0;
  for (std::size_t i = 0; transforms[i].get() != &transform; ++i) {
    count += transforms[i]->count_fixed_features();
  }
  return count;
}

bool Pipeline::is_identity() const {
  return transforms.size() == 1 && vocabulary.keys.empty() &&
         std::ranges::none_of(schema.columns,
                              [](const Field& column) { return column.date_format.has_value(); });
}

std::vector<FeatureOrigin> Pipeline::get_feature_origins() const {
  auto origins = get_fixed_origins(*this);
  for (std::size_t v = 0; v < vocabulary.keys.size(); ++v) {
    std::optional<FeatureOrigin> origin;
    for (const auto& transform : transforms) origin = origin ? origin : transform->find_origin(v);
    origins.push_back(
        origin.value_or(FeatureOrigin{FeatureOrigin::Kind::unknown, vocabulary.get_name(v), {}}));
  }
  return origins;
}

std::vector<std::string> Pipeline::feature_names() const {
  std::vector<std::string> names;
  for (FeatureOrigin& origin : get_fixed_origins(*this)) names.push_back(std::move(origin.name));
  for (std::size_t v = 0; v < vocabulary.keys.size(); ++v) names.push_back(vocabulary.get_name(v));
  return names;
}

void Pipeline::export_state(TransformState& state) const {
  state["deviations"] = deviations;
  state["format_1_categories"] = uses_format_1;
  for (const auto& transform : transforms) transform->export_state(state);
}

bool Pipeline::import_state(TransformState state) {
  state.read("deviations", deviations);
  state.read("format_1_categories", uses_format_1);
  return std::ranges::all_of(transforms,
                             [&](const auto& each) { return each->import_state(state); }) &&
         std::ranges::none_of(deviations, [](double value) { return value < 0; });
}

Matrix view(const Encoded& encoded) {
  return std::visit([](const auto& x) -> Matrix { return x; }, encoded);
}

void fit_transforms(Pipeline& pipeline, const Table& table, const FeatureOptions& options) {
  pipeline.schema = table.schema;
  pipeline.options = options;
  pipeline.create_transforms();
  const auto inputs = pipeline.has_sparse_inputs() ? std::vector<InputStatistics>()
                                                   : compute_input_statistics(table);
  for (const auto& transform : pipeline.transforms) transform->fit(table, inputs);
}

Encoded fit_pipeline(Pipeline& pipeline, const Table& table, const FeatureOptions& options,
                     Executor& executor) {
  fit_transforms(pipeline, table, options);
  return grow_pipeline(pipeline, table, executor);
}

Encoded grow_pipeline(Pipeline& pipeline, const Table& table, Executor& executor) {
  check_columns(pipeline, table);
  for (const auto& transform : pipeline.transforms) transform->grow(table);
  if (const auto unchanged = try_zero_copy(pipeline, table.numbers)) return *unchanged;
  const std::size_t first_new = pipeline.vocabulary.keys.size();
  OwnedMatrix x = encode_rows(pipeline, &pipeline.vocabulary, table, executor);
  for (const auto& transform : pipeline.transforms) {
    transform->fit_features(x, first_new);
    transform->transform_features(x);
  }
  return x;
}

Encoded encode(const Pipeline& pipeline, const Table& table, Executor& executor) {
  check_columns(pipeline, table);
  if (const auto unchanged = try_zero_copy(pipeline, table.numbers)) return *unchanged;
  OwnedMatrix x = encode_rows(pipeline, nullptr, table, executor);
  for (const auto& transform : pipeline.transforms) transform->transform_features(x);
  return x;
}

}  // namespace rosenblatt
