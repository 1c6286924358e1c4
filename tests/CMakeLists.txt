rosenblatt_require(gtest DEBIAN "libgtest-dev libgmock-dev" HEADER gmock/gmock.h
  LIBRARIES gmock_main gmock gtest TARGET gmock_main
  URL https://github.com/google/googletest/archive/refs/tags/v1.18.0.tar.gz
  SHA256 6e3191c1455468b3fc35a417fb565c1c5071aee1b7e7f85e30cf48a98d37d8b5)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(rosenblatt_tests ${test_sources})
target_include_directories(rosenblatt_tests PRIVATE .)
target_compile_options(rosenblatt_tests PRIVATE -O1)  # halves their build time
target_link_libraries(rosenblatt_tests PRIVATE rosenblatt rosenblatt_internals third_party::gtest)
add_test(NAME rosenblatt_tests COMMAND rosenblatt_tests)
