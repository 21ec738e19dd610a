# `cmake --build build --target classify keywords`. TFLite Micro is the copy that tests/setup unpacks.

set(TFLM "${CMAKE_CURRENT_SOURCE_DIR}/../../target/tools/tfmicro-0.1.0/submodules/tensorflow")
if(NOT EXISTS "${TFLM}")
  message(STATUS "There is no example with a model until tests/setup has fetched TFLite Micro")
  return()
endif()

set(sources
    c/common.c core/api/error_reporter.cc core/api/flatbuffer_conversions.cc
    core/api/op_resolver.cc core/api/tensor_utils.cc kernels/internal/quantization_util.cc
    kernels/kernel_util.cc micro/kernels/conv.cc micro/kernels/fully_connected.cc
    micro/kernels/pooling.cc micro/kernels/reshape.cc micro/kernels/softmax.cc micro/memory_helpers.cc
    micro/memory_planner/greedy_memory_planner.cc micro/micro_allocator.cc
    micro/micro_error_reporter.cc micro/micro_interpreter.cc micro/micro_string.cc
    micro/micro_utils.cc micro/simple_memory_allocator.cc)
list(TRANSFORM sources PREPEND "${TFLM}/tensorflow/lite/")
add_library(tflite_micro STATIC EXCLUDE_FROM_ALL ${sources})
set(third_party "${TFLM}/tensorflow/lite/micro/tools/make/downloads")
target_include_directories(tflite_micro SYSTEM PUBLIC "${TFLM}" "${third_party}/flatbuffers/include"
                           "${third_party}/gemmlowp" "${third_party}/ruy")
target_compile_definitions(tflite_micro PUBLIC TF_LITE_STATIC_MEMORY NDEBUG)
target_compile_options(tflite_micro PRIVATE -w PUBLIC
                       $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-use-cxa-atexit>)

# An example that runs the `model.tflite` in `folder`. Its further arguments are its sources.
function(add_example_with_model name recording folder)
  set(model "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/model.tflite")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}_model.S")
  configure_file(classify/model.S "${source}" COPYONLY)
  set_property(SOURCE "${source}" PROPERTY OBJECT_DEPENDS "${model}")
  add_example(${name} ${recording} classify/interpreter.cc "${source}" ${ARGN})
  target_compile_definitions(${name} PRIVATE MODEL="${model}")
  target_link_libraries(${name} PRIVATE tflite_micro m)
  # Linked as C, it needs no C++ library.
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON LINKER_LANGUAGE C)
endfunction()
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")

add_example_with_model(classify watch_counts classify classify/classify.cc exported/exercise.c)

add_recording(said "${CMAKE_CURRENT_SOURCE_DIR}/keywords/said.raw")
add_example_with_model(keywords said keywords keywords/keywords.cc keywords/input.c)
# Its capture must hold the sound that comes while the model runs. It does not fit the micro:bit.
target_compile_definitions(keywords PRIVATE INPUT_CAPTURE_LEN=8192)
target_link_options(keywords PRIVATE -Wl,--defsym=ram_length=64K)
