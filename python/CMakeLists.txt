find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${binding_sources})
target_link_libraries(_core PRIVATE rosenblatt rosenblatt_internals)
# Exporting only the entry point keeps a static libstdc++ apart from any other in the process.
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: PyInit__core; local: *; };\n")
target_link_options(_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
# For wheels, all of the runtime is static but the unwinder: with a second copy of that, the process
# aborts when Python ends a daemon thread.
if(SKBUILD)
  target_link_options(_core PRIVATE -static-libstdc++)
  target_link_libraries(_core PRIVATE -l:libstdc++.a -l:libgcc.a)
endif()
install(TARGETS _core LIBRARY DESTINATION rosenblatt)
