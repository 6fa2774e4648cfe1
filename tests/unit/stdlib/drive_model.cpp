#include "tests/unit/stdlib/drive_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <utility>

namespace poly8::test {
namespace {

enum Call : uint16_t {
    PetListen = 0xf0d5,
    PetUnlisten = 0xf1b9,
    PetClose = 0xf2e2,
    PetOpen = 0xf563,
    Extapi = 0xfeab,
    Mciout = 0xfeb1,
    Bsave = 0xfeba,
    Macptr = 0xff44,
    CloseAll = 0xff4a,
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

// Where the KERNAL keeps what the library reads or changes.
constexpr uint16_t kStatus = 0x90;
constexpr uint16_t kFileCount = 0x98;
constexpr uint16_t kPetStatus = 0x96;
constexpr uint16_t kPetKeyRow = 0x9b;
constexpr uint16_t kPetFileCount = 0xae;
constexpr uint16_t kPetNameLength = 0xd1;
constexpr uint16_t kPetNumber = 0xd2;
constexpr uint16_t kPetSecondary = 0xd3;
constexpr uint16_t kPetDevice = 0xd4;
constexpr uint16_t kPetName = 0xda;
constexpr uint16_t kPetTable = 0x0251;

constexpr uint8_t kScreen = 3;
constexpr uint8_t kDrive = 8;
constexpr uint8_t kPetStopKey = 0xef;
constexpr uint8_t kAbsent = 0x80;
constexpr uint8_t kCommands = 15;
constexpr uint8_t kEnd = 0x40;
constexpr uint8_t kTimeout = 0x02;
constexpr const char* kFine = "00, OK,00,00\r";
constexpr const char* kNotFound = "62, FILE NOT FOUND,00,00\r";

std::string word(size_t value) { return {char(value), char(value >> 8)}; }
uint16_t addressInXy(const simulator::Cpu6502& cpu) { return cpu.x | cpu.y << 8; }
void giveInXy(simulator::Cpu6502& cpu, uint16_t value) { cpu.x = value, cpu.y = value >> 8; }

}  // namespace

DriveModel::DriveModel(const std::string& target) : isPet(target == "pet32"), isX16(target == "cx16") {}

void DriveModel::step(simulator::Cpu6502& cpu) {
    uint8_t& keptStatus = cpu.memory[isPet ? kPetStatus : kStatus];
    uint8_t& fileCount = cpu.memory[isPet ? kPetFileCount : kFileCount];
    while (cpu.pc >= PetListen) {
        status = keptStatus;
        if (!isX16) table.resize(fileCount);
        if (!(isPet ? servePet(cpu) : serve(cpu))) return;

        keptStatus = status;
        if (!isX16) fileCount = table.size();
        if (isPet) std::ranges::copy(table, &cpu.memory[kPetTable]);
        cpu.pc = cpu.pullWord() + 1;
    }
}

// The drive is taken off the bus when the program asks for another device, which is the case that the ROM cannot bear.
bool DriveModel::servePet(simulator::Cpu6502& cpu) {
    const bool isPresent = cpu.memory[kPetDevice] == kDrive;
    switch (cpu.pc) {
        case PetListen: status |= isPresent ? 0 : kAbsent; return true;
        case PetUnlisten: return true;
        case PetClose: close(cpu.a); return true;
        case PetOpen: {
            const uint8_t* name = &cpu.memory[cpu.word(kPetName)];
            next = {.name = {name, name + cpu.memory[kPetNameLength]},
                    .secondary = uint8_t(cpu.memory[kPetSecondary] & 15),
                    .device = cpu.memory[kPetDevice]};
            nextNumber = cpu.memory[kPetNumber];
            if (!open()) FAIL("OPEN drops to BASIC");
            return true;
        }
        case Stop:
            if (cpu.memory[kPetKeyRow] == kPetStopKey) FAIL("STOP drops to BASIC");
            return true;
        case Chkin:
        case Chkout:
            if (std::ranges::count(table, cpu.x) == 0 || channels.at(cpu.x).device != kDrive)
                FAIL("choosing the channel drops to BASIC");
            break;
        default: break;
    }
    const bool isServed = serve(cpu);
    cpu.carry = true;  // it means nothing here
    return isServed;
}

bool DriveModel::serve(simulator::Cpu6502& cpu) {
    if ((cpu.pc == Chrin && input == 0) || (cpu.pc == Chrout && output == 0)) return false;
    switch (cpu.pc) {
        case Extapi: status = cpu.a == 1 ? 0 : status; break;
        case Mciout:
        case Macptr: cpu.carry = true; return true;  // as for a drive on the serial bus
        case Readst: cpu.a = cpu.test(status); break;
        case Setlfs: nextNumber = cpu.a, next.device = cpu.x, next.secondary = cpu.y; break;
        case Setnam: next.name.assign(&cpu.memory[addressInXy(cpu)], &cpu.memory[addressInXy(cpu)] + cpu.a); break;
        case Open: cpu.carry = !open(); return true;
        case Close: close(cpu.a); break;
        case CloseAll: closeDevice(cpu.a); break;
        case Chkin:
            cpu.carry = channels.at(cpu.x).device != kDrive;
            if (cpu.carry && !isX16) FAIL("CHKIN waits for ever");
            status = cpu.carry ? kAbsent : 0;
            input = cpu.carry ? 0 : cpu.x;
            return true;
        case Chkout:
            status = 0;
            if (channels.at(cpu.x).device == kDrive)
                output = cpu.x;
            else
                status |= kAbsent;
            break;
        case Clrchn: clearChannels(); break;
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

// Only a name makes the KERNAL call the device.
bool DriveModel::open() {
    if (std::ranges::count(table, nextNumber) != 0) return false;
    table.push_back(nextNumber);
    Channel& channel = channels[nextNumber] = next;
    status = 0;
    if (channel.name.empty() || channel.device == kScreen) return true;
    if (channel.device != kDrive) {
        status = kAbsent;
        return false;
    }

    if (channel.secondary == kCommands) {
        obey(channel.name);
        return true;
    }
    const bool isNew = channel.secondary == 1 || channel.name.ends_with(",W");
    const bool isModified = channel.name.ends_with(",M");
    const bool replaces = channel.name.starts_with("@:");
    channel.name = channel.name.substr(0, channel.name.find(',')).substr(replaces ? 2 : 0);
    const bool isInFolder = channel.name.find('/') != std::string::npos;  // the disk has none
    if (isNew && (isInFolder || (!replaces && files.contains(channel.name)))) {
        channel.isLost = true;
        message = isInFolder ? kNotFound : "63, FILE EXISTS,00,00\r";
        return true;
    }
    if (channel.name.starts_with('$')) channel.listing = listing();
    if (isNew) files[channel.name].clear();
    if (isModified) files.try_emplace(channel.name);
    message = files.contains(channel.name) || !channel.listing.empty() ? kFine : kNotFound;
    return true;
}

// A Commodore drive closes all its files along with the command channel. The X16's SD card does not.
void DriveModel::close(uint8_t number) {
    if (std::erase(table, number) == 0) return;
    const Channel closed = channels.extract(number).mapped();
    if (closed.secondary == kCommands && closed.device == kDrive && !isX16)
        for (auto& [other, channel] : channels) channel.isLost = true;
}

void DriveModel::closeDevice(uint8_t device) {
    for (const uint8_t number : std::vector(table))
        if (channels.at(number).device == device) close(number);
}

void DriveModel::clearChannels() {
    input = output = 0;
    if (!command.empty()) obey(std::exchange(command, ""));
}

uint8_t DriveModel::take() {
    Channel& channel = channels.at(input);
    const bool isMessage = channel.secondary == kCommands;
    const std::string& bytes = isMessage                      ? message
                               : files.contains(channel.name) ? files[channel.name]
                                                              : channel.listing;
    if (status != 0 || channel.isLost || channel.position >= bytes.size()) {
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
    else if (!channel.isLost)
        files[channel.name].replace(channel.position++, 1, 1, char(value));
}

void DriveModel::load(simulator::Cpu6502& cpu) {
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

void DriveModel::save(simulator::Cpu6502& cpu, bool withAddress) {
    status = 0;
    for (const auto& [number, channel] : channels)
        if (channel.secondary == 1) FAIL("SAVE takes the channel of an unfinished file");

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
