#include "code/binary/debug_tables.h"

#include "support/byte_tables.h"

namespace loopglass::binary {
namespace {

template <class Entry>
void write_table(const std::vector<Entry>& table, ByteWriter& writer) {
  writer.text({reinterpret_cast<const char*>(table.data()), table.size() * sizeof(Entry)});
}

template <class Entry>
void read_table(ByteReader& reader, std::vector<Entry>& table) {
  table = entries_of<Entry>(bytes_of(reader.text()));
}

}  // namespace

void write_tables(const DebugTables& tables, ByteWriter& writer) {
  writer.uleb128(tables.texts.size());
  for (const std::string& text : tables.texts) writer.text(text);
  write_table(tables.scopes, writer);
  write_table(tables.rows, writer);
  write_table(tables.units, writer);
  write_table(tables.function_units, writer);
  writer.text(tables.problem);
}

DebugTables read_tables(Bytes bytes) {
  ByteReader reader(bytes, "The extract of the debug information");
  DebugTables tables;
  tables.texts.resize(reader.count());
  for (std::string& text : tables.texts) text = reader.text();
  read_table(reader, tables.scopes);
  read_table(reader, tables.rows);
  read_table(reader, tables.units);
  read_table(reader, tables.function_units);
  tables.problem = reader.text();
  return tables;
}

}  // namespace loopglass::binary
