// The host services: what a bytecode program can ask of the computer that runs it.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <thread>

#include "support/host/latin9.hpp"
#include "vm/state.hpp"

namespace poly8::vm {
namespace {

constexpr size_t kLongestName = 255;
constexpr std::chrono::microseconds kFrameTime{16'667};

std::string bytesAt(const State& state, uint64_t address, uint64_t count) {
    std::string bytes(std::min<uint64_t>(count, state.program.memorySize), 0);
    for (char& byte : bytes) byte = static_cast<char>(state.byte(address++));
    return bytes;
}

void putBytes(const State& state, uint64_t address, std::string_view bytes) {
    for (const char byte : bytes) state.byte(address++) = byte;
}

std::string textAt(const State& state, uint64_t address) {
    std::string text;
    for (uint32_t at = 0; at < state.program.memorySize && state.byte(address + at) != 0; ++at)
        text += latin9ToUtf8(state.byte(address + at));
    return text;
}

void putText(const State& state, uint64_t address, std::string_view utf8) {
    putBytes(state, address, utf8ToLatin9(utf8).substr(0, kLongestName) + '\0');
}

Register readCharacter(Console& console) {
    const int first = console.read();
    if (first < 0) return 0xffff;
    std::string utf8(1, static_cast<char>(first));
    for (int more = std::countl_one(static_cast<uint8_t>(first)); more > 1; --more)
        utf8 += static_cast<char>(console.read());
    return static_cast<uint8_t>(utf8ToLatin9(utf8)[0]);
}

void waitFrames(State& state, uint64_t count) {
    state.frames += count;
    if (state.options.frameLimit != 0 && state.frames >= state.options.frameLimit)
        throw Stop{.ending = Ending::FrameLimit, .status = 0};
    if (!state.options.realTime) return;
    state.console.flush();
    std::this_thread::sleep_for(count * kFrameTime);
}

void serveSystem(State& state, Service service) {
    std::vector<Register>& r = state.registers;
    switch (service) {
        case Service::Exit: throw Stop{.ending = Ending::Exited, .status = static_cast<uint8_t>(r[0])};
        case Service::PutChar: state.console.write(latin9ToUtf8(r[0])); break;
        case Service::PutText: state.console.write(textAt(state, r[0])); break;
        case Service::GetChar: r[0] = readCharacter(state.console); break;
        case Service::PutErrorChar: state.console.writeError(latin9ToUtf8(r[0])); break;
        case Service::WaitFrames: waitFrames(state, static_cast<uint16_t>(r[0])); break;
        case Service::Frames: r[0] = static_cast<uint32_t>(state.frames); break;
        case Service::Copy: putBytes(state, r[1], bytesAt(state, r[0], r[2])); break;
        case Service::Fill:
            for (uint64_t at = 0; at < std::min<uint64_t>(r[1], state.program.memorySize); ++at)
                state.byte(r[0] + at) = r[2];
            break;
        default: r[0] = state.task.returns.size();
    }
}

void serveFloat(State& state, Service service) {
    std::vector<Register>& r = state.registers;
    const auto x = std::bit_cast<double>(r[0]);
    const auto y = std::bit_cast<double>(r[1]);
    const auto give = [&](double value) { r[0] = std::bit_cast<Register>(value); };
    switch (service) {
        case Service::Sin: return give(std::sin(x));
        case Service::Cos: return give(std::cos(x));
        case Service::Tan: return give(std::tan(x));
        case Service::Atan: return give(std::atan(x));
        case Service::Atan2: return give(std::atan2(x, y));
        case Service::Ln: return give(std::log(x));
        case Service::Log2: return give(std::log2(x));
        case Service::Pow: return give(std::pow(x, y));
        case Service::SquareRoot: return give(std::sqrt(x));
        case Service::Floor: return give(std::floor(x));
        case Service::Ceil: return give(std::ceil(x));
        case Service::Round: return give(std::nearbyint(x));
        case Service::FormatFloat: return putText(state, r[1], fmt::format("{}", x));
        default: return give(std::strtod(textAt(state, r[0]).c_str(), nullptr));
    }
}

void serveOpenFile(State& state, Service service) {
    std::vector<Register>& r = state.registers;
    std::FILE* file = state.disk.file(r[0]);
    if (file == nullptr) {
        r[0] = r[1] = 0;
    } else if (service == Service::FileRead) {
        std::string bytes(std::min<uint64_t>(r[2], state.program.memorySize), 0);
        bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
        putBytes(state, r[1], bytes);
        r[0] = bytes.size();
    } else if (service == Service::FileWrite) {
        const std::string bytes = bytesAt(state, r[1], r[2]);
        const size_t written = std::fwrite(bytes.data(), 1, bytes.size(), file);
        r[0] = std::fflush(file) == 0 ? written : 0;
    } else if (service == Service::FileSeek) {
        r[0] = std::fseek(file, static_cast<int32_t>(r[1]), SEEK_SET) == 0;
    } else {
        const long position = std::ftell(file);
        std::fseek(file, 0, SEEK_END);
        r[0] = static_cast<uint32_t>(position);
        r[1] = static_cast<uint32_t>(std::ftell(file));
        std::fseek(file, position, SEEK_SET);
    }
}

void serveDisk(State& state, Service service) {
    std::vector<Register>& r = state.registers;
    Disk& disk = state.disk;
    switch (service) {
        case Service::FileOpen:
            r[0] = r[2] <= 2 && disk.open(r[0], textAt(state, r[1]), static_cast<Disk::Mode>(r[2]));
            break;
        case Service::FileClose: disk.close(r[0]); break;
        case Service::FileDelete: r[0] = disk.remove(textAt(state, r[0])); break;
        case Service::FileRename: r[0] = disk.rename(textAt(state, r[0]), textAt(state, r[1])); break;
        case Service::MakeFolder: r[0] = disk.makeFolder(textAt(state, r[0])); break;
        case Service::ChangeFolder: r[0] = disk.changeFolder(textAt(state, r[0])); break;
        case Service::CurrentFolder: putText(state, r[0], disk.currentFolder()); break;
        case Service::FolderEntry: {
            const std::optional<Disk::Entry> entry = disk.entry(r[0]);
            if (entry) putText(state, r[1], entry->name);
            r[0] = !entry ? 0 : entry->isFolder ? 2 : 1;
            r[1] = entry ? static_cast<uint32_t>(entry->size) : 0;
            break;
        }
        default: serveOpenFile(state, service);
    }
}

void serveGraphics(State& state, Service service) {
    std::vector<Register>& r = state.registers;
    Screen& screen = state.outcome.screen;
    const bool onScreen = r[0] < screen.width && r[1] < screen.height;
    if (service == Service::GfxEnable) {
        screen.width = r[0] == 0 ? 320 : 640;
        screen.height = screen.width / 4 * 3;
        screen.pixels.assign(size_t{screen.width} * screen.height, 0);
    } else if (service == Service::GfxClear) {
        std::ranges::fill(screen.pixels, static_cast<uint8_t>(r[0]));
    } else if (service == Service::GfxPixel) {
        r[0] = onScreen ? screen.pixels[r[1] * screen.width + r[0]] : 0;
    } else if (onScreen) {
        screen.pixels[r[1] * screen.width + r[0]] = r[2];
    }
}

uint32_t switchTask(State& state, uint8_t number) {
    state.task.resumeAt = state.at + 1;
    if (number == state.taskNumber) return state.task.resumeAt;
    if (!state.suspended.contains(number)) fault(fmt::format("switch to task {}, which was never created", number));
    state.suspended[state.taskNumber] = std::move(state.task);
    state.task = std::move(state.suspended.extract(number).mapped());
    state.taskNumber = number;
    return state.task.resumeAt;
}

}  // namespace

uint32_t serve(State& state, Service service) {
    const auto task = static_cast<uint8_t>(state.registers[0]);
    if (service == Service::TaskSwitch) return switchTask(state, task);
    if (service == Service::TaskCreate)
        state.suspended[task] = {.resumeAt = state.instructionAt(state.registers[1])};
    else if (service < Service::Sin || service == Service::CallDepth)
        serveSystem(state, service);
    else if (service < Service::FileOpen)
        serveFloat(state, service);
    else if (service < Service::GfxEnable)
        serveDisk(state, service);
    else
        serveGraphics(state, service);
    return state.at + 1;
}

}  // namespace poly8::vm
