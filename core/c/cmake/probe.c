/* Leaves in its object file the Rust target and the features that fit the compiler's flags. */

#if defined(__ARM_PCS_VFP)
#define ABI "-none-eabihf"
#else
#define ABI "-none-eabi"
#endif

#if defined(__ARM_ARCH_6M__)
#define TARGET "thumbv6m" ABI
#elif defined(__ARM_ARCH_7M__)
#define TARGET "thumbv7m" ABI
#elif defined(__ARM_ARCH_7EM__)
#define TARGET "thumbv7em" ABI
#elif defined(__ARM_ARCH_8M_BASE__)
#define TARGET "thumbv8m.base" ABI
#elif defined(__ARM_ARCH_8M_MAIN__) || defined(__ARM_ARCH_8_1M_MAIN__)
#define TARGET "thumbv8m.main" ABI
#elif !defined(__riscv) || __riscv_xlen != 32 || defined(__riscv_32e) || defined(__linux__)
#define TARGET ""
#elif defined(__riscv_mul) && defined(__riscv_atomic) && defined(__riscv_compressed) && \
    defined(__riscv_float_abi_single)
#define TARGET "riscv32imafc-unknown-none-elf"
#elif !defined(__riscv_float_abi_soft)
#define TARGET ""
#elif defined(__riscv_mul) && defined(__riscv_atomic) && defined(__riscv_compressed)
#define TARGET "riscv32imac-unknown-none-elf"
#elif defined(__riscv_mul) && defined(__riscv_compressed)
#define TARGET "riscv32imc-unknown-none-elf"
#elif defined(__riscv_mul)
#define TARGET "riscv32im-unknown-none-elf"
#else
#define TARGET "riscv32i-unknown-none-elf"
#endif

/* The DSP instructions are optional from Armv8-M on, so Rust's target leaves them out. */
#if defined(__ARM_FEATURE_DSP) && (defined(__ARM_ARCH_8M_MAIN__) || defined(__ARM_ARCH_8_1M_MAIN__))
#define DSP " +dsp"
#else
#define DSP ""
#endif

/* Rust's targets for the cores that have only Thumb-1 make no unaligned access as it is. */
#if defined(__thumb2__) && !defined(__ARM_FEATURE_UNALIGNED)
#define ALIGNMENT " +strict-align"
#else
#define ALIGNMENT ""
#endif

extern const char feedline_probe[];
const char feedline_probe[] = "feedline-target[" TARGET DSP ALIGNMENT "]";
