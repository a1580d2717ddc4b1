// Times each kernel on data that fit the cache, under every instruction set that this processor
// runs. Prints one JSON object a line; bench/kernels.py sets them against the machine's limits.
#include "dimmix/kernels/kernels.hpp"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <numeric>
#include <string_view>

#include "dimmix/core/buffer.hpp"
#include "dimmix/random/variates.hpp"

namespace {

using dimmix::Buffer;
using dimmix::Index;
using dimmix::kernels::Table;

constexpr Index kRows = 512;
constexpr Index kStride = kRows + 16;
constexpr Index kChains = 12;

template <class Item>
Buffer<Item> noise(Index count) {
  dimmix::Generator rng(count);
  Buffer<Item> items(count);
  for (Item& item : items) item = static_cast<Item>(dimmix::uniform(rng));
  return items;
}

/// The fastest of several timings of `action`, in nanoseconds of CPU time.
template <class Action>
double nanoseconds(Action action) {
  double best = dimmix::kInfinity;
  Index repeats = 1;
  for (int trial = 0; trial < 5;) {
    const std::clock_t start = std::clock();
    for (Index repeat = 0; repeat < repeats; ++repeat) action();
    const double elapsed = 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    if (elapsed < 3e6) {
      repeats *= 2;
    } else {
      best = std::min(best, elapsed / static_cast<double>(repeats));
      ++trial;
    }
  }
  return best;
}

/// `operations` is the arithmetic that one row needs, in single-precision lanes: a multiply-add
/// is one, and a double-precision operation two.
template <class Action>
void report(const Table& table, const char* kernel, Index columns, Index components,
            double operations, Action action) {
  std::printf(R"({"set": "%s", "kernel": "%s", "columns": %td, "components": %td, )"
              R"("operations": %.1f, "ns_per_row": %.4f})"
              "\n",
              table.name, kernel, columns, components, operations, nanoseconds(action) / kRows);
}

void time_gaussian(const Table& table, Index d, bool diagonal, Index components) {
  const Index entries = diagonal ? d : d * (d + 1) / 2;
  const auto tile = noise<float>(kRows * d);
  const auto coefficients = noise<float>(components * (2 + d + entries));
  Buffer<float> scores(components * kStride);
  std::vector<float*> out(components);
  for (Index c = 0; c < components; ++c) out[c] = &scores[c * kStride];
  report(table, diagonal ? "density, diagonal" : "density, full", d, components,
         static_cast<double>(components * (entries + d + 2)), [&] {
           table.gaussian_single({tile.data(), kRows, d, diagonal, coefficients.data()}, components,
                                 out.data());
         });
}

void time_moments(const Table& table, Index d, bool diagonal) {
  const auto values = noise<double>(kRows * d);
  std::vector<dimmix::Row> rows(kRows);
  std::iota(rows.begin(), rows.end(), 0);
  Buffer<double> out(d + d * d);
  Buffer<double> scratch((d + 33) * (d + 8));
  const Index products = diagonal ? d : d * (d + 1) / 2;
  report(table, diagonal ? "moments, diagonal" : "moments, full", d, 1,
         static_cast<double>(2 * (2 * d + products)), [&] {
           table.moments(values.data(), d, diagonal, rows.data(), kRows, out.data(), &out[d],
                         scratch.data());
         });
}

void time_mixing(const Table& table, Index components) {
  constexpr double kExp = 12;
  const auto values = noise<float>(components * kStride);
  const auto uniforms = noise<float>(kRows);
  Buffer<float> out(std::max(kRows, 32 * components));
  Buffer<dimmix::Label> labels(kRows);
  const Buffer<dimmix::Label> names(components);
  const dimmix::kernels::Scores scores{values.data(), kStride, components, kRows};
  const auto count = static_cast<double>(components);
  report(table, "label draw", 0, components, count * (kExp + 4), [&] {
    table.draw_labels(scores, uniforms.data(), names.data(), out.data(), labels.data());
  });
  if (components != 3) return;
  report(table, "density change", 0, components, count * (kExp + 2) + 12,
         [&] { table.density_change(scores, 1, uniforms.data(), out.data()); });
  report(table, "uniforms", 0, 1, 27, [&] { table.uniforms(1, 0, kRows, out.data()); });
}

using Floats4 [[gnu::vector_size(16)]] = float;
using Floats8 [[gnu::vector_size(32)]] = float;
using Floats16 [[gnu::vector_size(64)]] = float;

/// Independent multiply-adds on registers alone: the most arithmetic that one core can do.
template <class Vector>
[[gnu::always_inline]] inline float multiply_add(float factor) {
  Vector sums[kChains];
  for (Index chain = 0; chain < kChains; ++chain)
    sums[chain] = Vector{} + static_cast<float>(chain);
  for (Index row = 0; row < kRows; ++row) {
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  for (Index chain = 1; chain < kChains; ++chain) sums[0] += sums[chain];
  float total = 0;
  for (std::size_t lane = 0; lane < sizeof(Vector) / sizeof(float); ++lane) total += sums[0][lane];
  return total;
}

#if defined(__x86_64__)
[[gnu::target("avx512f")]] float multiply_add_16(float factor) {
  return multiply_add<Floats16>(factor);
}
[[gnu::target("avx2,fma")]] float multiply_add_8(float factor) {
  return multiply_add<Floats8>(factor);
}
#endif

void time_peak(const Table& table) {
  std::pair<Index, float (*)(float)> widest{
      4, [](float factor) { return multiply_add<Floats4>(factor); }};
#if defined(__x86_64__)
  if (table.name == std::string_view("avx512")) widest = {16, multiply_add_16};
  if (table.name == std::string_view("avx2")) widest = {8, multiply_add_8};
#endif
  volatile float factor = 0.5;
  report(table, "peak", 0, 1, static_cast<double>(kChains * widest.first),
         [&] { factor = widest.second(factor) > 0 ? 0.5F : 0.25F; });
}

}  // namespace

int main() {
  for (const Table* const* table = dimmix::kernels::available(); *table != nullptr; ++table) {
    for (const Index d : {1, 2, 10, 50}) time_gaussian(**table, d, d == 1, 8);
    for (const Index d : {10, 200, 1000}) time_gaussian(**table, d, true, 8);
    time_gaussian(**table, 10, false, 1);
    time_gaussian(**table, 10, false, 200);
    for (const Index d : {2, 10, 50}) time_moments(**table, d, false);
    time_moments(**table, 200, true);
    for (const Index components : {3, 8, 200}) time_mixing(**table, components);
    if (table[1] == nullptr) time_peak(**table);
  }
}
