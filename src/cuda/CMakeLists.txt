lapwing_add_plugin(lapwing_cuda backend.cpp bf16_launcher.cpp device.cpp leaf_launcher.cpp math_overrides.cpp
                   staging_buffer.cpp runtime.cpp stream.cpp vendor.cpp)

list(TRANSFORM lapwing_kernel_files REPLACE ".*/(device/[^/]+/kernels/.+)" "#include \"\\1\"" OUTPUT_VARIABLE includes)
list(JOIN includes "\n" KERNEL_INCLUDES)
set(letters s d c z)
set(doubles 0 1 0 1)
set(complexes 0 0 1 1)
foreach(LETTER IS_DOUBLE IS_COMPLEX IN ZIP_LISTS letters doubles complexes)
  configure_file(kernels.cu.in ${LETTER}_kernels.cu @ONLY)
  target_sources(lapwing_cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${LETTER}_kernels.cu)
endforeach()

# This kernel has instructions that only Hopper knows, so it is built for that architecture alone.
add_library(lapwing_cuda_hopper OBJECT bf16_gemm.cu)
set_target_properties(lapwing_cuda_hopper PROPERTIES CUDA_ARCHITECTURES OFF POSITION_INDEPENDENT_CODE ON)
target_compile_options(lapwing_cuda_hopper PRIVATE "--generate-code=arch=compute_90a,code=[sm_90a,compute_90a]")
target_link_libraries(lapwing_cuda_hopper PRIVATE lapwing_backend)
target_link_libraries(lapwing_cuda PRIVATE lapwing_cuda_hopper)

# A runtime of its own keeps our errors and settings apart from the caller's.
target_link_libraries(lapwing_cuda PRIVATE lapwing_backend lapwing_platform CUDA::cudart_static CUDA::cublas
                      ${CMAKE_DL_LIBS})
