find_package(GTest REQUIRED)
find_package(LAPACK REQUIRED)
find_library(LAPWING_SYSTEM_LAPACKE lapacke REQUIRED)
find_library(LAPWING_TMGLIB tmglib REQUIRED)

add_executable(lapwing-tests
  support/dense.cpp support/fixture.cpp support/main.cpp support/qr_reference.cpp support/rig.cpp
  support/rig_qr.cpp support/rig_svd.cpp support/routes.cpp support/shuffled_device.cpp support/svd_reference.cpp
  gecon_test.cpp gelsd_test.cpp svd_spectra_test.cpp svd_steps_test.cpp svd_test.cpp
  products_test.cpp small_devices_test.cpp waiting_test.cpp routing_test.cpp transfers_test.cpp ../src/host/cost.cpp ../src/host/work.cpp
  gels_test.cpp gglse_test.cpp qr_paths_test.cpp qr_test.cpp reflectors_test.cpp
  arguments_test.cpp context_test.cpp gemm_test.cpp hard_cases_test.cpp kernels_test.cpp lange_test.cpp
  large_test.cpp lu_test.cpp memory_test.cpp ordering_test.cpp property_test.cpp solves_test.cpp threads_test.cpp)
target_include_directories(lapwing-tests PRIVATE .)
target_link_libraries(lapwing-tests PRIVATE lapwing::lapwing lapwing_device GTest::gtest LAPACK::LAPACK
                      ${LAPWING_SYSTEM_LAPACKE} ${LAPWING_TMGLIB})
# Optimizing the test bodies would double the build and save nothing.
get_target_property(sources lapwing-tests SOURCES)
list(FILTER sources INCLUDE REGEX _test)
set_source_files_properties(${sources} clblast_test.cpp cuda_interop_test.cpp opencl_interop_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
if(lapwing_has_cuda)
  target_sources(lapwing-tests PRIVATE cuda_interop_test.cpp)
  target_link_libraries(lapwing-tests PRIVATE CUDA::cudart_static)
endif()
if(lapwing_has_opencl)
  target_sources(lapwing-tests PRIVATE clblast_test.cpp opencl_interop_test.cpp)
  target_compile_definitions(lapwing-tests PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(lapwing-tests PRIVATE OpenCL::OpenCL clblast)
endif()

function(add_lapwing_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1500
                       ENVIRONMENT "LAPWING_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
endfunction()

# A process for each back end and precision: starting one costs more than most tests do.
add_lapwing_test(general lapwing-tests --gtest_filter=-*/*)
add_lapwing_test(cpu lapwing-tests --gtest_filter=*/cpu_*)
foreach(p s d c z)
  add_lapwing_test(opencl.${p} lapwing-tests --gtest_filter=*/opencl*_${p}_*:*/shuffled_${p}_*-Waiting.*)
  add_lapwing_test(cuda.${p} lapwing-tests --gtest_filter=*/cuda*_${p}_*)
  # The references' idle threads would spin on the cores that PoCL needs.
  set_property(TEST opencl.${p} APPEND PROPERTY ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endforeach()

add_lapwing_test(opencl.waiting lapwing-tests --gtest_filter=Waiting.*/opencl_*)
set_property(TEST opencl.waiting APPEND PROPERTY ENVIRONMENT POCL_MAX_PTHREAD_COUNT=3 OPENBLAS_NUM_THREADS=1)

set(scripts ${CMAKE_CURRENT_SOURCE_DIR}/scripts)
foreach(tool oclgrind memcheck racecheck initcheck synccheck)
  add_lapwing_test(sanitize.${tool} ${scripts}/sanitize.sh $<TARGET_FILE:lapwing-tests> ${tool})
endforeach()
if(lapwing_has_bench)
  add_lapwing_test(bench ${scripts}/bench.sh $<TARGET_FILE:lapwing-bench>)
endif()

add_subdirectory(lapack)
add_subdirectory(matlab)
add_subdirectory(package)
