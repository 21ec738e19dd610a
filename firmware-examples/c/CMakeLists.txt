# cmake -S . -B build --toolchain board/cortex-m4f.cmake && cmake --build build

cmake_minimum_required(VERSION 3.21)
project(feedline-examples LANGUAGES C CXX ASM)

add_subdirectory(../../core/c feedline)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)
set(WARNINGS -Wall -Wextra -Wpedantic -Werror)
add_compile_options(-O2)

add_library(board OBJECT)
target_include_directories(board PUBLIC board)
target_link_libraries(board PUBLIC feedline)
target_compile_options(board PRIVATE ${WARNINGS})
option(REPORT_STACK "On Cortex-M, print the most stack that the run used")
target_compile_definitions(board PRIVATE $<$<BOOL:${REPORT_STACK}>:REPORT_STACK>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL riscv32)
  target_sources(board PRIVATE board/riscv.c)
  target_link_options(board PUBLIC --oslib=semihost -T${CMAKE_CURRENT_SOURCE_DIR}/board/riscv.ld)
else()
  target_sources(board PRIVATE board/board.c)
  target_link_options(board PUBLIC -nostartfiles --specs=nano.specs -Wl,--gc-sections
                      -T${CMAKE_CURRENT_SOURCE_DIR}/board/link.ld)
endif()

# A library NAME that puts FILE in flash, as `recording`. CMake does not see what an assembler
# includes, and keeps dependencies by source file, so each recording has its own copy of that.
function(add_recording name file)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.S")
  configure_file(board/recording.S "${source}" COPYONLY)
  set_property(SOURCE "${source}" PROPERTY OBJECT_DEPENDS "${file}")
  add_library(${name} OBJECT "${source}")
  target_compile_definitions(${name} PRIVATE RECORDING="${file}")
endfunction()

function(add_example name recording)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE board ${recording})
  target_compile_options(${name} PRIVATE ${WARNINGS})
endfunction()

set(watch_csv "${CMAKE_CURRENT_SOURCE_DIR}/../watch/watch.csv")
add_custom_command(
  OUTPUT watch.bin DEPENDS "${watch_csv}"
  COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/watch_counts.py" "${watch_csv}" watch.bin)
add_recording(watch_counts "${CMAKE_CURRENT_BINARY_DIR}/watch.bin")

add_example(joined watch_counts joined.c exported/joined.c)
foreach(name watch capture update bench)
  add_example(${name} watch_counts ${name}.c exported/watch.c)
endforeach()

# Speech from Debian's pocketsphinx-testdata: 16-bit samples at 16 kHz.
set(SPEECH /usr/share/pocketsphinx/test/data/goforward.raw CACHE FILEPATH "What `speakers` plays")
if(EXISTS "${SPEECH}")
  add_recording(speech "${SPEECH}")
  add_example(speakers speech speakers.c exported/speakers.c)
  add_example(speakers-bench speech speakers_bench.c exported/speakers.c)
  # The micro:bit's 16 KiB hold a capture only if the ring and the window are as small as can be.
  add_example(speakers-capture speech speakers.c exported/speakers.c)
  target_compile_definitions(speakers-capture PRIVATE WITH_CAPTURE SPEAKERS_RING_LEN=960
                             SPEAKERS_STORAGE_LEN=SPEAKERS_WINDOW_LEN)
endif()

add_example(probe-bare "" probe.c)
add_example(probe-feed "" probe.c exported/watch.c)
target_compile_definitions(probe-feed PRIVATE WITH_FEED)

include(classify/classify.cmake)
