set(CORE_FLAGS "-mcpu=cortex-m33 -mthumb -mfpu=fpv5-sp-d16 -mfloat-abi=hard")
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--defsym=flash_start=0x10000000)
include("${CMAKE_CURRENT_LIST_DIR}/gcc.cmake")
