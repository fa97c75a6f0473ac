// A blast wave in a periodic box: the 2-D Euler equations, by finite volumes with Rusanov fluxes.
// Usage: hydro [CELLS] [STEPS]

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr double adiabatic_index = 1.4;
constexpr double courant_number = 0.4;

/// One value a cell, row by row, with a ring of ghost cells around the n by n real ones.
class Field {
 public:
  explicit Field(int n) : width_(n + 2), values_(width_ * width_) {}
  double& operator()(int row, int column) { return values_[row * width_ + column]; }
  double operator()(int row, int column) const { return values_[row * width_ + column]; }

 private:
  long width_;
  std::vector<double> values_;
};

/// The quantities that the equations conserve, or their fluxes.
struct Conserved {
  explicit Conserved(int n) : mass(n), x_momentum(n), y_momentum(n), energy(n) {}
  std::array<Field*, 4> all() { return {&mass, &x_momentum, &y_momentum, &energy}; }

  Field mass, x_momentum, y_momentum, energy;
};

struct Gas {
  explicit Gas(int cells) : n(cells), state(n), u(n), v(n), pressure(n), wave_speed(n) {}

  int n;
  Conserved state;
  Field u, v, pressure, wave_speed;
};

void ignite(Gas& gas) {
  for (int row = 1; row <= gas.n; ++row) {
    for (int column = 1; column <= gas.n; ++column) {
      const bool inside = std::hypot(row - 0.5 * gas.n, column - 0.5 * gas.n) < 0.1 * gas.n;
      gas.state.mass(row, column) = 1;
      gas.state.energy(row, column) = inside ? 25 : 2.5;
    }
  }
}

void fill_ghost_cells(Field& field, int n) {
  for (int row = 1; row <= n; ++row) {
    field(row, 0) = field(row, n);
    field(row, n + 1) = field(row, 1);
  }
  for (int column = 0; column <= n + 1; ++column) {
    field(0, column) = field(n, column);
    field(n + 1, column) = field(1, column);
  }
}

void equation_of_state(Gas& gas) {
  const Conserved& q = gas.state;
#pragma omp parallel for
  for (int row = 0; row <= gas.n + 1; ++row) {
    for (int column = 0; column <= gas.n + 1; ++column) {
      const double density = q.mass(row, column);
      const double u = q.x_momentum(row, column) / density;
      const double v = q.y_momentum(row, column) / density;
      const double pressure =
          (adiabatic_index - 1) * (q.energy(row, column) - 0.5 * density * (u * u + v * v));
      gas.u(row, column) = u;
      gas.v(row, column) = v;
      gas.pressure(row, column) = pressure;
      gas.wave_speed(row, column) =
          std::sqrt(adiabatic_index * pressure / density) + std::abs(u) + std::abs(v);
    }
  }
}

/// In units of the cell's width.
double stable_time_step(const Gas& gas) {
  double fastest = 0;
  for (int row = 1; row <= gas.n; ++row)
    for (int column = 1; column <= gas.n; ++column) fastest = std::max(fastest, gas.wave_speed(row, column));
  return courant_number / fastest;
}

/// The flux from a cell into its neighbour to the right (Down = 0) or below (Down = 1).
template <int Down>
inline void face_flux(const Gas& gas, int row, int column, Conserved& flux) {
  const int next_row = row + Down;
  const int next_column = column + 1 - Down;
  const Field& velocity = Down ? gas.v : gas.u;
  const double near = velocity(row, column);
  const double far = velocity(next_row, next_column);
  const double near_pressure = gas.pressure(row, column);
  const double far_pressure = gas.pressure(next_row, next_column);
  const double speed = std::max(gas.wave_speed(row, column), gas.wave_speed(next_row, next_column));
  const auto carried = [&](const Field& q) {
    return 0.5 * (q(row, column) * (near + speed) + q(next_row, next_column) * (far - speed));
  };
  const double push = 0.5 * (near_pressure + far_pressure);
  flux.mass(row, column) = carried(gas.state.mass);
  flux.x_momentum(row, column) = carried(gas.state.x_momentum) + (Down ? 0 : push);
  flux.y_momentum(row, column) = carried(gas.state.y_momentum) + (Down ? push : 0);
  flux.energy(row, column) = carried(gas.state.energy) + 0.5 * (near_pressure * near + far_pressure * far);
}

void horizontal_fluxes(const Gas& gas, Conserved& flux) {
#pragma omp parallel for
  for (int row = 1; row <= gas.n; ++row)
    for (int column = 0; column <= gas.n; ++column) face_flux<0>(gas, row, column, flux);
}

void vertical_fluxes(const Gas& gas, Conserved& flux) {
#pragma omp parallel for
  for (int column = 1; column <= gas.n; ++column)
    for (int row = 0; row <= gas.n; ++row) face_flux<1>(gas, row, column, flux);
}

void advance(Field& q, const Field& across, const Field& down, int n, double time_step) {
#pragma omp parallel for
  for (int row = 1; row <= n; ++row)
    for (int column = 1; column <= n; ++column)
      q(row, column) -= time_step * (across(row, column) - across(row, column - 1) + down(row, column) -
                                     down(row - 1, column));
}

double total(const Field& field, int n) {
  double sum = 0;
  for (int row = 1; row <= n; ++row)
    for (int column = 1; column <= n; ++column) sum += field(row, column);
  return sum;
}

}  // namespace

int main(int argc, char** argv) {
  const int cells = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 400;
  const long steps = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 150;
  if (cells < 1 || steps < 1) {
    std::fputs("usage: hydro [CELLS] [STEPS]\n", stderr);
    return 2;
  }

  Gas gas(cells);
  Conserved across(cells), down(cells);
  ignite(gas);
  const double first_energy = total(gas.state.energy, cells);
  for (long step = 0; step < steps; ++step) {
    for (Field* field : gas.state.all()) fill_ghost_cells(*field, cells);
    equation_of_state(gas);
    const double time_step = stable_time_step(gas);
    horizontal_fluxes(gas, across);
    vertical_fluxes(gas, down);
    for (int i = 0; i < 4; ++i)
      advance(*gas.state.all()[i], *across.all()[i], *down.all()[i], cells, time_step);
  }
  const double drift = std::abs(total(gas.state.energy, cells) / first_energy - 1);
  std::printf("hydro: the energy drifted by %.1e in %ld steps\n", drift, steps);
  return drift < 1e-9 ? 0 : 1;
}
