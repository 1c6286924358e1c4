include(FetchContent)

# Defines third_party::NAME from the system package, or else from a pinned release, and appends it
# to `rosenblatt_dependencies`. Static libraries are preferred, to avoid run-time dependencies.
#   HEADER, LIBRARIES      files to find on the system
#   URL, SHA256            the release archive
#   INCLUDE_DIR            its include directory
#   TARGET, SOURCE_SUBDIR  its library target and CMake directory; header-only without TARGET
function(rosenblatt_require name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG ""
    "DEBIAN;HEADER;URL;SHA256;INCLUDE_DIR;TARGET;SOURCE_SUBDIR" "LIBRARIES")
  set(target third_party::${name})
  add_library(${target} INTERFACE IMPORTED)
  set(rosenblatt_dependencies ${rosenblatt_dependencies} ${target} PARENT_SCOPE)

  find_path(${name}_HEADERS ${ARG_HEADER} PATH_SUFFIXES eigen3)
  set(libraries)
  foreach(library ${ARG_LIBRARIES})
    if(ROSENBLATT_STATIC_DEPENDENCIES)
      find_library(${library}_FILE NAMES lib${library}.a)
    else()
      find_library(${library}_FILE NAMES lib${library}.a ${library})
    endif()
    list(APPEND libraries ${${library}_FILE})
  endforeach()
  if(${name}_HEADERS AND NOT libraries MATCHES NOTFOUND)
    target_include_directories(${target} INTERFACE ${${name}_HEADERS})
    target_link_libraries(${target} INTERFACE ${libraries})
    return()
  endif()

  # Downloaded here, not by FetchContent, so that a failure can name the Debian package.
  set(archive ${CMAKE_BINARY_DIR}/downloads/${name}-${ARG_SHA256}.tar.gz)
  if(NOT EXISTS ${archive})
    message(STATUS "${name} is not installed; fetching ${ARG_URL}")
    file(DOWNLOAD ${ARG_URL} ${archive}.part STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 20)
    list(GET status 0 code)
    if(NOT code EQUAL 0 AND ROSENBLATT_STATIC_DEPENDENCIES)
      message(FATAL_ERROR "${name} has no static library here and could not be downloaded. "
                          "Add the prefix of one to CMAKE_PREFIX_PATH.")
    elseif(NOT code EQUAL 0)
      message(FATAL_ERROR "${name} is not installed and could not be downloaded. On Debian:\n"
                          "  sudo apt-get install ${ARG_DEBIAN}")
    endif()
    file(RENAME ${archive}.part ${archive})
  endif()
  if(NOT ARG_TARGET)
    set(ARG_SOURCE_SUBDIR header-only)
  endif()
  FetchContent_Declare(${name} URL ${archive} URL_HASH SHA256=${ARG_SHA256}
    SOURCE_SUBDIR "${ARG_SOURCE_SUBDIR}" EXCLUDE_FROM_ALL SYSTEM)
  FetchContent_MakeAvailable(${name})
  target_include_directories(${target} INTERFACE ${${name}_SOURCE_DIR}/${ARG_INCLUDE_DIR})
  target_link_libraries(${target} INTERFACE ${ARG_TARGET})
endfunction()

# These apply only to fetched copies.
set(INSTALL_GTEST OFF CACHE BOOL "")
set(SIMDJSON_INSTALL OFF CACHE BOOL "")
set(UTF8PROC_INSTALL OFF CACHE BOOL "")
set(ZLIB_BUILD_SHARED OFF CACHE BOOL "")
set(ZLIB_BUILD_TESTING OFF CACHE BOOL "")
set(ZLIB_INSTALL OFF CACHE BOOL "")
set(ZSTD_BUILD_PROGRAMS OFF CACHE BOOL "")
set(ZSTD_BUILD_SHARED OFF CACHE BOOL "")

find_package(Iconv REQUIRED)
find_package(Threads REQUIRED)
set(rosenblatt_dependencies Iconv::Iconv Threads::Threads)

rosenblatt_require(hwy DEBIAN libhwy-dev HEADER hwy/highway.h
  URL https://github.com/google/highway/archive/refs/tags/1.4.0.tar.gz
  SHA256 e72241ac9524bb653ae52ced768b508045d4438726a303f10181a38f764a453c)
rosenblatt_require(json DEBIAN nlohmann-json3-dev HEADER nlohmann/json.hpp INCLUDE_DIR single_include
  URL https://github.com/nlohmann/json/archive/v3.12.0.tar.gz
  SHA256 4b92eb0c06d10683f7447ce9406cb97cd4b453be18d7279320f7b2f025c10187)
rosenblatt_require(fast_float DEBIAN libfast-float-dev HEADER fast_float/fast_float.h
  INCLUDE_DIR include
  URL https://github.com/fastfloat/fast_float/archive/refs/tags/v8.4.0.tar.gz
  SHA256 0bf4277827259720028bbef6c11d400f07482608bea5952b289baaef6af141a4)
rosenblatt_require(xxhash DEBIAN libxxhash-dev HEADER xxhash.h
  URL https://github.com/Cyan4973/xxHash/archive/refs/tags/v0.8.4.tar.gz
  SHA256 5738270935e7c3d38a79b3adf7c9692566ce7895a25f67de43ad52ab504acd32)
rosenblatt_require(robin_map DEBIAN robin-map-dev HEADER tsl/robin_map.h INCLUDE_DIR include
  URL https://github.com/Tessil/robin-map/archive/refs/tags/v1.4.1.tar.gz
  SHA256 0e3f53a377fdcdc5f9fed7a4c0d4f99e82bbb64175233bd13427fef9a771f4a1)
rosenblatt_require(eigen DEBIAN libeigen3-dev HEADER Eigen/Core
  URL https://gitlab.com/libeigen/eigen/-/archive/5.0.1/eigen-5.0.1.tar.gz
  SHA256 e9c326dc8c05cd1e044c71f30f1b2e34a6161a3b6ecf445d56b53ff1669e3dec)
rosenblatt_require(lbfgspp DEBIAN liblbfgspp-dev HEADER LBFGS.h INCLUDE_DIR include
  URL https://github.com/yixuan/LBFGSpp/archive/refs/tags/v0.4.0.tar.gz
  SHA256 39c4aaebd8b94ccdc98191d51913a31cddd618cc0869d99f07a4b6da83ca6254)
rosenblatt_require(cli11 DEBIAN libcli11-dev HEADER CLI/CLI.hpp INCLUDE_DIR include
  URL https://github.com/CLIUtils/CLI11/archive/v2.7.2.tar.gz
  SHA256 46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da)
rosenblatt_require(utf8proc DEBIAN libutf8proc-dev HEADER utf8proc.h LIBRARIES utf8proc
  TARGET utf8proc
  URL https://github.com/JuliaStrings/utf8proc/archive/refs/tags/v2.12.0.tar.gz
  SHA256 f564011d38b2888d583d510b08e69ffa15aa117155db1b9b49ef1dfe1fa25111)
rosenblatt_require(simdjson DEBIAN libsimdjson-dev HEADER simdjson.h LIBRARIES simdjson
  TARGET simdjson INCLUDE_DIR include
  URL https://github.com/simdjson/simdjson/archive/v4.6.11.tar.gz
  SHA256 61d948fc24f0d793829ad658058e7597d064988a89b4607ea02e401a82df98ff)
rosenblatt_require(zstd DEBIAN libzstd-dev HEADER zstd.h LIBRARIES zstd
  TARGET libzstd_static SOURCE_SUBDIR build/cmake INCLUDE_DIR lib
  URL https://github.com/facebook/zstd/releases/download/v1.6.0/zstd-1.6.0.tar.gz
  SHA256 2ba599ae2a257976278e7e71e998433a387bfd18aa7b78678229fd5d84f5e9b8)
rosenblatt_require(zlib DEBIAN zlib1g-dev HEADER zlib.h LIBRARIES z TARGET zlibstatic
  URL https://github.com/madler/zlib/releases/download/v1.3.2/zlib-1.3.2.tar.gz
  SHA256 bb329a0a2cd0274d05519d61c667c062e06990d72e125ee2dfa8de64f0119d16)
