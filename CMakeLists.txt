cmake_minimum_required(VERSION 3.20)
project(loadsmith VERSION 0.1.0 LANGUAGES C)

option(LOADSMITH_TESTS "Build the tests, which need Check" OFF)
option(LOADSMITH_WERROR "Treat warnings as errors" OFF)
set(LOADSMITH_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O3 -g")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -fsigned-char
                    -Wno-format-truncation $<$<C_COMPILER_ID:Clang>:-Wno-unknown-warning-option>)
add_compile_options(-ffp-contract=off) # so that a plan is the same on every processor
add_link_options(-Wl,--as-needed)
if(LOADSMITH_WERROR)
  add_compile_options(-Werror)
endif()
if(LOADSMITH_SANITIZE)
  add_compile_options(-fsanitize=${LOADSMITH_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1)
  add_link_options(-fsanitize=${LOADSMITH_SANITIZE})
endif()
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)

include(cmake/libraries.cmake)
include(cmake/generated.cmake)

# Each folder is one library, which may use only those that it lists. scripts/lint holds includes to the same floors.
function(add_floor name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_floor(base base PkgConfig::yaml PkgConfig::utf8proc OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})
add_floor(formats formats base builtin_layouts zstd_static csv_library PkgConfig::isal PkgConfig::odbc
          PkgConfig::jansson PkgConfig::xxhash PkgConfig::zlib)
target_include_directories(formats PUBLIC ${archive_INCLUDE_DIRS}) # libarchive is loaded when it is wanted
add_floor(keyconv keyconv base PkgConfig::xxhash)
add_floor(mapping mapping formats keyconv PkgConfig::pcre2 PkgConfig::xxhash)
add_floor(state gen/state mapping keyconv PkgConfig::sqlite PkgConfig::crypto)
add_floor(handoff gen/handoff state)
target_include_directories(handoff PUBLIC ${curl_INCLUDE_DIRS}) # only `send` loads libcurl, which is slow to start
add_floor(plan gen/plan state)
add_floor(run gen/run state)
add_floor(cli cli run plan handoff)

add_executable(loadsmith cli/main.c)
target_link_libraries(loadsmith PRIVATE cli)

include(cmake/install.cmake)
if(NOT CMAKE_CROSSCOMPILING) # it would get this machine's architecture and dependencies
  include(cmake/package.cmake)
endif()

if(LOADSMITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
