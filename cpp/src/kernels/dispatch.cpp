#include <array>
#include <cstdlib>
#include <string>
#include <string_view>

#include "dimmix/core/error.hpp"
#include "dimmix/kernels/kernels.hpp"

namespace dimmix::kernels {

extern const Table portable;
#ifdef DIMMIX_X86_KERNELS
extern const Table avx2;
extern const Table avx512;
#endif

namespace {

std::array<const Table*, 4> detect() {
#ifdef DIMMIX_X86_KERNELS
  // These also check that the operating system saves the wide registers.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl")) {
      return {&portable, &avx2, &avx512};
    }
    return {&portable, &avx2};
  }
#endif
  return {&portable};
}

const Table* choose() {
  const char* setting = std::getenv("DIMMIX_KERNELS");  // NOLINT(concurrency-mt-unsafe)
  const std::string_view wanted = setting != nullptr ? setting : "";
  const Table* chosen = nullptr;
  std::string names;
  for (const Table* const* table = available(); *table != nullptr; ++table) {
    if (wanted.empty() || wanted == (*table)->name) chosen = *table;
    names += std::string(names.empty() ? "" : ", ") + (*table)->name;
  }
  require(chosen != nullptr, "DIMMIX_KERNELS is '", wanted, "', but this processor runs: ", names);
  return chosen;
}

}  // namespace

const Table* const* available() {
  static const auto tables = detect();
  return tables.data();
}

const Table& active() {
  static const Table* const table = choose();
  return *table;
}

}  // namespace dimmix::kernels
