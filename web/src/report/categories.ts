import type { Named } from "../plots/series";
import type { Category } from "./model";

const meanings: Record<Category, [name: string, help: string]> = {
  exe: ["Program", "The program and its own libraries."],
  omp: ["OpenMP", "The OpenMP runtime: mostly threads that spin while they wait."],
  mpi: ["MPI", "The MPI library and its transports: communication, and waiting for it."],
  math: ["Math libraries", "libm, BLAS and FFT libraries."],
  memory: ["Memory", "Copying, clearing and allocating memory."],
  string: ["Strings", "The C library's string functions."],
  io: ["I/O", "Reading, writing and formatting."],
  pthread: ["Pthreads", "Locks and other thread primitives."],
  system: ["System", "The kernel and the loader."],
  other: ["Other", "Other libraries of the system."],
};

export const categories = Object.keys(meanings) as Category[];

export function lookOf(category: Category): Named {
  const [name, help] = meanings[category];
  return { name, help: `${category}: ${help}`, color: `var(--${category})` };
}
