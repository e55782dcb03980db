#include <gtest/gtest.h>

/// Exits with 77, which CTest reports as skipped, if no test found its device; a filter that matches nothing
/// fails.
int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  if (RUN_ALL_TESTS() != 0) return 1;
  if (GTEST_FLAG_GET(list_tests)) return 0;
  const ::testing::UnitTest& run = *::testing::UnitTest::GetInstance();
  if (run.test_to_run_count() == 0) return 1;
  return run.successful_test_count() == 0 ? 77 : 0;
}
