#include "tune.hpp"

#include <cstdio>
#include <map>
#include <set>

#include "clock.hpp"
#include "race.hpp"
#include "report/table.hpp"
#include "watch.hpp"

namespace lapwing::bench {
namespace {

constexpr Index smallest = 8;
constexpr Index first = 128;
constexpr Index largest = 8192;

/// Doubles n until the GPU has won twice in a row, then narrows the gap below the first of those wins.
class Search {
 public:
  Search(const Field& field, int rounds, const Case& problem, double seconds)
      : field_(field), rounds_(rounds), problem_(problem), seconds_left_(seconds) {
    race_at(first);
    while (top() < largest && (crossover() == 0 || crossover() == top()) && has_time_for(2 * top(), top()))
      race_at(2 * top());
    while (crossover() == bottom() && bottom() > smallest && has_time_for(bottom() / 2, bottom()))
      race_at(bottom() / 2);
    for (int step = 0; step < 2 && crossover() > bottom(); ++step) {
      const Index lost = std::prev(rows_.find(crossover()))->first;
      const Index middle = std::llround(std::sqrt(lost * crossover()));
      if (has_time_for(middle, crossover())) race_at(middle);
    }
  }

  /// The least n from which the GPU won every race, or 0.
  Index crossover() const {
    Index n = 0;
    for (auto row = rows_.rbegin(); row != rows_.rend() && gpu_wins(row->second); ++row) n = row->first;
    return n;
  }

  Index top() const { return rows_.rbegin()->first; }
  /// At the crossover, or else as far as the search came.
  const Row& decisive() const { return rows_.at(crossover() > 0 ? crossover() : top()); }
  const std::string& failure() const { return failure_; }
  double seconds_left() const { return seconds_left_; }

 private:
  static bool gpu_wins(const Row& row) {
    const Score& gpu = row[Role::lapwing];
    const Score& cpu = row[Role::cpu_route];
    return gpu.counts() && cpu.counts() && gpu.quantile(0) < cpu.quantile(0);
  }

  Index bottom() const { return rows_.begin()->first; }

  bool has_time_for(Index n, Index known) const {
    const Row& row = rows_.at(known);
    // Between the entries and the arithmetic.
    const double growth = std::pow(static_cast<double>(n) / static_cast<double>(known), 2.5);
    return failure_.empty() && !interrupted() &&
           row.wall_seconds + row.work_seconds * (growth - 1) < seconds_left_;
  }

  void race_at(Index n) {
    problem_.m = problem_.n = n;
    const Method method{.routes = true, .host_pointers = true, .rounds = rounds_, .time_limit = 1};
    const Row& row = rows_[n] = race(field_, method, problem_, {}, [](double) {});
    seconds_left_ -= row.wall_seconds;
    for (const Score& score : row.scores) {
      if (!score.failure.empty()) failure_ = "at n = " + std::to_string(n) + ", " + score.failure;
    }
  }

  const Field& field_;
  int rounds_;
  Case problem_;
  double seconds_left_;
  std::map<Index, Row> rows_;
  std::string failure_;
};

/// False if the search failed.
bool conclude(const Field& field, const std::string& routine, const Search& search) {
  if (!search.failure().empty()) {
    std::printf("%-7s FAILED: %s\n", routine.c_str(), search.failure().c_str());
    return false;
  }
  const Index n = search.crossover();
  const Row& row = search.decisive();
  std::printf("%-7s %10s %11.3f %11.3f %12d\n", routine.c_str(), n > 0 ? std::to_string(n).c_str() : "never",
              1e3 * row[Role::lapwing].quantile(0), 1e3 * row[Role::cpu_route].quantile(0),
              as_int(search.top()));
  std::fflush(stdout);
  if (lapwing_save_crossover(field.ctx(), routine.c_str(), n) != LAPWING_SUCCESS)
    throw std::runtime_error(lapwing_last_error());
  return true;
}

/// These come first, since the crossovers depend on them.
void tune_products(const Field& field, const Options& options) {
  std::printf("\nThe fastest kernel for large matrix products, which later processes use.\n\n");
  std::set<char> done;
  for (const auto& series : options.series) {
    const char precision = name_of(series.front()).front();
    if (!field.suits_device(series.front()) || !done.insert(precision).second) continue;
    const char* fastest = nullptr;
    if (lapwing_tune_products(field.ctx(), precision, &fastest) != LAPWING_SUCCESS)
      throw std::runtime_error(lapwing_last_error());
    std::printf("%cgemm   %s\n", precision, fastest);
  }
}

}  // namespace

bool tune(const Options& options) {
  const Field field(options);
  if (field.machine().device.id == "cpu") {
    throw std::runtime_error(
        "there is no GPU to tune for. Name one with --device; lapwing-info lists them, or tells why there is "
        "none");
  }
  print_machine({.date = {}, .machine = field.machine(), .method = options.method, .peers = {}});
  tune_products(field, options);
  std::printf(
      "\nThe order of a square problem from which the GPU route beats the CPU route, and their times\n"
      "there. \"auto\" follows each row in later processes.\n\n");
  std::printf("%-7s %10s %11s %11s %12s\n", "routine", "GPU from", "GPU ms", "CPU ms", "searched to");
  std::fflush(stdout);

  Watch watch([] {});
  const std::size_t count = options.series.size();
  const double each = options.method.time_limit > 0 ? options.method.time_limit : HUGE_VAL;
  // A search passes on the time that it did not need.
  double spare = 0;
  double used = 0;
  bool passed = true;
  for (std::size_t i = 0; i < count && !interrupted(); ++i) {
    const Case& problem = options.series[i].front();
    if (!field.suits_device(problem)) {
      watch.undisturbed(
          [&] { std::printf("%-7s the GPU has no double precision\n", name_of(problem).c_str()); });
      continue;
    }
    const auto usual = i > 0 ? std::optional(used / static_cast<double>(i)) : std::nullopt;
    watch.begin(name_of(problem), i, count, usual, std::nullopt);
    const double start = now();
    const Search search(field, options.method.rounds, problem, each + spare);
    used += now() - start;
    spare = std::max(search.seconds_left(), 0.0);
    if (interrupted()) break;
    watch.undisturbed([&] { passed = conclude(field, name_of(problem), search) && passed; });
  }
  return passed;
}

}  // namespace lapwing::bench
