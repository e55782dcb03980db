#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "support/fixture.hpp"

namespace lapwing::test {
namespace {

LAPWING_SUITE(Threads, every_device());

TEST_P(Threads, GetTheBitsThatOneThreadGets) {
  const Dense A = draw.gaussian(200, 200);
  const Dense B = draw.gaussian(200, 4);
  const Solved alone = rig.gesv(A, B);
  ASSERT_EQ(alone.result, success);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&, shares = i % 2 == 0] {
      const ContextHandle own = open_route(GetParam().route);
      const Rig mine{shares ? rig.ctx : own.get(), precision, true};
      for (int round = 0; round < 3; ++round) EXPECT_TRUE(mine.gesv(A, B) == alone);
    });
  }
}

LAPWING_SUITE(CpuGate, std::vector<Site>{{"cpu"}});

TEST_P(CpuGate, LendsAStackToAThreadWithLittle) {
  const Dense A = draw.gaussian(700, 700);
  Solved solved;
  std::function<void()> work = [&] {
    solved = rig.getrf(A);
    EXPECT_STREQ(lapwing_last_route(), "cpu");
  };
  const auto start = [](void* job) -> void* {
    (*static_cast<std::function<void()>*>(job))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  expect_factors(A, solved);
}

TEST_P(CpuGate, LetsAProcessForkDuringAnotherThreadsCall) {
  rig.on_device = false;
  const Dense A = draw.gaussian(300, 300);
  const Solved expected = rig.getrf(A);
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) EXPECT_TRUE(rig.getrf(A) == expected);
  });
  for (int round = 0; round < 10; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);  // a hang ends as a failure
      _exit(rig.getrf(A) == expected ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0);
  }
}

}  // namespace
}  // namespace lapwing::test
