import { Facts, Section, ViewTitle, Warnings, type Fact } from "../../components/basics";
import { bytes, commandLine, number, percent, plural, seconds } from "../../core/format";
import { descending, groupBy } from "../../core/lists";
import { withBar } from "../../table/cells";
import { column, SmallTable } from "../../table/SmallTable";
import type { Calibration, Host, MemoryLevel, Module, Run } from "../model";
import { overview } from "../parts";

function programFacts(run: Run): Fact[] {
  const started = new Date(run.start_unix_s * 1000).toISOString().replace("T", " ").replace(/\..*/, " UTC");
  return [
    { label: "Name", value: run.name },
    { label: "Command", value: <code>{commandLine(run.command)}</code> },
    { label: "Folder", value: run.working_directory },
    { label: "Started", value: run.start_unix_s > 0 && started },
    { label: "Elapsed", value: seconds(run.wall_time_s) },
    { label: "CPU time", value: seconds(run.cpu_time_s) },
    { label: "Exit status", value: run.exit_status ?? "unknown" },
    { label: "Ranks", value: run.ranks > 0 && number(run.ranks) },
    { label: "Processes", value: number(run.processes) },
    { label: "Threads", value: number(run.threads) },
  ];
}

function settingFacts(run: Run): Fact[] {
  const achieved = run.sampling_hz === null ? "" : `${number(run.sampling_hz)} Hz achieved, `;
  return [
    { label: "Recording", value: run.complete ? "complete" : "incomplete" },
    { label: "Sampler", value: run.sampler === "perf" ? "perf events" : "timer" },
    { label: "Rate", value: `${achieved}${number(run.requested_hz)} Hz asked for` },
    { label: "Samples", value: number(run.samples) },
    { label: "Lost samples", value: number(run.lost_samples) },
    { label: "Call paths", value: run.call_paths ? "of every sample" : "of a share of the samples" },
    {
      label: "Paths cut off",
      value: run.cut_off_paths_pct !== null && percent(run.cut_off_paths_pct),
      help: "Call paths that do not reach the start of their thread.",
    },
    { label: "Exact counts", value: run.counted ? "yes" : "no" },
    { label: "Events", value: run.events.join(", ") },
  ];
}

const mostHostNames = 12;

/** Nodes that are alike are described once. */
function hostFacts(alike: Host[]): Fact[] {
  const names = alike
    .slice(0, mostHostNames)
    .map(({ name }) => name)
    .join(", ");
  return alike.slice(0, 1).flatMap((host) => [
    { label: plural(alike.length, "node"), value: alike.length > mostHostNames ? `${names}, …` : names },
    { label: "CPU", value: `${host.cpu} (${host.architecture})` },
    {
      label: "Cores",
      value:
        host.logical_cpus > 0 && `${host.physical_cores}, with ${plural(host.logical_cpus, "logical CPU")}`,
    },
    {
      label: "Data caches",
      value: host.data_cache_bytes.map((size, level) => `L${level + 1} ${bytes(size)}`).join(", "),
    },
    { label: "Kernel", value: host.kernel },
  ]);
}

function Machine() {
  const { machine, run } = overview();
  const kinds = groupBy(run?.hosts ?? [], (host) => JSON.stringify({ ...host, name: "" }));
  return (
    <Section title="Machine">
      {[...kinds].map(([kind, alike]) => (
        <Facts key={kind} facts={hostFacts(alike)} />
      ))}
      <Facts
        facts={[
          {
            label: "Figures are for",
            value: `${machine.cpu} (${machine.architecture})`,
            help: "--cpu chooses another.",
          },
          {
            label: "Scheduling model",
            value: machine.model_is_approximate ? `${machine.model}, as an approximation` : machine.model,
            help: "LLVM's model of the CPU, behind the predicted cycles.",
          },
          { label: "Widest vector", value: `${machine.vector_bits} bits` },
        ]}
      />
    </Section>
  );
}

function Roofs({ roofs }: { roofs: Calibration }) {
  return (
    <Section title="Measured roofs" note={`Measured on ${roofs.host}.`}>
      <Facts
        facts={[
          { label: "Clock", value: `${number(roofs.clock_ghz)} GHz` },
          { label: "One core", value: `${number(roofs.core_gflops)} GFLOP/s in double precision` },
          {
            label: `All ${roofs.cores} cores`,
            value: roofs.cores > 1 && `${number(roofs.all_cores_gflops)} GFLOP/s`,
          },
        ]}
      />
      <SmallTable<MemoryLevel>
        rows={roofs.levels}
        columns={[
          column("Level", "text", ({ name }) => name),
          column("Size", "bytes", ({ size_bytes }) => size_bytes),
          column("Latency, ns", "number", ({ latency_ns }) => latency_ns),
          column("One core, GB/s", "number", ({ core_gb_per_s }) => core_gb_per_s),
          column("All cores, GB/s", "number", ({ all_cores_gb_per_s }) => all_cores_gb_per_s),
        ]}
      />
    </Section>
  );
}

function Modules({ modules }: { modules: Module[] }) {
  if (modules.length === 0) return null;
  return (
    <Section title="Modules">
      <SmallTable<Module>
        rows={descending(modules, ({ coverage_pct }) => coverage_pct ?? 0)}
        columns={[
          column("Module", "text", ({ name }) => name),
          withBar(
            column<Module>("Coverage", "percent", ({ coverage_pct }) => coverage_pct),
            100,
          ),
          column("Debug information", "flag", ({ has_debug_info }) => has_debug_info),
          column("The system's", "flag", ({ is_system }) => is_system),
          column("Path", "text", ({ path }) => path),
        ]}
      />
    </Section>
  );
}

export function RunView() {
  const { run, machine, modules, warnings } = overview();
  const variables = Object.entries(run?.environment ?? {}).map(([label, value]) => ({
    label,
    value: <code>{value}</code>,
  }));
  return (
    <div class="stack">
      <ViewTitle title={run ? "Run" : "Binary"} />
      <Warnings sentences={warnings} />
      <div class="pair">
        {run && (
          <Section title="Program">
            <Facts facts={programFacts(run)} />
          </Section>
        )}
        {run && (
          <Section title="Settings">
            <Facts facts={settingFacts(run)} />
          </Section>
        )}
        <Machine />
        {machine.roofs && <Roofs roofs={machine.roofs} />}
        {run && (
          <Section
            title="Environment"
            note="Only variables that are known to be harmless, such as OpenMP's, are recorded."
          >
            {variables.length > 0 ? <Facts facts={variables} /> : <p>None of them was set.</p>}
          </Section>
        )}
      </div>
      <Modules modules={modules.filter(({ coverage_pct }) => coverage_pct !== 0)} />
    </div>
  );
}
