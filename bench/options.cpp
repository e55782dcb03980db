#include "options.hpp"

#include <CLI/CLI.hpp>
#include <charconv>

#include "device/error.hpp"

namespace lapwing::bench {
namespace {

/// "4096" or "8192x64".
std::pair<Index, Index> parse_shape(const std::string& typed) {
  const auto number = [&](const std::string& part) {
    const std::string digits = CLI::detail::trim_copy(part);
    int value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc{} || *end != '\0' || value < 1) {
      throw CLI::ValidationError("--shapes", "\"" + typed + "\" is no shape. Write it as in 4096 or 8192x64");
    }
    return value;
  };
  const std::size_t cross = typed.find_first_of("xX");
  const Index rows = number(typed.substr(0, cross));
  return {rows, cross == std::string::npos ? rows : number(typed.substr(cross + 1))};
}

/// An option that takes words from a list, apart or with commas, in any case.
CLI::Option* add_choice(CLI::App& app, const char* names, std::vector<std::string>& chosen,
                        const std::vector<std::string>& words, const char* help) {
  return app.add_option(names, chosen, help)
      ->delimiter(',')
      ->transform(CLI::IsMember(words, CLI::ignore_case))
      ->capture_default_str();
}

std::ptrdiff_t position(const std::vector<std::string>& words, const std::string& word) {
  return std::ranges::find(words, word) - words.begin();
}

}  // namespace

Options parse_options(int argc, char** argv) {
  const std::vector<std::string> all_routines{"getrf", "getrs", "gesv"};
  const std::vector<std::string> all_precisions{"s", "d", "c", "z"};
  std::vector<std::string> routines{"getrf", "gesv"};
  std::vector<std::string> precisions{"s", "d"};
  std::vector<std::string> shapes{"512", "1024", "2048", "4096", "8192"};
  std::vector<std::string> peers{"cpu", "cusolver"};
  std::string pointers = "device";
  std::string device;
  int nrhs = 1;
  Options options;

  CLI::App app("Times Lapwing beside the system's LAPACK and cuSOLVER, and checks every answer.",
               "lapwing-bench");
  add_choice(app, "-r,--routine", routines, all_routines, "Routines");
  add_choice(app, "-p,--precision", precisions, all_precisions, "Precisions");
  app.add_option("-s,--shapes", shapes,
                 "Such as 4096,8192x64. Without this, as many of the defaults as fit a minute")
      ->delimiter(',')
      ->capture_default_str();
  app.add_option("--nrhs", nrhs, "Right-hand sides of getrs and gesv")
      ->check(CLI::Range(1, INT32_MAX))
      ->capture_default_str();
  app.add_option("-d,--device", device,
                 "auto, cpu, cuda[:N] or opencl[:N]. Default: LAPWING_DEVICE, else auto");
  app.add_option("--pointers", pointers, "Where the arrays are")
      ->transform(CLI::IsMember({"device", "host"}, CLI::ignore_case))
      ->capture_default_str();
  add_choice(app, "--peers", peers, {"cpu", "cusolver", "none"}, "Whom to race");
  app.add_option("--rounds", options.rounds, "Timed runs of each, after one to warm up")
      ->check(CLI::Range(1, 100000))
      ->capture_default_str();
  app.footer("Google Benchmark's own options work too, such as --benchmark_out=results.json.");
  app.allow_extras();

  try {
    app.parse(argc, argv);
    for (const std::string& routine : routines) {
      for (const std::string& precision : precisions) {
        std::vector<Case>& series = options.series.emplace_back();
        for (const std::string& shape : shapes) {
          const auto [m, n] = parse_shape(shape);
          Case problem{static_cast<Routine>(position(all_routines, routine)),
                       static_cast<Precision>(position(all_precisions, precision)),
                       m,
                       n,
                       0,
                       pointers == "host"};
          if (problem.solves()) problem.nrhs = nrhs;
          if (m == n || !problem.solves()) {
            series.push_back(problem);
          } else if (app.count("--routine") > 0) {
            throw CLI::ValidationError("--shapes",
                                       text(routine, " takes square matrices alone, and not ", shape));
          }
        }
      }
    }
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? 0 : 2);
  }
  if (app.count("--device") > 0) options.device = device;
  if (app.count("--shapes") == 0) options.budget_seconds = 50;
  options.host_pointers = pointers == "host";
  options.cpu_peer = std::ranges::count(peers, "cpu") > 0;
  options.cusolver_peer = std::ranges::count(peers, "cusolver") > 0;
  options.for_google_benchmark = app.remaining();
  return options;
}

}  // namespace lapwing::bench
