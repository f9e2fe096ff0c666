pkg_check_modules(check REQUIRED IMPORTED_TARGET check)

# The tests start commands from a shell, with the program's folder first on the path. In a cross build that folder has
# scripts which stand for the program and the C compiler.
function(add_stand_in name)
  list(JOIN ARGN "' '" words)
  file(GENERATE OUTPUT cross/${name} CONTENT "#!/bin/sh\nexec '${words}' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()
set(program $<TARGET_FILE:loadsmith>)
if(CMAKE_CROSSCOMPILING)
  add_stand_in(loadsmith ${CMAKE_CROSSCOMPILING_EMULATOR} ${program})
  add_stand_in(cc ${CMAKE_C_COMPILER} --sysroot=${CMAKE_SYSROOT})
  set(program ${CMAKE_CURRENT_BINARY_DIR}/cross/loadsmith)
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC cli PkgConfig::check)
target_compile_definitions(test_support PUBLIC PROGRAM_PATH="${program}" SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
                                               BUILD_ROOT="${PROJECT_BINARY_DIR}")

# Each test_*.c is one suite and one program. Those under servers/ carry that label, and run only on request.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(path IN LISTS suites)
  string(REGEX REPLACE "test_(.*)\\.c$" "\\1" name ${path})
  string(REPLACE "/" "." name ${name})
  add_executable(${name} ${path})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  if(path MATCHES "^servers/")
    set_tests_properties(${name} PROPERTIES LABELS servers)
  endif()
endforeach()

target_link_libraries(formats.source.input PRIVATE PkgConfig::archive) # it makes archives itself

# That suite listens to what the parsers ask of each node.
foreach(function node_check_keys node_choice node_flag node_number node_unsigned names_require)
  target_link_options(schemas.parser PRIVATE -Wl,--wrap=${function})
endforeach()

add_library(fault_shim MODULE fault_shim/fault_shim.c)
target_compile_options(fault_shim PRIVATE -fno-sanitize=all)
target_link_options(fault_shim PRIVATE -fno-sanitize=all)
target_link_libraries(fault_shim PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(end_to_end.faults PRIVATE FAULT_SHIM="$<TARGET_FILE:fault_shim>")
if(LOADSMITH_SANITIZE)
  target_compile_definitions(end_to_end.faults PRIVATE SANITIZED)
endif()
add_dependencies(end_to_end.faults fault_shim)

add_subdirectory(fuzz)
