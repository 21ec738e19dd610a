// Usage: node m0plus.mjs EMULATOR IMAGE
// Runs a raw image of the micro:bit's flash on rp2040js's Cortex-M0+, with SysTick counting cycles.

import { readFileSync, writeSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const [SYS_OPEN, SYS_WRITE, SYS_EXIT, SUCCESS] = [0x01, 0x05, 0x18, 0x20026];
const SYSTICK_VALUE = 0x018;

const [emulator, image] = process.argv.slice(2);
const { RP2040 } = await import(pathToFileURL(emulator));
const chip = new RP2040();
const { core, ppb } = chip;

// The RP2040 has its boot ROM at address 0, with no wait states.
chip.bootrom = new Uint32Array((256 << 10) / 4);
new Uint8Array(chip.bootrom.buffer).set(readFileSync(image));
core.reset();

const readRegister = ppb.readUint32.bind(ppb);
ppb.readUint32 = (offset) => (offset === SYSTICK_VALUE ? -core.cycles & 0xffffff : readRegister(offset));

chip.onBreak = () => {
  const [operation, argument] = core.registers;
  if (operation === SYS_OPEN) {
    core.registers[0] = 1;
  } else if (operation === SYS_WRITE) {
    const [start, length] = [4, 8].map((offset) => chip.readUint32(argument + offset));
    writeSync(1, Uint8Array.from({ length }, (_, at) => chip.readUint8(start + at)));
    core.registers[0] = 0;
  } else {
    process.exit(operation === SYS_EXIT && argument === SUCCESS ? 0 : 1);
  }
};

for (;;) core.executeInstruction();
