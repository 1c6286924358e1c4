#include "serialization/packed_arrays.hpp"

#include <cmath>

#include "data/checks.hpp"
#include "model/weight_storage.hpp"
#include "serialization/bit_stream.hpp"

namespace rosenblatt {
namespace {

/// The code order for the gaps between `count` values in a range.
int choose_gap_order(std::size_t range, std::size_t count) {
  return std::clamp(std::bit_width(range / std::max(count, 1UZ)) - 2, 0, 30);
}

/// The positive integer n for which n * step == value, or else 0.
std::uint64_t count_steps(double value, double step) {
  const double count = std::rint(value / step);
  const bool is_exact = count >= 1 && count < code_limit && count * step == value;
  return is_exact ? static_cast<std::uint64_t>(count) : 0;
}

}  // namespace

std::optional<std::string> pack_weights(const Model& model) {
  if (model.weight_steps.empty() || std::holds_alternative<std::vector<float>>(model.coef)) {
    return std::nullopt;
  }
  std::vector<std::uint32_t> sizes(model.features);
  double magnitude_bits = 0;
  double weight_count = 0;
  bool is_on_grid = true;
  for_each_model_weight(model, [&](std::size_t v, std::size_t j, double weight) {
    const std::uint64_t count = count_steps(std::abs(weight), model.weight_steps[v]);
    is_on_grid = is_on_grid && count > 0;
    magnitude_bits += std::bit_width(count);
    ++weight_count;
    ++sizes[j];
  });
  if (!is_on_grid) return std::nullopt;

  BitWriter writer;
  const int order = std::max(static_cast<int>(magnitude_bits / (weight_count + 1) - 0.75), 0);
  writer.write_code(order);
  for (const std::uint32_t size : sizes) {
    writer.write_code(size, model.intercept.size() > 2 ? 1 : 0);
  }
  std::size_t feature = SIZE_MAX;
  std::size_t next_vector = 0;
  int gap_order = 0;
  for_each_model_weight(model, [&](std::size_t v, std::size_t j, double weight) {
    if (std::exchange(feature, j) != j) {
      next_vector = 0;
      gap_order = choose_gap_order(model.intercept.size(), sizes[j]);
    }
    if (sizes[j] < model.intercept.size()) writer.write_code(v - next_vector, gap_order);
    next_vector = v + 1;
    writer.write_code(count_steps(std::abs(weight), model.weight_steps[v]) - 1, order);
    writer.write_bits(weight < 0 ? 1 : 0, 1);
  });
  return writer.take_bytes();
}

WeightStorage unpack_weights(std::string_view bytes, const Model& model, bool is_sparse) {
  const std::size_t vector_count = model.weight_steps.size();
  BitReader reader(bytes);
  const std::uint64_t order = reader.read_code();
  BitReader::require(order <= 30 && vector_count > 0 &&
                     model.features <= reader.count_unread_bits());
  BitReader::require(std::ranges::all_of(model.weight_steps, [](double step) {
    return step > 0 && std::isfinite(step * code_limit);
  }));
  std::vector<std::uint32_t> sizes(model.features);
  std::size_t weight_count = 0;
  for (std::uint32_t& size : sizes) {
    size = static_cast<std::uint32_t>(reader.read_code(vector_count > 2 ? 1 : 0));
    weight_count += size;
    BitReader::require(size <= vector_count && 2 * weight_count <= reader.count_unread_bits());
  }
  const auto read_weights = [&](auto store) {
    for (std::size_t j = 0; j < sizes.size(); ++j) {
      const int gap_order = choose_gap_order(vector_count, sizes[j]);
      for (std::size_t i = 0, v = 0; i < sizes[j]; ++i, ++v) {
        if (sizes[j] < vector_count) v += reader.read_code(gap_order);
        BitReader::require(v < vector_count);
        const auto count = static_cast<double>(reader.read_code(static_cast<int>(order)) + 1);
        store(v, j, (reader.read_bits(1) != 0 ? -count : count) * model.weight_steps[v]);
      }
    }
    BitReader::require(reader.count_unread_bits() < 8);
  };
  if (is_sparse) {
    SparseWeights coef(vector_count, sizes);
    read_weights([&](auto v, auto j, double weight) { coef.append(v, j, weight); });
    return coef;
  }
  // The file's size must bound the memory, and `choose_weight_storage` never gives more.
  BitReader::require(suits_dense_storage(vector_count, model.features));
  std::vector<double> coef(vector_count * model.features);
  read_weights([&](auto v, auto j, double weight) { coef[v * model.features + j] = weight; });
  return coef;
}

std::string pack_vocabulary(const Vocabulary& vocabulary) {
  const std::size_t size = vocabulary.keys.size();
  const int order =
      choose_gap_order(size == 0 ? 0 : vocabulary.keys.back() & (code_limit - 1), size);
  BitWriter writer;
  writer.write_code(size);
  writer.write_code(order);
  std::uint64_t previous = Vocabulary::text_bit;
  for (std::size_t v = 0; v < size; ++v) {
    const std::uint64_t key = vocabulary.keys[v];
    const bool is_near = key > previous && key - previous < code_limit;
    writer.write_code(is_near ? key - previous : 0, order);
    if (!is_near) writer.write_word(key);
    if (vocabulary.is_term(v)) previous = key;
    const std::uint64_t step_count = count_steps(vocabulary.factors[v], Vocabulary::factor_step);
    writer.write_code(step_count, 6);
    if (step_count == 0) writer.write_word(std::bit_cast<std::uint64_t>(vocabulary.factors[v]));
    writer.write_code(vocabulary.names[v].size());
  }
  return writer.take_bytes();
}

Vocabulary unpack_vocabulary(std::string_view bytes, std::string_view names) {
  BitReader reader(bytes);
  const std::uint64_t size = reader.read_code();
  const std::uint64_t order = reader.read_code();
  BitReader::require(order <= 30 && size <= bytes.size());
  Vocabulary vocabulary;
  vocabulary.names.reserve(size);
  std::uint64_t previous = Vocabulary::text_bit;
  for (std::size_t v = 0; v < size; ++v) {
    const std::uint64_t gap = reader.read_code(static_cast<int>(order));
    vocabulary.keys.push_back(gap > 0 ? previous + gap : reader.read_word());
    if (vocabulary.is_term(v)) previous = vocabulary.keys[v];
    const auto step_count = static_cast<double>(reader.read_code(6));
    vocabulary.factors.push_back(step_count > 0 ? step_count * Vocabulary::factor_step
                                                : std::bit_cast<double>(reader.read_word()));
    const std::uint64_t length = reader.read_code();
    BitReader::require(length <= names.size() && std::isfinite(vocabulary.factors[v]));
    vocabulary.names.emplace_back(names.substr(0, length));
    names.remove_prefix(length);
  }
  BitReader::require(names.empty() && reader.count_unread_bits() < 8);
  return vocabulary;
}

}  // namespace rosenblatt
