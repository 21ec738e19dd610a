# Firmware whose flags are all on interface targets, as vendors' tools write them. It reaches the
# library only through another. With OTHER_CORE, a second firmware links the library too.
cmake_minimum_required(VERSION 3.21)
project(flags LANGUAGES C)
add_subdirectory(../../../core/c feedline)
set(examples "${CMAKE_CURRENT_SOURCE_DIR}/../../../firmware-examples/c")

add_library(core INTERFACE)
set(flags -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard -mno-unaligned-access)
target_compile_options(core INTERFACE ${flags} -O2 -ffreestanding -include board.h)
target_link_options(core INTERFACE ${flags} -nostdlib -Wl,--gc-sections -T${examples}/board/link.ld)
target_include_directories(core INTERFACE "${examples}/board" "${examples}/exported")

add_library(inputs INTERFACE)
target_link_libraries(inputs INTERFACE feedline gcc)

add_executable(strict strict.c "${examples}/board/board.c" "${examples}/exported/watch.c"
                      "${examples}/exported/speakers.c")
target_link_libraries(strict PRIVATE core inputs)

if(OTHER_CORE)
  add_library(other STATIC strict.c)
  target_compile_options(other PRIVATE -mcpu=cortex-m0)
  target_link_libraries(other PRIVATE feedline)
endif()
