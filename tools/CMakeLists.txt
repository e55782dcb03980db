add_executable(lapwing-info info.cpp)
target_compile_definitions(lapwing-info PRIVATE
  LAPWING_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_libraries(lapwing-info PRIVATE lapwing::lapwing)
lapwing_install_program(lapwing-info)
