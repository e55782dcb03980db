add_executable(lapwing-bench cpu_peer.cpp lapwing_contender.cpp main.cpp options.cpp problem.cpp race.cpp table.cpp)
target_compile_definitions(lapwing-bench PRIVATE LAPWING_CUSOLVER_PEER="liblapwing_cusolver_peer-${PROJECT_VERSION}.so")
target_include_directories(lapwing-bench SYSTEM PRIVATE ${LAPWING_LAPACKE_INCLUDE_DIR} ${LAPWING_CBLAS_INCLUDE_DIR})
# lapwing_backend lends its scalar types and handles. The library itself is reached through the C API alone.
target_link_libraries(lapwing-bench PRIVATE lapwing::lapwing lapwing_backend benchmark::benchmark CLI11::CLI11
                      LAPACK::LAPACK ${LAPWING_SYSTEM_LAPACKE} ${CMAKE_DL_LIBS})
lapwing_install_program(lapwing-bench)

if(lapwing_has_cuda)
  lapwing_add_plugin(lapwing_cusolver_peer cusolver_peer.cpp)
  target_link_libraries(lapwing_cusolver_peer PRIVATE lapwing_backend CUDA::cudart_static CUDA::cusolver)
endif()
