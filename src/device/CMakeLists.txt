# The interface alone, for the plug-ins.
add_library(lapwing_backend INTERFACE)
target_include_directories(lapwing_backend INTERFACE .. ${PROJECT_SOURCE_DIR}/include)

add_library(lapwing_device STATIC context.cpp courier.cpp driver_use.cpp large_products.cpp pool.cpp svd/deflation.cpp)
target_link_libraries(lapwing_device PUBLIC lapwing_backend lapwing_platform Threads::Threads)

set(kernel_files constants common waiting elementwise survey norm gemm tiles patch_gemm tensor_gemm trsm trsv laswp
                 lu_leaf lu_grid_leaf householder qr_grid_leaf cholesky_qr chase bisection secular batch batch_lu
                 batch_qr batch_svd shifts deferred)
list(TRANSFORM kernel_files REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/kernels/\\0.h")
set(lapwing_kernel_files ${kernel_files} PARENT_SCOPE)
