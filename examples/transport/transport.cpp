// Multigroup particle transport through a slab: discrete ordinates, solved by source iteration.
// Usage: transport [ZONES] [ITERATIONS]

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "forall.h"

namespace {

using portable::Array2;
using portable::forall;

constexpr double zone_width = 0.1;
constexpr double scattered_share = 0.5;
constexpr double emission = 1;

struct Slab {
  Slab(int zone_count, int group_count)
      : zones(zone_count),
        groups(group_count),
        total_cross_section(groups),
        scattering(groups, groups),
        source(zones, groups),
        flux(zones, groups) {}

  int zones;
  int groups;
  std::vector<double> total_cross_section;
  Array2 scattering;    // From a group, to a group.
  Array2 source, flux;  // By zone and group.
};

void describe_material(Slab& slab) {
  forall(slab.groups, [&](int group) { slab.total_cross_section[group] = 1 + 0.02 * group; });
  forall(slab.groups, slab.groups, [&](int from, int to) {
    slab.scattering(from, to) = scattered_share * slab.total_cross_section[from] / slab.groups;
  });
}

void scattering_source(Slab& slab) {
  forall(slab.zones, slab.groups, [&](int zone, int to) {
    double scattered = 0;
    forall(slab.groups, [&](int from) { scattered += slab.scattering(from, to) * slab.flux(zone, from); });
    slab.source(zone, to) = emission + scattered;
  });
}

/// Follows one direction through the slab, and adds it to the flux. Returns what leaks from the far side.
template <class Order>
double sweep(Slab& slab, double cosine, double weight) {
  std::vector<double> angular_flux(slab.groups);
  const double streaming = cosine / zone_width;
  forall<Order>(slab.zones, [&](int zone) {
    forall(slab.groups, [&](int group) {
      angular_flux[group] = (slab.source(zone, group) + streaming * angular_flux[group]) /
                            (slab.total_cross_section[group] + streaming);
      slab.flux(zone, group) += weight * angular_flux[group];
    });
  });
  double leakage = 0;
  forall(slab.groups, [&](int group) { leakage += weight * cosine * angular_flux[group]; });
  return leakage;
}

/// Returns the leakage.
double iterate(Slab& slab, int directions) {
  scattering_source(slab);
  slab.flux = Array2(slab.zones, slab.groups);
  double leakage = 0;
  forall(directions, [&](int direction) {
    const double cosine = (direction + 0.5) / directions;
    leakage += sweep<portable::Forward>(slab, cosine, 0.5 / directions);
    leakage += sweep<portable::Backward>(slab, cosine, 0.5 / directions);
  });
  return leakage;
}

double absorption(const Slab& slab) {
  double absorbed = 0;
  forall(slab.zones, slab.groups, [&](int zone, int group) {
    absorbed += (1 - scattered_share) * slab.total_cross_section[group] * slab.flux(zone, group) * zone_width;
  });
  return absorbed;
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int groups = 96;
  constexpr int directions = 16;
  const int zones = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 2000;
  const long iterations = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 60;
  if (zones < 1 || iterations < 1) {
    std::fputs("usage: transport [ZONES] [ITERATIONS]\n", stderr);
    return 2;
  }

  Slab slab(zones, groups);
  describe_material(slab);
  double leakage = 0;
  for (long i = 0; i < iterations; ++i) leakage = iterate(slab, directions);
  // Every particle is absorbed or leaks, once the iteration has converged.
  const double imbalance =
      std::abs((absorption(slab) + leakage) / (emission * zones * zone_width * groups) - 1);
  std::printf("transport: particles balance to %.1e after %ld iterations\n", imbalance, iterations);
  return imbalance < std::pow(scattered_share, iterations) + 1e-9 ? 0 : 1;
}
