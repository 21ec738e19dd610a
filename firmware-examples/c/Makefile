# The example `watch` with no CMake: `make`, and then `../qemu cortex-m4f out/watch`.

FEEDLINE = ../../core/c
OUT = out
CARGO_DIR = $(abspath $(OUT)/cargo)

CC = arm-none-eabi-gcc
CORE = -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard
CFLAGS = $(CORE) -O2 -Wall -Wextra -Werror -I$(FEEDLINE)/include -Iboard
LDFLAGS = -nostartfiles --specs=nano.specs -Tboard/link.ld -Wl,--gc-sections,-z,noexecstack

# These two must fit CORE. For a Cortex-M33 or M55, the target is thumbv8m.main-none-eabihf and the
# flags are -Ctarget-feature=+dsp. With -mno-unaligned-access, add -Ctarget-feature=+strict-align.
RUST_TARGET = thumbv7em-none-eabihf
export RUSTFLAGS =

LIBRARY = $(CARGO_DIR)/$(RUST_TARGET).o
SOURCES = watch.c exported/watch.c board/board.c board/recording.S

$(OUT)/watch: $(SOURCES) $(LIBRARY) exported/watch.h $(OUT)/watch.bin
	$(CC) $(CFLAGS) -DRECORDING='"$(OUT)/watch.bin"' $(SOURCES) $(LIBRARY) $(LDFLAGS) -o $@

# The object, and not cargo's archive, whose memcpy and float routines would replace the firmware's.
# Cargo knows when it is out of date.
$(LIBRARY): FORCE
	cd $(FEEDLINE) && cargo rustc --quiet --locked --release --target $(RUST_TARGET) \
		--target-dir $(CARGO_DIR) -- --emit=obj=$@

$(OUT)/watch.bin: ../watch/watch.csv
	mkdir -p $(OUT)
	python3 watch_counts.py $< $@

FORCE:
