#pragma once

#include <filesystem>
#include <string>

#include "experiment/chunks.h"
#include "experiment/fields.h"
#include "support/files.h"

// Chunks and files that hold a single record.
namespace loopglass::experiment {

template <class Record>
void add_record(ChunkWriter& chunks, ChunkKind kind, const Record& record) {
  ByteWriter content;
  put(content, record);
  chunks.add(kind, content.bytes());
}

template <class Record>
std::string record_file_content(ChunkKind kind, const Record& record) {
  ChunkWriter chunks;
  add_record(chunks, kind, record);
  return std::string(text_of(chunks.bytes()));
}

/// Throws NewerFormat, or Error if the file is missing or damaged.
template <class Record>
Record read_record_file(const std::filesystem::path& path, ChunkKind kind) {
  const MappedFile file(path);
  ChunkReader chunks(file.bytes(), path.string());
  const std::optional<Chunk> chunk = chunks.next();
  if (!chunk || chunk->kind != kind) fail("{} is damaged.", path.string());
  ByteReader content = chunks.content(*chunk);
  return get<Record>(content);
}

}  // namespace loopglass::experiment
