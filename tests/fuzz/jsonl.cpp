#include "reading.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  rosenblatt::fuzz_reader(bytes, size, rosenblatt::Format::jsonl);
  return 0;
}
