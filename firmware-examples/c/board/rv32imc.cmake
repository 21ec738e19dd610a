set(CORE_FLAGS "-march=rv32imc -mabi=ilp32")
include("${CMAKE_CURRENT_LIST_DIR}/gcc.cmake")
