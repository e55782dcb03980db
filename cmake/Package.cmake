# The installed headers, CMake package and pkg-config file. All paths in them are relative, so the tree can move.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lapwing)

install(DIRECTORY include/lapwing TYPE INCLUDE)
install(EXPORT lapwing NAMESPACE lapwing:: FILE lapwing-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(lapwing-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lapwing-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/lapwing.pc.in lapwing.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lapwing.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
