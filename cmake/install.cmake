include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/vicinity")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/vicinity-config-version.cmake"
    COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(TARGETS vicinity EXPORT vicinity FILE_SET HEADERS INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT vicinity NAMESPACE vicinity:: FILE vicinity-targets.cmake DESTINATION "${package_dir}")
install(DIRECTORY src DESTINATION "${package_dir}")
install(FILES cmake/vicinity-config.cmake "${PROJECT_BINARY_DIR}/vicinity-config-version.cmake" DESTINATION "${package_dir}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")

file(RELATIVE_PATH include_from_pkgconfig "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/vicinity.pc.in vicinity.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/vicinity.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")
