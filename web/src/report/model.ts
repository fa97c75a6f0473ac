// The parts of docs/report.schema.json that the views read by name. The tables read the rest by column key.
import type { Column } from "../core/columns";
import type { SourceRange } from "../core/format";

export type Category =
  "exe" | "omp" | "mpi" | "math" | "memory" | "string" | "io" | "pthread" | "system" | "other";

export interface Host {
  name: string;
  architecture: string;
  cpu: string;
  kernel: string;
  logical_cpus: number;
  physical_cores: number;
  data_cache_bytes: number[];
}

export interface Run {
  name: string;
  command: string[];
  wall_time_s: number;
  cpu_time_s: number;
  exit_status: number | null;
  complete: boolean;
  sampler: "perf" | "timer";
  sampling_hz: number | null;
  requested_hz: number;
  samples: number;
  lost_samples: number;
  processes: number;
  threads: number;
  ranks: number;
  counted: boolean;
  call_paths: boolean;
  cut_off_paths_pct: number | null;
  events: string[];
  start_unix_s: number;
  working_directory: string;
  environment: Record<string, string>;
  hosts: Host[];
}

export interface MemoryLevel {
  name: string;
  size_bytes: number | null;
  latency_ns: number;
  core_gb_per_s: number;
  all_cores_gb_per_s: number;
}

export interface Calibration {
  host: string;
  cores: number;
  clock_ghz: number;
  core_gflops: number;
  all_cores_gflops: number;
  levels: MemoryLevel[];
}

/** What some threads can reach together, in double precision. */
export interface Roofs {
  threads: number;
  gflops: number;
  levels: { name: string; gb_per_s: number }[];
}

export interface Action {
  rule: string;
  title: string;
  text: string;
  seconds_saved: number | null;
  program_speedup: number | null;
  is_ceiling: boolean;
  loops: number[];
  functions: number[];
}

export interface WhatIf {
  speedup: number;
  loops_for_80_pct: number;
  speedup_by_loops_fixed: number[];
}

export interface Program {
  time_in_loops_pct: number;
  time_in_innermost_loops_pct: number;
  array_access_efficiency_pct: number | null;
  gflops: number | null;
  if_no_scalar_integer: WhatIf;
  if_fp_vectorized: WhatIf;
  if_fully_vectorized: WhatIf;
}

export interface CallSite {
  function: string;
  file: string | null;
  line: number | null;
  share_pct: number;
  loop: number | null;
}

export interface Parallelism {
  work_s: number;
  spinning_s: number;
  off_cpu_s: number;
  serial_s: number;
  serial_functions: { function_id: number; time_s: number }[];
  speedup_if_balanced: number | null;
  speedup_if_no_mpi: number | null;
  speedup_if_no_openmp: number | null;
  mpi_calls: { name: string; site: CallSite | null; coverage_pct: number }[];
}

export interface Module {
  name: string;
  path: string;
  is_system: boolean;
  has_debug_info: boolean;
  coverage_pct: number | null;
}

export interface Overview {
  title: string;
  run: Run | null;
  machine: {
    architecture: string;
    cpu: string;
    model: string;
    vector_bits: number;
    roofs: Calibration | null;
  };
  warnings: string[];
  actions: Action[];
  categories: Record<Category, number> | null;
  program: Program | null;
  parallelism: Parallelism | null;
  modules: Module[];
  discarded_notice: string;
  loop_columns: Column[];
  function_columns: Column[];
  /** For one thread, and then for all if there are more. Empty without a calibration. */
  roofs: Roofs[];
}

export interface Recommendation {
  rule: string;
  evidence: string;
  cure: string;
  expected_speedup: number | null;
  seconds_saved: number | null;
  is_ceiling: boolean;
}

export interface Times {
  coverage_pct: number;
  max_thread_time_s: number;
  wall_time_s: number;
}

/** What loops and functions both have. */
export interface Figures {
  id: number;
  module: string;
  source: (SourceRange & { function: string | null; in_library: boolean }) | null;
  samples: number | null;
  threads: number | null;
  speedup_if_balanced: number | null;
  imbalance_is_noise: boolean | null;
  gflops: number | null;
  quality: { cycles: number; bottleneck: string; speedup_if_fully_vectorized: number } | null;
  counted: { bytes: number | null; arithmetic_intensity: number | null } | null;
  roofline: { roof: string; attained_pct: number; level_is_inferred: boolean } | null;
  called_from: CallSite[];
  advice: Recommendation[];
  verdict: string | null;
  unknowns: { reason: string; keys: string[] }[] | null;
  remarks: { line: number; text: string }[];
}

export interface Loop extends Figures {
  parent: number | null;
  location: string;
  function: string;
  function_id: number;
  address: string;
  level: string;
  source_loop: number;
  version: string;
  exclusive: Times | null;
  inclusive: Times | null;
  observed: { trip_count_is_exact: boolean | null; footprint_is_partial: boolean | null } | null;
  callees: { name: string; category: Category; calls_per_iteration: number; coverage_pct: number | null }[];
}

export interface Func extends Figures {
  name: string;
  symbol: string | null;
  category: Category;
  coverage_pct: number | null;
  max_thread_time_s: number | null;
  compilation_options: string | null;
  problem: string | null;
  count_refusal: string | null;
  loops: number[];
}

/** Whatever has a view of its own. */
export type Subject = Loop | Func;

export function isLoop(subject: Subject): subject is Loop {
  return "function_id" in subject;
}

export interface Stream {
  address: string;
  stride: string;
  step_bytes: number | null;
  step_is_observed: boolean;
  used_bytes: number;
  loads: boolean;
  stores: boolean;
  accesses: string[];
}

/** The part of `quality` that only a subject's own view shows. */
export interface QualityDetail {
  instruction_mix: Record<string, number>;
  flop_mix: Record<string, number>;
  cycle_bounds: Record<string, number>;
  port_pressure: Record<string, number>;
  critical_dependency: string[];
  dependency_through_memory: boolean;
  streams: Stream[];
  notes: string[];
}
