#include "report/column_builder.h"
#include "report/wording.h"

namespace loopglass::report {
namespace {

using quality::Quality;
using QualityGroup = ColumnGroup<profile::Figures, Quality>;

void add_vectorization(const QualityGroup& group) {
  group.add("vectorization_ratio_pct", "Vectorization ratio", Unit::percent,
            "The share of packed instructions among those that could be packed.",
            &Quality::vectorization_ratio_pct);
  group.add("vector_length_use_pct", "Vector length use", Unit::percent,
            "The mean width of those instructions, as a share of the CPU's widest vector.",
            &Quality::vector_length_use_pct);
  group.add("fp_vectorization_ratio_pct", "FP vectorization ratio", Unit::percent,
            "The vectorization ratio of floating-point instructions alone.",
            &Quality::fp_vectorization_ratio_pct);
  group.add("integer_vectorization_ratio_pct", "Integer vectorization ratio", Unit::percent,
            "The vectorization ratio of integer instructions alone.",
            &Quality::integer_vectorization_ratio_pct);
  group.add("speedup_if_no_scalar_integer", "Speedup if no scalar integer", Unit::speedup,
            "A ceiling, with the data in L1: the gain if no general-purpose instruction were left but the "
            "closing branch.",
            &Quality::speedup_if_no_scalar_integer);
  group.add("speedup_if_fp_vectorized", "Speedup if FP vectorized", Unit::speedup,
            "A ceiling, with the data in L1: the gain if FP arithmetic ran at full width, with the same "
            "loads and stores.",
            &Quality::speedup_if_fp_vectorized);
  group.add("speedup_if_fully_vectorized", "Speedup if fully vectorized", Unit::speedup,
            "A ceiling, with the data in L1: the gain if everything ran at full width, whatever the strides "
            "and dependencies.",
            &Quality::speedup_if_fully_vectorized);
}

void add_streams(const QualityGroup& group) {
  using dataflow::StrideCounts;
  const auto strides = group.within("strides.", &Quality::strides);
  strides.add("zero", "Stride 0", Unit::number, "Streams whose address does not change.",
              &StrideCounts::zero);
  strides.add("one", "Stride 1", Unit::number, "Streams that move and leave no gap.", &StrideCounts::one);
  strides.add("n", "Stride n", Unit::number, "Streams that move by a known step, with gaps.",
              &StrideCounts::n);
  strides.add("unknown", "Stride unknown", Unit::number,
              "Streams whose step neither the code nor the run tells.", &StrideCounts::unknown);
  strides.add("indirect", "Stride indirect", Unit::number,
              "Streams whose address depends on data loaded in the loop.", &StrideCounts::indirect);
  group.add("array_access_efficiency_pct", "Array access efficiency", Unit::percent,
            "The mean score of the streams: 100 for stride 0 or 1, 75 for n, 50 for unknown, 0 for indirect.",
            &Quality::array_access_efficiency_pct);
}

void add_iteration(const QualityGroup& group) {
  group.add("cycles", "Predicted cycles", Unit::cycles,
            "Core cycles an iteration, with the data in L1 and without callees.", &Quality::cycles);
  group.add("bottleneck", "Bottleneck", Unit::text,
            "The largest bound on the cycles: front_end, ports, divider or dependency.",
            [](const Quality& q) { return name_of(q.bottleneck); });
  group.add("instructions", "Instructions", Unit::number, "Instructions an iteration.",
            &Quality::instructions);
  group.add("flops", "FLOP", Unit::number, "Floating-point operations an iteration. Masked lanes count.",
            &Quality::flops);
  group.add("bytes_loaded", "Bytes loaded", Unit::number, "Bytes an iteration that memory operands read.",
            &Quality::bytes_loaded);
  group.add("bytes_stored", "Bytes stored", Unit::number, "Bytes an iteration that memory operands write.",
            &Quality::bytes_stored);
  group.add("elements_per_iteration", "Elements an iteration", Unit::number,
            "Iterations of the source loop in one of the machine loop: lanes times unrolling.",
            &Quality::elements_per_iteration);
  group.add("unroll_factor", "Unroll factor", Unit::number, "Copies of the body in an iteration.",
            &Quality::unroll_factor);
  group.add("paths", "Paths", Unit::number, "Ways through the body.", &Quality::paths);
  group.add("weighting", "Path weighting", Unit::text,
            "How the paths are weighted: all_paths alike, by samples, or by counts.",
            [](const Quality& q) { return name_of(q.weighting); });
  group.add("partial", "Partial", Unit::flag,
            "Some instructions could not be interpreted, so the figures miss their work.", &Quality::partial);
}

}  // namespace

FigureColumns quality_columns() {
  FigureColumns columns;
  const auto group = group_of<profile::Figures>(columns).within("quality.", &profile::Figures::quality);
  add_vectorization(group);
  add_streams(group);
  add_iteration(group);
  return columns;
}

}  // namespace loopglass::report
