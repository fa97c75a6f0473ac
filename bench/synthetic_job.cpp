// Usage: synthetic_job MODEL FOLDER RANKS SECONDS
// Writes the experiment of a job of any size through the real writer. Each rank has one thread, whose samples
// are drawn at random from those of MODEL, the experiment of a real serial run.

#include <cstdio>
#include <random>

#include "experiment/experiment.h"
#include "experiment/folder.h"
#include "experiment/layout.h"
#include "experiment/recording_reader.h"
#include "experiment/recording_writer.h"

namespace loopglass::experiment {
namespace {
namespace fs = std::filesystem;

constexpr std::uint64_t hz = 1000;
constexpr std::uint64_t ns_per_s = 1'000'000'000;
constexpr std::uint32_t ranks_per_node = 128;

struct Model {
  Recording recording;
  std::vector<Sample> samples;
  std::vector<Snapshot> snapshots;
};

Model read_model(const fs::path& folder) {
  Model model;
  model.recording = read_recording(
      Experiment::open(folder).recording_files().at(0),
      {[&](const Recording&, std::span<const Sample> batch) {
         model.samples.insert(model.samples.end(), batch.begin(), batch.end());
       },
       [&](const Recording&, Snapshot&& snapshot) { model.snapshots.push_back(std::move(snapshot)); }});
  if (model.samples.empty()) fail("{} has no samples.", folder.string());
  return model;
}

/// In the model's order, so that its indices stay valid.
void copy_tables(const Recording& model, const JobMember& member, RecordingWriter& writer) {
  for (const Module& module : model.modules) writer.add_module(module);
  for (const Location& location : model.locations) writer.intern(location);
  for (const CallPath& path : model.paths) writer.intern(path);
  Process process = model.processes.at(0);
  process.rank = member.rank;
  process.world_size = member.world_size;
  writer.add_thread({.process = writer.add_process(process), .tid = process.pid});
}

void write_rank(const Model& model, const fs::path& folder, const JobMember& member, std::uint64_t seconds) {
  Header header = model.recording.header;
  header.rank = member.rank;
  header.world_size = member.world_size;
  header.host.name = fmt::format("node{}", member.rank / ranks_per_node);
  RecordingWriter writer(begin_recording(folder, "", member).file, header);
  copy_tables(model.recording, member, writer);
  // As the recorder does, only the first few ranks keep many snapshots.
  for (std::size_t i = 0; i < model.snapshots.size(); i += member.rank < 8 ? 1 : 64) {
    Snapshot snapshot = model.snapshots[i];
    snapshot.thread = 0;
    writer.add_snapshot(snapshot);
  }

  std::mt19937 random(member.rank);
  for (std::uint64_t tick = 1; tick <= seconds * hz; ++tick) {
    Sample sample = model.samples[random() % model.samples.size()];
    sample.thread = 0;
    sample.weight = ns_per_s / hz;
    sample.time_ns = (tick - 1) * sample.weight;
    writer.add_sample(sample);
    if (tick % hz != 0) continue;
    const std::uint64_t now_ns = tick * sample.weight;
    writer.flush({.wall_ns = now_ns,
                  .user_ns = now_ns,
                  .exit_status = tick == seconds * hz ? std::optional(0) : std::nullopt});
  }
  if (writer.failure()) throw Error(*writer.failure());
}

void write_job(const fs::path& model_folder, const fs::path& folder, std::uint32_t ranks,
               std::uint64_t seconds) {
  const Model model = read_model(model_folder);
  for (std::uint32_t rank = 0; rank < ranks; ++rank)
    write_rank(model, folder, {rank, ranks, "synthetic"}, seconds);
  fs::copy(model_folder / layout::modules, folder / layout::modules, fs::copy_options::recursive);
}

}  // namespace
}  // namespace loopglass::experiment

int main(int argc, char** argv) try {
  if (argc != 5) loopglass::fail("Usage: synthetic_job MODEL FOLDER RANKS SECONDS");
  loopglass::experiment::write_job(argv[1], argv[2], std::stoul(argv[3]), std::stoul(argv[4]));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
