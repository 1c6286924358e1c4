#include "serialization/pipeline_file.hpp"

#include <algorithm>

#include "serialization/packed_arrays.hpp"

namespace rosenblatt {
namespace {

void require(bool condition) {
  if (!condition) {
    throw DataError("invalid model: the pipeline is inconsistent with its schema or feature count");
  }
}

Json write_schema(const Schema& schema) {
  Json columns = Json::array();
  for (const Field& column : schema.columns) {
    Json notation = Json::object();
    if (column.decimal) notation["decimal"] = std::string(1, *column.decimal);
    if (!column.unit.empty()) notation["unit"] = column.unit;
    if (column.date_format) notation["date_format"] = *column.date_format;
    columns.push_back({column.name, to_string(column.kind)});
    if (!notation.empty()) columns.back().push_back(notation);
  }
  Json json{{"columns", columns},
            {"named", schema.named},
            {"delimiter", std::string(1, schema.delimiter)},
            {"decimal", std::string(1, schema.decimal)},
            {"missing", schema.missing},
            {"imputes", schema.imputes},
            {"index_base", schema.index_base},
            {"width", schema.width}};
  if (schema.is_multilabel) json["label_separator"] = schema.label_separator;
  return json;
}

ColumnKind read_kind(const Json& name) {
  for (int kind = 0;; ++kind) {
    require(kind <= static_cast<int>(ColumnKind::ignored));
    if (name.get<std::string>() == to_string(static_cast<ColumnKind>(kind))) {
      return static_cast<ColumnKind>(kind);
    }
  }
}

Field read_column(const Json& json) {
  Field column{json.at(0).get<std::string>(), read_kind(json.at(1))};
  if (json.size() < 3) return column;
  const Json& notation = json.at(2);
  if (notation.contains("decimal")) column.decimal = notation.at("decimal") == "," ? ',' : '.';
  column.unit = notation.value("unit", "");
  if (notation.contains("date_format")) {
    column.date_format = notation.at("date_format").get<std::string>();
  }
  return column;
}

Schema read_schema(const Json& json) {
  Schema schema;
  for (const Json& column : json.at("columns")) schema.columns.push_back(read_column(column));
  json.at("named").get_to(schema.named);
  schema.delimiter = json.at("delimiter").get<std::string>()[0];
  schema.decimal = json.at("decimal").get<std::string>()[0];
  json.at("missing").get_to(schema.missing);
  json.at("imputes").get_to(schema.imputes);
  json.at("index_base").get_to(schema.index_base);
  json.at("width").get_to(schema.width);
  schema.is_multilabel = json.contains("label_separator");
  schema.label_separator = json.value("label_separator", "");
  require(schema.index_base >= -1 && schema.index_base <= 1 &&
          schema.count(ColumnKind::label) <= 1 && schema.delimiter != '\n' &&
          (schema.decimal == '.' || schema.decimal == ','));
  return schema;
}

Vocabulary read_plain_vocabulary(const Json& json, ArchiveReader& archive) {
  Vocabulary vocabulary;
  vocabulary.keys = archive.array<std::uint64_t>(json.at("keys"));
  vocabulary.factors = archive.array<double>(json.at("factors"));
  const auto bytes = archive.array<char>(json.at("names"));
  const Strings names{{bytes.begin(), bytes.end()},
                      archive.array<std::uint64_t>(json.at("name_ends"))};
  const auto& ends = names.ends;
  require(vocabulary.factors.size() == vocabulary.keys.size() &&
          ends.size() == vocabulary.keys.size() && std::ranges::is_sorted(ends) &&
          (ends.empty() || ends.back() == bytes.size()));
  vocabulary.names.resize(names.size());
  for (std::size_t v = 0; v < names.size(); ++v) vocabulary.names[v] = names[v];
  return vocabulary;
}

Vocabulary read_vocabulary(const Json& json, ArchiveReader& archive) {
  Vocabulary vocabulary;
  if (json.contains("packed")) {
    const auto packed = archive.array<char>(json.at("packed"));
    const auto bytes = archive.array<char>(json.at("names"));
    vocabulary = unpack_vocabulary(std::string_view(packed), std::string_view(bytes));
  } else {
    vocabulary = read_plain_vocabulary(json, archive);
  }
  const auto& names = vocabulary.names;
  vocabulary.entries.reserve(names.size());
  for (std::uint32_t v = 0; v < names.size(); ++v) {
    require(vocabulary.entries.try_emplace(vocabulary.keys[v], v, !names[v].empty()).second);
  }
  return vocabulary;
}

/// The pipeline's state, with defaults for the keys that every model file has.
TransformState export_file_state(const Pipeline& pipeline) {
  const std::vector<double> empty;
  TransformState state{{{"fill", empty},
                        {"deviations", empty},
                        {"distinct_spellings", std::vector<std::uint64_t>()},
                        {"format_1_categories", false},
                        {"offset", empty},
                        {"factor", empty},
                        {"rarest_idf", 1.0}}};
  pipeline.export_state(state);
  return state;
}

template <class T>
Json write_value(T& value, ArchiveWriter& archive) {
  if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return archive.add_owned(std::move(value));
  }
}

template <class T>
void read_value(T& value, const Json& json, ArchiveReader& archive) {
  if constexpr (std::is_arithmetic_v<T>) {
    json.get_to(value);
  } else {
    value = archive.array<typename T::value_type>(json);
  }
}

}  // namespace

Json write_pipeline(const Pipeline& pipeline, bool packs_vocabulary, ArchiveWriter& archive) {
  const Vocabulary& vocabulary = pipeline.vocabulary;
  Strings names;
  for (const std::string& name : vocabulary.names) names.push_back(name);
  Json json{{"schema", write_schema(pipeline.schema)},
            {"options", to_json(get_options(pipeline.options))},
            {"inputs", pipeline.input_count}};
  if (pipeline.has_conjunctions) json["conjunctions"] = true;
  TransformState state = export_file_state(pipeline);
  for (auto& [key, value] : state.items) {
    json[key] = std::visit([&](auto& typed) { return write_value(typed, archive); }, value);
  }
  if (packs_vocabulary) {
    json["vocabulary"] = {{"packed", archive.add_owned(pack_vocabulary(vocabulary))},
                          {"names", archive.add_owned(std::move(names.bytes))}};
    return json;
  }
  json["vocabulary"] = {{"keys", archive.add(vocabulary.keys)},
                        {"factors", archive.add(vocabulary.factors)},
                        {"names", archive.add_owned(std::move(names.bytes))},
                        {"name_ends", archive.add_owned(std::move(names.ends))}};
  return json;
}

std::shared_ptr<const Pipeline> read_pipeline(const Json& json, ArchiveReader& archive,
                                              std::size_t features) {
  auto pipeline = std::make_shared<Pipeline>();
  pipeline->schema = read_schema(json.at("schema"));
  for (const auto& [name, value] : json.at("options").items()) {
    set_option(pipeline->options, name, option_from_json(value));
  }
  json.at("inputs").get_to(pipeline->input_count);
  pipeline->has_conjunctions = json.value("conjunctions", false);
  pipeline->create_transforms();
  TransformState state = export_file_state(*pipeline);
  for (auto& [key, value] : state.items) {
    if ((archive.version == 1 || key == "groups_terms") && !json.contains(key)) continue;
    std::visit([&](auto& typed) { read_value(typed, json.at(key), archive); }, value);
  }
  if (archive.version == 1) state["format_1_categories"] = true;
  pipeline->vocabulary = read_vocabulary(json.at("vocabulary"), archive);
  require(pipeline->import_state(std::move(state)) && pipeline->input_count <= features &&
          pipeline->features() == features);
  return pipeline;
}

}  // namespace rosenblatt
