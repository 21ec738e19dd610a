# add_subdirectory(CHECKOUT/core/c feedline) gives the static library `feedline`, with its header.
#
# The Rust target is found from what the C compiler makes of the flags of the targets that link it.
# To name it yourself, set FEEDLINE_RUST_TARGET.

cmake_minimum_required(VERSION 3.19)
project(feedline LANGUAGES C)

set(FEEDLINE_RUST_TARGET "" CACHE STRING "The Rust target to build for; found from the flags if empty")
set(FEEDLINE_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo keeps its work")
find_program(FEEDLINE_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin"
             NO_CMAKE_FIND_ROOT_PATH)
if(NOT FEEDLINE_CARGO)
  message(FATAL_ERROR "feedline: cargo was not found; install Rust, or link a prebuilt archive")
endif()

set(object "${CMAKE_CURRENT_BINARY_DIR}/feedline${CMAKE_C_OUTPUT_EXTENSION}")
add_library(feedline STATIC "${object}")
set_target_properties(feedline PROPERTIES LINKER_LANGUAGE C)
target_include_directories(feedline PUBLIC include)

# These are compiled as the firmware's own files are, and with any options given to `feedline`.
add_library(feedline_probe OBJECT)
target_compile_options(feedline_probe PRIVATE $<TARGET_PROPERTY:feedline,COMPILE_OPTIONS>
                       $<$<C_COMPILER_ID:GNU,Clang,AppleClang>:-fno-lto>)
include(cmake/probes.cmake)
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL feedline_add_probes)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.rs ../src/*.rs)
add_custom_command(
  OUTPUT "${object}"
  COMMAND "${CMAKE_COMMAND}" "-DPROBES=$<TARGET_OBJECTS:feedline_probe>"
          "-DRUST_TARGET=${FEEDLINE_RUST_TARGET}" "-DIS_CROSS=${CMAKE_CROSSCOMPILING}"
          "-DCARGO=${FEEDLINE_CARGO}" "-DCARGO_DIR=${FEEDLINE_CARGO_DIR}" "-DOBJECT=${object}"
          "-DOBJCOPY=${CMAKE_OBJCOPY}" -P "${CMAKE_CURRENT_SOURCE_DIR}/cmake/compile.cmake"
  DEPENDS feedline_probe $<TARGET_OBJECTS:feedline_probe> ${sources} Cargo.toml Cargo.lock
          cmake/compile.cmake
  COMMENT "Compiling feedline with cargo"
  VERBATIM)
