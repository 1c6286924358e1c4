#include "rosenblatt/model_file.hpp"

#include <cmath>

#include "io/file.hpp"
#include "io/replace_file.hpp"
#include "model/consistency.hpp"
#include "model/trainer_state.hpp"
#include "model/weight_storage.hpp"
#include "runtime/format.hpp"
#include "serialization/archive.hpp"
#include "serialization/json_values.hpp"
#include "serialization/packed_arrays.hpp"
#include "serialization/pipeline_file.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t numbers_per_epoch = 5;

Json write_state(const std::shared_ptr<const StateDict>& arrays, ArchiveWriter& archive) {
  Json json = Json::object();
  for (const auto& [name, values] : *archive.retain(arrays)) json[name] = archive.add(values);
  return json;
}

Json write_coef(const SparseWeights& coef, ArchiveWriter& archive) {
  const auto arrays = std::make_shared<StateDict>();
  coef.export_arrays(*arrays, "");
  return write_state(arrays, archive);
}
Json write_coef(const auto& coef, ArchiveWriter& archive) { return archive.add(coef); }

Json write_weights(const Model& model, ArchiveWriter& archive) {
  auto packed = pack_weights(model);
  if (!packed) {
    return std::visit([&](const auto& coef) { return write_coef(coef, archive); }, model.coef);
  }
  std::vector<double> steps = model.weight_steps;
  if (std::ranges::count(steps, steps[0]) == std::ssize(steps)) steps.resize(1);
  return {{"packed", archive.add_owned(std::move(*packed))},
          {"steps", archive.add_owned(std::move(steps))},
          {"sparse", std::holds_alternative<SparseWeights>(model.coef) ||
                         !suits_dense_storage(model.intercept.size(), model.features)}};
}

void read_packed_weights(const Json& json, ArchiveReader& archive, Model& model) {
  auto& steps = model.weight_steps = archive.array<double>(json.at("steps"));
  if (steps.size() == 1) steps.assign(model.intercept.size(), double{steps[0]});
  const auto bytes = archive.array<char>(json.at("packed"));
  model.coef = unpack_weights(std::string_view(bytes), model, json.at("sparse").get<bool>());
}

double read_fraction(const Json& json, std::string_view name) {
  const auto value = json.get<double>();
  if (value >= 0 && value <= 1) return value;
  throw DataError(format_text("invalid model: {} is {}, expected 0 to 1", name, value));
}

Compression read_compression(const Json& json) {
  const auto read = [&](const char* key) { return read_fraction(json.at(key), key); };
  return {read("accuracy_before"), read("accuracy_after"), read("kept_fraction")};
}

std::shared_ptr<const TrainerState> to_trainer_state(StateDict arrays) {
  return arrays.empty() ? nullptr : std::make_shared<SerializedState>(std::move(arrays));
}

StateDict read_state(const Json& json, ArchiveReader& archive) {
  StateDict state;
  for (const auto& [name, reference] : json.items()) state[name] = archive.array<double>(reference);
  return state;
}

std::vector<double> flatten(const std::vector<Epoch>& epochs) {
  std::vector<double> numbers;
  for (const Epoch& epoch : epochs) {
    numbers.insert(numbers.end(),
                   {static_cast<double>(epoch.mistakes), static_cast<double>(epoch.updates),
                    epoch.loss, epoch.objective, epoch.validation_score.value_or(-1)});
  }
  return numbers;
}

Run read_run(const Json& json, ArchiveReader& archive) {
  Run run;
  run.stop_reason = parse_stop_reason(json.at("stop_reason").get<std::string>());
  json.at("updates").get_to(run.updates);
  const auto numbers = archive.array<double>(json.at("epochs"));
  const auto count = [](double number) {
    if (!(number >= 0 && number < 0x1p53)) throw DataError("the history holds an impossible count");
    return static_cast<std::uint64_t>(number);
  };
  for (std::size_t at = 0; at + numbers_per_epoch <= numbers.size(); at += numbers_per_epoch) {
    run.epochs.push_back({count(numbers[at]), count(numbers[at + 1]), numbers[at + 2],
                          numbers[at + 3],
                          numbers[at + 4] < 0 ? std::nullopt : std::optional(numbers[at + 4])});
  }
  return run;
}

Json write_selection(const Selection& selection) {
  Json candidates = Json::array();
  for (const auto& [features, accuracy, log_loss, share] : selection.candidates) {
    candidates.push_back({features, accuracy, or_null(log_loss), share});
  }
  return {{"summary", selection.summary},
          {"validation_rows", selection.validation_rows},
          {"candidates", candidates}};
}

Selection read_selection(const Json& json) {
  Selection selection{json.at("summary"), json.at("validation_rows")};
  for (const Json& row : json.at("candidates")) {
    selection.candidates.push_back({row.at(0), row.at(1), {}, row.at(3)});
    if (!row.at(2).is_null()) selection.candidates.back().log_loss = row.at(2).get<double>();
  }
  return selection;
}

Model read_model(ArchiveReader& archive) {
  const Json& json = archive.metadata;
  Model model;
  model.options = Options(parse_algorithm(json.at("algorithm").get<std::string>()));
  for (const auto& [name, value] : json.at("options").items()) {
    set_option(model.options, name, option_from_json(value));
  }
  json.at("classes").get_to(model.classes.names);
  json.at("numeric_classes").get_to(model.classes.numeric);
  json.at("features").get_to(model.features);
  json.at("feature_names").get_to(model.feature_names);
  model.intercept = archive.array<double>(json.at("intercept"));
  if (json.at("coef").contains("packed")) {
    read_packed_weights(json.at("coef"), archive, model);
  } else if (json.at("coef").contains("sizes")) {
    model.coef = SparseWeights(read_state(json.at("coef"), archive), "", model.intercept.size());
  } else if (json.at("coef").at("type") == array_type<float>) {
    model.coef = archive.array<float>(json.at("coef"));
  } else {
    model.coef = archive.array<double>(json.at("coef"));
  }
  for (const Json& run : json.at("runs")) {
    model.runs.push_back(read_run(run, archive));
    model.states.push_back(to_trainer_state(read_state(run.at("state"), archive)));
  }
  StateDict shared_arrays = read_state(json.at("shared_state"), archive);
  Scaler::upgrade_state(shared_arrays);
  model.shared_state = to_trainer_state(std::move(shared_arrays));
  json.at("rows_visited").get_to(model.rows_visited);
  json.at("rows_streamed").get_to(model.rows_streamed);
  json.at("streamed_correct").get_to(model.streamed_correct);
  if (!json.at("sharpness").is_null()) model.logit_scale = json.at("sharpness").get<double>();
  if (json.contains("threshold")) {
    model.threshold = read_fraction(json.at("threshold"), "threshold");
  }
  if (json.contains("compression")) model.compression = read_compression(json.at("compression"));
  model.keeps_top_label = json.value("keeps_top_label", false);
  if (json.contains("selection")) model.selection = read_selection(json.at("selection"));
  json.at("annotations").get_to(model.annotations);
  check_consistent(model);
  if (!json.at("pipeline").is_null()) {
    model.pipeline = read_pipeline(json.at("pipeline"), archive, model.features);
  }
  return model;
}

/// Calls use(parts) with the parts of the model's file.
void write_model(const Model& model, auto consume) {
  check_consistent(model);
  validate(model.options);
  if (model.pipeline && model.pipeline->features() != model.features) {
    throw DataError("invalid model: its pipeline and its weights have different feature counts");
  }
  ArchiveWriter archive;
  Json runs = Json::array();
  for (std::size_t p = 0; p < model.runs.size(); ++p) {
    const Run& run = model.runs[p];
    runs.push_back({{"stop_reason", to_string(run.stop_reason)},
                    {"updates", run.updates},
                    {"epochs", archive.add_owned(flatten(run.epochs))},
                    {"state", write_state(serialize_state(model.states[p]), archive)}});
  }
  Json metadata{{"algorithm", to_string(model.options.algorithm)},
                {"options", to_json(get_options(model.options))},
                {"classes", model.classes.names},
                {"numeric_classes", model.classes.numeric},
                {"features", model.features},
                {"feature_names", model.feature_names},
                {"coef", write_weights(model, archive)},
                {"intercept", archive.add(model.intercept)},
                {"runs", runs},
                {"shared_state", write_state(serialize_state(model.shared_state), archive)},
                {"rows_visited", model.rows_visited},
                {"rows_streamed", model.rows_streamed},
                {"streamed_correct", model.streamed_correct},
                {"sharpness", or_null(model.logit_scale)},
                {"pipeline", model.pipeline ? write_pipeline(*model.pipeline,
                                                             !model.weight_steps.empty(), archive)
                                            : Json()},
                {"annotations", model.annotations}};
  if (model.threshold) metadata["threshold"] = *model.threshold;
  if (model.keeps_top_label) metadata["keeps_top_label"] = true;
  if (model.selection) metadata["selection"] = write_selection(*model.selection);
  if (const auto& compression = model.compression) {
    metadata["compression"] = {{"accuracy_before", compression->accuracy_before},
                               {"accuracy_after", compression->accuracy_after},
                               {"kept_fraction", compression->kept_fraction}};
  }
  try {
    consume(archive.finish(metadata));
  } catch (const Json::type_error&) {
    throw DataError("a label or feature name is not UTF-8 text, so the model cannot be saved");
  }
}

}  // namespace

std::string serialize(const Model& model) {
  std::string bytes;
  write_model(model, [&](std::span<const std::string_view> parts) {
    std::size_t size = 0;
    for (const std::string_view part : parts) size += part.size();
    reserve_large(bytes, size);
    for (const std::string_view part : parts) bytes += part;
  });
  return bytes;
}

Model deserialize(std::string_view bytes) {
  const auto make_metadata_error = [](const std::exception& error) {
    return DataError(format_text("the model file's metadata is malformed: {}", error.what()));
  };
  try {
    // Parsing validates its input, so it runs beside the checksum, whose error takes precedence.
    Model model;
    const Execution execution;
    Executor executor(execution);
    executor.run(2, bytes.size() / 4, [&](std::size_t task) {
      if (task == 0) return ArchiveReader::verify_checksum(bytes);
      ArchiveReader archive(bytes, executor);
      model = read_model(archive);
    });
    return model;
  } catch (const Json::exception& error) {
    throw make_metadata_error(error);
  } catch (const OptionError& error) {
    throw make_metadata_error(error);
  }
}

void save(const Model& model, const std::filesystem::path& path) {
  write_model(model, [&](std::span<const std::string_view> parts) { replace_file(path, parts); });
}

Model load(const std::filesystem::path& path) {
  InputFile file(path);
  try {
    const Execution execution;
    Executor executor(execution);
    Buffer<UninitializedByte> bytes(4096);
    const auto data = [&] { return reinterpret_cast<char*>(bytes.data()); };
    std::size_t size_read = 0;
    while (const std::size_t count = file.read({data() + size_read, bytes.size() - size_read})) {
      size_read += count;
      ArchiveReader::check_magic({data(), size_read});
      if (size_read < bytes.size()) continue;
      bytes.resize(size_read <= file.size ? file.size + 1 : 2 * size_read);
      if (size_read < file.size) {
        size_read += file.read_in_parallel({data() + size_read, file.size - size_read}, executor);
      }
    }
    return deserialize({data(), size_read});
  } catch (const DataError& error) {
    throw DataError(format_text("{}: {}", file.name, error.what()));
  }
}

}  // namespace rosenblatt
