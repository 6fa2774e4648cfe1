#include "tests/unit/machines/drive_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace poly8::test {
namespace {

enum Call : uint16_t {
    Extapi = 0xfeab,
    Mciout = 0xfeb1,
    Bsave = 0xfeba,
    Macptr = 0xff44,
    Readst = 0xffb7,
    Setlfs = 0xffba,
    Setnam = 0xffbd,
    Open = 0xffc0,
    Close = 0xffc3,
    Chkin = 0xffc6,
    Chkout = 0xffc9,
    Clrchn = 0xffcc,
    Chrin = 0xffcf,
    Chrout = 0xffd2,
    Load = 0xffd5,
    Save = 0xffd8,
    Stop = 0xffe1,
};

constexpr uint16_t kStatus = 0x90;  // where the C64 keeps it, and its library clears it
constexpr uint8_t kCommands = 15;
constexpr uint8_t kEnd = 0x40;
constexpr uint8_t kTimeout = 0x02;
constexpr const char* kFine = "00, OK,00,00\r";
constexpr const char* kNotFound = "62, FILE NOT FOUND,00,00\r";

std::string word(size_t value) { return {char(value), char(value >> 8)}; }
uint16_t addressInXy(const vm::Cpu6502& cpu) { return cpu.x | cpu.y << 8; }
void giveInXy(vm::Cpu6502& cpu, uint16_t value) { cpu.x = value, cpu.y = value >> 8; }

}  // namespace

void DriveModel::step(vm::Cpu6502& cpu) {
    while (cpu.pc >= Extapi) {
        status = cpu.memory[kStatus];
        if (!serve(cpu)) return;
        cpu.memory[kStatus] = status;
        cpu.pc = cpu.pullWord() + 1;
    }
}

bool DriveModel::serve(vm::Cpu6502& cpu) {
    if ((cpu.pc == Chrin && input == 0) || (cpu.pc == Chrout && output == 0)) return false;
    switch (cpu.pc) {
        case Extapi: status = cpu.a == 1 ? 0 : status; break;
        case Mciout:
        case Macptr: cpu.carry = true; return true;  // as for a drive on the serial bus
        case Readst: cpu.a = cpu.test(status); break;
        case Setlfs: nextNumber = cpu.a, next.secondary = cpu.y; break;
        case Setnam: next.name.assign(&cpu.memory[addressInXy(cpu)], &cpu.memory[addressInXy(cpu)] + cpu.a); break;
        case Open: open(); break;
        case Close: close(cpu.a); break;
        case Chkin: input = cpu.x; break;
        case Chkout: output = cpu.x; break;
        case Clrchn: input = output = 0; break;
        case Chrin: cpu.a = cpu.test(take()); break;
        case Chrout: put(cpu.a); break;
        case Load: load(cpu); return true;
        case Save:
        case Bsave: save(cpu, cpu.pc == Save); break;
        case Stop: cpu.zero = false; break;
        default: return false;
    }
    cpu.carry = false;
    return true;
}

void DriveModel::open() {
    Channel& channel = channels[nextNumber] = next;
    status = 0;
    if (channel.secondary == kCommands) {
        command = channel.name;
        return;
    }
    channel.name = channel.name.substr(0, channel.name.find(','));
    if (channel.name.starts_with('$')) channel.listing = listing();
    if (channel.secondary == 1) files[channel.name].clear();
    message = files.contains(channel.name) || !channel.listing.empty() ? kFine : kNotFound;
}

void DriveModel::close(uint8_t number) {
    if (channels.contains(number) && channels[number].secondary == kCommands && !command.empty())
        obey(std::exchange(command, ""));
    channels.erase(number);
}

uint8_t DriveModel::take() {
    Channel& channel = channels.at(input);
    const bool isMessage = channel.secondary == kCommands;
    const std::string& bytes = isMessage                      ? message
                               : files.contains(channel.name) ? files[channel.name]
                                                              : channel.listing;
    if (status != 0 || channel.position >= bytes.size()) {
        status |= kEnd | kTimeout;
        return '\r';
    }
    const uint8_t value = bytes[channel.position++];
    if (channel.position == bytes.size()) status = kEnd;
    if (isMessage && status != 0) message = kFine;
    return value;
}

void DriveModel::put(uint8_t value) {
    Channel& channel = channels.at(output);
    if (channel.secondary == kCommands)
        command += char(value);
    else
        files[channel.name].replace(channel.position++, 1, 1, char(value));
}

void DriveModel::load(vm::Cpu6502& cpu) {
    status = 0;
    cpu.carry = !files.contains(next.name);
    message = cpu.carry ? kNotFound : kFine;
    if (cpu.carry) return;
    const std::string& file = files[next.name];
    const uint16_t start = next.secondary == 1 ? uint8_t(file[0]) | uint8_t(file[1]) << 8 : addressInXy(cpu);
    const std::string body = file.substr(next.secondary == 2 ? 0 : 2);
    std::ranges::copy(body, &cpu.memory[start]);
    giveInXy(cpu, start + body.size());
}

void DriveModel::save(vm::Cpu6502& cpu, bool withAddress) {
    status = 0;
    const uint16_t start = cpu.word(cpu.a);
    files[next.name] =
        (withAddress ? word(start) : "") + std::string(&cpu.memory[start], &cpu.memory[addressInXy(cpu)]);
}

void DriveModel::obey(const std::string& order) {
    message = kFine;
    const auto named = std::ranges::find(channels, uint8_t(order[1]), [](auto& open) { return open.second.secondary; });
    if (order.starts_with("S:")) {
        message = fmt::format("01, FILES SCRATCHED,{:02},00\r", files.erase(order.substr(2)));
    } else if (const size_t equals = order.find('='); order.starts_with("R:")) {
        files[order.substr(2, equals - 2)] = files.extract(order.substr(equals + 1)).mapped();
    } else if (order[0] == 'P' && named != channels.end()) {
        named->second.position = uint8_t(order[2]) | uint8_t(order[3]) << 8;
    } else if (order[0] == 'T' && named != channels.end()) {
        message = fmt::format("07,{:08X} {:08X},00,00\r", named->second.position, files[named->second.name].size());
    } else {
        message = "30, SYNTAX ERROR,00,00\r";
    }
}

std::string DriveModel::listing() const {
    const auto line = [](size_t blocks, const std::string& text) { return word(0x101) + word(blocks) + text + '\0'; };
    std::string text = word(0x801) + line(0, "\x12\"MODEL           \" 01 2A");
    for (const auto& [name, bytes] : files)
        text += line((bytes.size() + 255) / 256, fmt::format("   {:18} PRG ", '"' + name + '"'));
    return text + line(664, "BLOCKS FREE.") + word(0);
}

}  // namespace poly8::test
