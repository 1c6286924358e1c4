#pragma once

#include "features/pipeline.hpp"
#include "serialization/archive.hpp"

namespace rosenblatt {

Json write_pipeline(const Pipeline& pipeline, bool packs_vocabulary, ArchiveWriter& archive);
/// Throws DataError unless the pipeline is consistent and makes `features` features.
std::shared_ptr<const Pipeline> read_pipeline(const Json& json, ArchiveReader& archive,
                                              std::size_t features);

}  // namespace rosenblatt
