# Compiles the library to OBJECT, for RUST_TARGET with the list FEATURES, or for what the object
# files PROBES name.

cmake_minimum_required(VERSION 3.19)

# One object serves all the firmware that links it, so it must suit the flags of each.
set(targets "")
foreach(probe IN LISTS PROBES)
  file(STRINGS "${probe}" found REGEX "feedline-target\\[")
  if(found MATCHES "feedline-target\\[([a-z0-9.-]+)( \\+dsp)?( \\+strict-align)?\\]")
    list(APPEND targets "${CMAKE_MATCH_1}")
    list(APPEND FEATURES ${CMAKE_MATCH_2} ${CMAKE_MATCH_3})
    if(NOT CMAKE_MATCH_2)
      set(some_lack_dsp TRUE)
    endif()
  endif()
endforeach()
list(REMOVE_DUPLICATES targets)
list(TRANSFORM FEATURES STRIP)
list(REMOVE_DUPLICATES FEATURES)
if(some_lack_dsp)
  list(REMOVE_ITEM FEATURES +dsp)
endif()

if(NOT RUST_TARGET)
  list(LENGTH targets count)
  if(count GREATER 1)
    list(JOIN targets " and " targets)
    message(FATAL_ERROR "feedline: the targets that link it have flags for ${targets}; give each "
                        "core a build of its own, or set FEEDLINE_RUST_TARGET to what all can run")
  elseif(count EQUAL 1)
    set(RUST_TARGET "${targets}")
  elseif(IS_CROSS)
    message(FATAL_ERROR "feedline: the compiler's flags name no Cortex-M or RV32 core that Rust has "
                        "a target for; add -mcpu or -march, or set FEEDLINE_RUST_TARGET")
  else()
    set(RUST_TARGET host-tuple)
  endif()
elseif(NOT RUST_TARGET MATCHES "^thumbv8m.main")
  list(REMOVE_ITEM FEATURES +dsp)
endif()

if(FEATURES)
  # Every crate needs them. rustc warns that it promises nothing about their names.
  list(JOIN FEATURES "," features)
  set(ENV{RUSTFLAGS} "$ENV{RUSTFLAGS} -Awarnings -Ctarget-feature=${features}")
  unset(ENV{CARGO_ENCODED_RUSTFLAGS})
endif()
if("+strict-align" IN_LIST FEATURES)
  set(own_flags --cfg=strict_align)
endif()

# Cargo's own archive would bring Rust's memcpy and float routines, and the linker would take them
# for the firmware's. The object has only our code, and calls the firmware's routines.
string(JOIN "" emitted "${CARGO_DIR}/${RUST_TARGET}" ${FEATURES} .o)
execute_process(
  COMMAND "${CARGO}" rustc --quiet --locked --release --target "${RUST_TARGET}"
          --target-dir "${CARGO_DIR}" -- "--emit=obj=${emitted}" ${own_flags}
  WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/.."
  RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "feedline: cargo failed; has `rustup target add ${RUST_TARGET}` been run?")
endif()
execute_process(COMMAND "${CMAKE_COMMAND}" -E copy "${emitted}" "${OBJECT}")
if(OBJCOPY AND RUST_TARGET MATCHES "^thumb")
  # Once one object has this note, GNU ld warns of those in the C library that do not.
  execute_process(COMMAND "${OBJCOPY}" --remove-section=.note.GNU-stack "${OBJECT}")
endif()
