#include "tests/unit/stdlib/x16_model.hpp"

#include <algorithm>

namespace poly8::test {
namespace {

constexpr uint16_t kBankWindow = 0xa000;
constexpr size_t kBankSize = 0x2000;
constexpr uint16_t kInterruptVector = 0x0314;
constexpr uint16_t kSystemHandler = 0x0200;
constexpr uint64_t kCyclesPerLine = 254;
constexpr uint64_t kLines = 525;
constexpr uint16_t kFirstHiddenLine = 480;

enum Register : uint16_t {
    AddressLow = 0x9f20,
    AddressMiddle,
    AddressHigh,
    Data0,
    Data1,
    Control,
    Enabled,
    Pending,
    Line,
    FirstComposer,
    LastComposer = 0x9f2c,
    AudioData = 0x9f3d,
};

// Places in composerRegisters, and their bits.
constexpr size_t kEffects = size_t{2} * 4;
constexpr size_t kMultiplier = kEffects + 3;
constexpr size_t kCache = size_t{6} * 4;
constexpr size_t kVersion = size_t{63} * 4;
constexpr uint8_t kTransparent = 0x80;
constexpr uint8_t kCacheWrite = 0x40;
constexpr uint8_t kCacheFill = 0x20;
constexpr uint8_t kMultiply = 0x10;

int stepOf(uint8_t bits) {
    constexpr std::array kSteps{0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 40, 80, 160, 320, 640};
    return (bits & 8) != 0 ? -kSteps.at(bits >> 4) : kSteps.at(bits >> 4);
}

}  // namespace

X16Model::X16Model(simulator::Cpu6502& cpu) : cpu(cpu) {
    cpu.attach(*this, 0, 0);
    cpu.attach(*this, 0x9f, 0x9f);
    composerRegisters[kVersion] = 'V';
    composerRegisters[kVersion + 1] = 47;
    // lda #1 / sta VERA_ISR / ply / plx / pla / rti
    std::ranges::copy(std::array<uint8_t, 9>{0xa9, 1, 0x8d, 0x27, 0x9f, 0x7a, 0xfa, 0x68, 0x40},
                      cpu.memory.begin() + kSystemHandler);
    cpu.memory[kInterruptVector] = kSystemHandler & 0xff;
    cpu.memory[kInterruptVector + 1] = kSystemHandler >> 8;
}

void X16Model::step() {
    const uint16_t now = cpu.cycles / kCyclesPerLine % kLines;
    if (now != line) pending |= (now == kFirstHiddenLine ? 1 : 0) | (now == interruptLine ? 2 : 0);
    line = now;
    if ((pending & enabled) == 0 || !cpu.irq()) return;
    for (const uint8_t saved : {cpu.a, cpu.x, cpu.y}) cpu.push(saved);
    cpu.pc = cpu.word(kInterruptVector);
}

uint8_t X16Model::read(uint16_t address) {
    const Port& port = ports.at(control & 1);
    switch (address) {
        case AddressLow: return port.address;
        case AddressMiddle: return port.address >> 8;
        case AddressHigh: return port.address >> 16 | port.stepBits;
        case Data0:
        case Data1: return readData(ports.at(address - Data0));
        case Control: return control;
        case Enabled: return enabled | (line >> 8 & 1) << 6 | (interruptLine >> 8) << 7;
        case Pending: return pending;
        case Line: return line;
        default: return address >= FirstComposer && address <= LastComposer ? composer(address) : cpu.memory[address];
    }
}

void X16Model::write(uint16_t address, uint8_t value) {
    Port& port = ports.at(control & 1);
    switch (address) {
        case 0: selectBank(value); break;
        case AddressLow: port.address = (port.address & 0x1ff00) | value; break;
        case AddressMiddle: port.address = (port.address & 0x100ff) | value << 8; break;
        case AddressHigh: port = {(port.address & 0xffff) | (value & 1U) << 16, uint8_t(value & 0xf8)}; break;
        case Data0:
        case Data1: writeData(ports.at(address - Data0), value); break;
        case Control: control = value & 0x7f; break;
        case Enabled: enabled = value & 15, interruptLine = (interruptLine & 0xff) | (value >> 7) << 8; break;
        case Pending: pending &= ~value; break;
        case Line: interruptLine = (interruptLine & 0x100) | value; break;
        case AudioData: audio.push_back(value); break;
        default:
            (address >= FirstComposer && address <= LastComposer ? composer(address) : cpu.memory[address]) = value;
    }
}

uint8_t& X16Model::composer(uint16_t address) {
    return composerRegisters.at((control >> 1) * 4 + address - FirstComposer);
}

uint8_t X16Model::readData(Port& port) {
    const uint8_t value = video[port.address];
    if ((composerRegisters[kEffects] & kCacheFill) != 0) composerRegisters.at(kCache + cacheIndex++ % 4) = value;
    port.address = (port.address + stepOf(port.stepBits)) % video.size();
    return value;
}

void X16Model::writeData(Port& port, uint8_t value) {
    const auto store = [&](uint32_t address, uint8_t byte) {
        if (byte != 0 || (composerRegisters[kEffects] & kTransparent) == 0) video[address] = byte;
    };
    const auto half = [&](size_t at) { return int16_t(composerRegisters.at(at) | composerRegisters.at(at + 1) << 8); };
    if ((composerRegisters[kEffects] & kCacheWrite) != 0) {
        const uint32_t cache = (composerRegisters[kMultiplier] & kMultiply) != 0
                                   ? half(kCache) * half(kCache + 2)
                                   : uint16_t(half(kCache)) | uint32_t(half(kCache + 2)) << 16;
        for (uint32_t byte = 0; byte < 4; ++byte) store((port.address & ~3U) + byte, cache >> 8 * byte);
    } else {
        store(port.address, value);
    }
    port.address = (port.address + stepOf(port.stepBits)) % video.size();
}

void X16Model::selectBank(uint8_t bank) {
    std::copy_n(&cpu.memory[kBankWindow], kBankSize, &banks[cpu.memory[0] * kBankSize]);
    std::copy_n(&banks[bank * kBankSize], kBankSize, &cpu.memory[kBankWindow]);
    cpu.memory[0] = bank;
}

}  // namespace poly8::test
