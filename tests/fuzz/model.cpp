#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>
#include <string>

#include "rosenblatt/rosenblatt.hpp"

// The checksum is mended first, so that changes reach the code behind it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace rosenblatt;
  if (size < 8) return 0;
  std::string file(reinterpret_cast<const char*>(bytes), size);
  const std::uint64_t checksum = XXH3_64bits(bytes, size - 8);
  std::memcpy(&file[size - 8], &checksum, 8);
  try {
    Model model = deserialize(file);
    if (model.features > 1000) return 0;
    feature_names(model);
    const OwnedMatrix x{std::vector<double>(2 * model.features, 1), {}, {}, model.features};
    predict(model, x);
    const Schema schema = input_schema(model);
    predict(model, {std::vector<std::string>(schema.columns.size(), "1")});
    model.options.max_iter = 1;
    resume(model, x, {model.classes, {0, 0}});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
  return 0;
}
