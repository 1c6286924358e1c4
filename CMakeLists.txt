cmake_minimum_required(VERSION 4.4)
project(rosenblatt VERSION 0.3.0 LANGUAGES C CXX)

option(ROSENBLATT_PYTHON "Build the Python extension" OFF)
option(ROSENBLATT_TESTS "Build the C++ tests, examples and benchmark" OFF)
option(ROSENBLATT_FUZZ "Build the fuzzers, which need Clang" OFF)
option(ROSENBLATT_STATIC_DEPENDENCIES "Download a library that the system has only as a shared one" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "GCC 16 or later is required, not ${CMAKE_CXX_COMPILER_VERSION}")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # clang-tidy cannot parse the flags that scanning adds
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Dependencies.cmake)

# A fused multiply-add would change the weights. The next two flags change no value: they let loops
# with a comparison or a square root be vectorised.
add_compile_options(-ffp-contract=off -fno-trapping-math -fno-math-errno -fno-semantic-interposition
  -Wall -Wextra $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)

# Private include paths, dependencies and definitions. Only include/ is public.
add_library(rosenblatt_internals INTERFACE)
target_include_directories(rosenblatt_internals INTERFACE src)
target_link_libraries(rosenblatt_internals INTERFACE ${rosenblatt_dependencies})
target_compile_definitions(rosenblatt_internals INTERFACE ROSENBLATT_VERSION="${PROJECT_VERSION}"
  EIGEN_MPL2_ONLY EIGEN_DONT_PARALLELIZE)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX /src/cli/)
add_library(rosenblatt STATIC ${library_sources})
add_library(rosenblatt::rosenblatt ALIAS rosenblatt)
target_include_directories(rosenblatt PUBLIC include)
target_compile_features(rosenblatt PUBLIC cxx_std_23)
target_link_libraries(rosenblatt PRIVATE rosenblatt_internals)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Temporary expression replacement defers a row's sums and spills their terms.
  set_property(SOURCE src/algorithms/sgd/dense_trainers.cpp src/algorithms/sgd/sparse_trainers.cpp
    PROPERTY COMPILE_OPTIONS -fno-tree-ter)
  # SLP vectorisation packs a sparse row's two pointers into one vector, adding latency per row.
  set_property(SOURCE src/algorithms/sgd/sparse_trainers.cpp
    APPEND PROPERTY COMPILE_OPTIONS -fno-tree-slp-vectorize)
  # Jump threading turns conditional expressions into branches that the vectoriser cannot convert.
  set_property(SOURCE src/features/scaler.cpp PROPERTY COMPILE_OPTIONS -fno-thread-jumps)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2_flags -mavx2 -mfma)
  set(avx512_flags -mavx512f -mavx512dq -mfma)
  foreach(isa avx2 avx512)
    add_library(rosenblatt_${isa} OBJECT src/simd/matrix_product.cpp)
    target_compile_definitions(rosenblatt_${isa} PRIVATE ROSENBLATT_PRODUCT_${isa})
    target_compile_options(rosenblatt_${isa} PRIVATE ${${isa}_flags} -w)
    target_link_libraries(rosenblatt_${isa} PRIVATE rosenblatt_internals)
    target_sources(rosenblatt PRIVATE $<TARGET_OBJECTS:rosenblatt_${isa}>)
  endforeach()
endif()

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(rosenblatt_command ${command_sources})
set_target_properties(rosenblatt_command PROPERTIES OUTPUT_NAME rosenblatt)
target_link_libraries(rosenblatt_command PRIVATE rosenblatt rosenblatt_internals)

# A wheel must run on systems whose libstdc++ and libgcc are older than GCC 16's.
if(SKBUILD)
  target_link_options(rosenblatt_command PRIVATE -static-libstdc++ -static-libgcc)
endif()

include(cmake/Install.cmake)

if(ROSENBLATT_PYTHON)
  add_subdirectory(python)
endif()
if(ROSENBLATT_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
if(ROSENBLATT_TESTS OR ROSENBLATT_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
