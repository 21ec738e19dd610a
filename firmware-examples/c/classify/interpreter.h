#ifndef INTERPRETER_H
#define INTERPRETER_H

#include "tensorflow/lite/micro/micro_interpreter.h"

// Calls `run` with an interpreter of `model.tflite`, whose tensors are allocated.
void with_interpreter(void (*run)(tflite::MicroInterpreter &));

#endif
