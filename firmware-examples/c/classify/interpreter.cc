// Sets up TFLite Micro. This copy is that of mid-2020, which takes an error reporter and `AddBuiltin`.

#include "interpreter.h"

#include "board.h"
#include "tensorflow/lite/micro/kernels/micro_ops.h"
#include "tensorflow/lite/micro/micro_error_reporter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

extern "C" const uint8_t model_file[];

// What the interpreter asks of its platform. It never allocates, but has virtual destructors.
extern "C" void DebugLog(const char *text) { print(text); }
extern "C" void abort() { __builtin_trap(); }
extern "C" void __cxa_pure_virtual() { abort(); }
void operator delete(void *) noexcept {}

alignas(16) static uint8_t arena[8 * 1024];

void with_interpreter(void (*run)(tflite::MicroInterpreter &)) {
    using namespace tflite::ops::micro;
    tflite::MicroErrorReporter reporter;
    tflite::MicroMutableOpResolver<5> resolver;
    const int any = tflite::MicroOpResolverAnyVersion();
    resolver.AddBuiltin(tflite::BuiltinOperator_RESHAPE, Register_RESHAPE(), any);
    resolver.AddBuiltin(tflite::BuiltinOperator_CONV_2D, Register_CONV_2D(), any);
    resolver.AddBuiltin(tflite::BuiltinOperator_AVERAGE_POOL_2D, Register_AVERAGE_POOL_2D(), any);
    resolver.AddBuiltin(tflite::BuiltinOperator_FULLY_CONNECTED, Register_FULLY_CONNECTED(), any);
    resolver.AddBuiltin(tflite::BuiltinOperator_SOFTMAX, Register_SOFTMAX(), any);
    const tflite::Model *model = tflite::GetModel(model_file);
    tflite::MicroInterpreter interpreter(model, resolver, arena, sizeof arena, &reporter);
    if (interpreter.AllocateTensors() != kTfLiteOk) abort();
    run(interpreter);
}
