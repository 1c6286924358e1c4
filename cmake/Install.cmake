include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(SKBUILD)
  install(TARGETS rosenblatt_command RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
  set(component COMPONENT library EXCLUDE_FROM_ALL)  # excluded from wheels
else()
  install(TARGETS rosenblatt_command)
  set(component COMPONENT library)
endif()
if(SKBUILD AND NOT ROSENBLATT_TESTS)
  return()
endif()

# The installed library links its dependencies statically and hides their symbols. libstdc++ stays
# dynamic, because standard types and exceptions cross the API.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(rosenblatt_shared SHARED ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(rosenblatt_shared PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,rosenblatt>")
target_link_options(rosenblatt_shared PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_include_directories(rosenblatt_shared INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_features(rosenblatt_shared INTERFACE cxx_std_23)
set_target_properties(rosenblatt_shared PROPERTIES
  OUTPUT_NAME rosenblatt EXPORT_NAME rosenblatt SOVERSION ${PROJECT_VERSION})

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/rosenblatt)
write_basic_package_version_file(rosenblatt-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS rosenblatt_shared EXPORT rosenblatt LIBRARY ${component})
install(DIRECTORY include/ DESTINATION include ${component})
install(EXPORT rosenblatt NAMESPACE rosenblatt:: FILE rosenblatt-config.cmake
  DESTINATION ${package_directory} ${component})
install(FILES ${PROJECT_BINARY_DIR}/rosenblatt-config-version.cmake
  DESTINATION ${package_directory} ${component})
