// The host services: what a bytecode program can ask of the computer that runs it. Their signatures are in
// stdlib/virtual/prog8_host.p8. The arguments arrive in registers 0, 1 and 2, and the results replace them from
// register 0 on. A comment such as `(handle, position) -> success` below names them.
//
// No argument is trusted. An address wraps to the memory's size, and a count is cut to that size, so no service reaches
// outside the VM or does unbounded work. The program's text is ISO 8859-15, and the host's is UTF-8.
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

// In characters. A Prog8 string has at most 256 bytes with its terminator, and a longer text is cut.
constexpr size_t kLongestText = 255;
constexpr std::chrono::microseconds kFrameTime{16'667};  // 1/60 second
constexpr Register kEndOfInput = 0xffff;                 // -1, as a word

// What FolderEntry says of an entry.
constexpr Register kNoEntry = 0;
constexpr Register kFileEntry = 1;
constexpr Register kFolderEntry = 2;

// ---- The program's memory

uint64_t boundedCount(const State& state, uint64_t count) {
    return std::min<uint64_t>(count, state.program.memorySize);
}

std::string bytesAt(const State& state, uint64_t address, uint64_t count) {
    std::string bytes(boundedCount(state, count), 0);
    for (char& byte : bytes) byte = static_cast<char>(state.byte(address++));
    return bytes;
}

void putByte(const State& state, uint64_t address, uint8_t value) {
    if (!state.program.constants.empty()) state.refuseStoreToConstant(address, 1);
    state.byte(address) = value;
}

void putBytes(const State& state, uint64_t address, std::string_view bytes) {
    for (const char byte : bytes) putByte(state, address++, byte);
}

void fillBytes(const State& state, uint64_t address, uint64_t count, uint8_t value) {
    const uint64_t end = boundedCount(state, count);
    for (uint64_t at = 0; at < end; ++at) putByte(state, address + at, value);
}

// The zero-terminated text there, as UTF-8. If memory has no zero at all, it ends after going round once.
std::string textAt(const State& state, uint64_t address) {
    std::string text;
    for (uint32_t at = 0; at < state.program.memorySize && state.byte(address + at) != 0; ++at)
        text += latin9ToUtf8(state.byte(address + at));
    return text;
}

void putText(const State& state, uint64_t address, std::string_view utf8) {
    putBytes(state, address, utf8ToLatin9(utf8).substr(0, kLongestText) + '\0');
}

// ---- The console, time and memory

Register readCharacter(Console& console) {
    const int first = console.read();
    if (first < 0) return kEndOfInput;

    // The leading ones of a UTF-8 sequence's first byte count its bytes.
    std::string utf8(1, static_cast<char>(first));
    for (int more = std::countl_one(static_cast<uint8_t>(first)); more > 1; --more)
        utf8 += static_cast<char>(console.read());
    return static_cast<uint8_t>(utf8ToLatin9(utf8)[0]);
}

// The program's clock advances only here, so a run gives the same result however fast the host is.
void waitFrames(State& state, uint64_t count) {
    state.frames += count;
    if (state.options.frameLimit != 0 && state.frames >= state.options.frameLimit)
        throw Stop{.ending = Ending::FrameLimit, .status = 0};
    if (!state.options.realTime) return;

    // What was printed before a pause must be visible during it.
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
        case Service::Copy:  // (source, target, count). All is read first, since the two may overlap.
            putBytes(state, r[1], bytesAt(state, r[0], r[2]));
            break;
        case Service::Fill:  // (target, count, value)
            fillBytes(state, r[0], r[1], static_cast<uint8_t>(r[2]));
            break;
        default: break;  // of another group
    }
}

// ---- Floats

void serveFloats(State& state, Service service) {
    std::vector<Register>& r = state.registers;
    const auto first = std::bit_cast<double>(r[0]);
    const auto second = std::bit_cast<double>(r[1]);
    const auto give = [&](double value) { r[0] = std::bit_cast<Register>(value); };

    switch (service) {
        case Service::Sin: return give(std::sin(first));
        case Service::Cos: return give(std::cos(first));
        case Service::Tan: return give(std::tan(first));
        case Service::Atan: return give(std::atan(first));
        case Service::Atan2: return give(std::atan2(first, second));
        case Service::Ln: return give(std::log(first));
        case Service::Log2: return give(std::log2(first));
        case Service::Pow: return give(std::pow(first, second));
        case Service::SquareRoot: return give(std::sqrt(first));
        case Service::Floor: return give(std::floor(first));
        case Service::Ceil: return give(std::ceil(first));
        case Service::Round: return give(std::nearbyint(first));  // unlike std::round, it takes a half to the even side
        case Service::FormatFloat:  // (value, buffer). fmt gives the shortest text that reads back as the value.
            return putText(state, r[1], fmt::format("{}", first));
        case Service::ParseFloat: {  // like BASIC's VAL, it passes over spaces
            std::string text = textAt(state, r[0]);
            std::erase(text, ' ');
            return give(std::strtod(text.c_str(), nullptr));
        }
        default: return;  // of another group
    }
}

// ---- Files

// The services whose first argument is the handle of an open file.
void serveOpenFile(State& state, Service service) {
    std::vector<Register>& r = state.registers;
    std::FILE* file = state.disk.file(r[0]);
    if (file == nullptr) {
        // Zero means failure for each of them. FileTell has two results.
        r[0] = 0;
        r[1] = 0;
        return;
    }

    switch (service) {
        case Service::FileRead: {  // (handle, buffer, count) -> bytes read
            std::string bytes(boundedCount(state, r[2]), 0);
            bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
            putBytes(state, r[1], bytes);
            r[0] = bytes.size();
            break;
        }
        case Service::FileWrite: {  // (handle, buffer, count) -> bytes written
            const std::string bytes = bytesAt(state, r[1], r[2]);
            const size_t written = std::fwrite(bytes.data(), 1, bytes.size(), file);

            // A full disk may show only when the buffer is flushed, and FileClose has no result to report it with.
            r[0] = std::fflush(file) == 0 ? written : 0;
            break;
        }
        case Service::FileSeek:  // (handle, position) -> success
            r[0] = std::fseek(file, static_cast<int32_t>(r[1]), SEEK_SET) == 0;
            break;
        case Service::FileTell: {  // (handle) -> position, size
            const long position = std::ftell(file);
            std::fseek(file, 0, SEEK_END);
            r[0] = static_cast<uint32_t>(position);
            r[1] = static_cast<uint32_t>(std::ftell(file));
            std::fseek(file, position, SEEK_SET);
            break;
        }
        default: break;  // serveFiles does the others
    }
}

// (number, buffer for the name) -> kind, size
void serveFolderEntry(State& state) {
    std::vector<Register>& r = state.registers;
    const std::optional<Disk::Entry> entry = state.disk.entry(r[0]);
    if (!entry) {
        r[0] = kNoEntry;
        r[1] = 0;
        return;
    }

    putText(state, r[1], entry->name);
    r[0] = entry->isFolder ? kFolderEntry : kFileEntry;
    r[1] = static_cast<uint32_t>(entry->size);
}

void serveFiles(State& state, Service service) {
    std::vector<Register>& r = state.registers;
    Disk& disk = state.disk;
    switch (service) {
        case Service::FileOpen: {               // (handle, name, mode) -> success
            constexpr Register kModeCount = 3;  // of Disk::Mode
            r[0] = r[2] < kModeCount && disk.open(r[0], textAt(state, r[1]), static_cast<Disk::Mode>(r[2]));
            break;
        }
        case Service::FileClose: disk.close(r[0]); break;

        // (names) -> success
        case Service::FileDelete: r[0] = disk.remove(textAt(state, r[0])); break;
        case Service::FileRename: r[0] = disk.rename(textAt(state, r[0]), textAt(state, r[1])); break;
        case Service::MakeFolder: r[0] = disk.makeFolder(textAt(state, r[0])); break;
        case Service::ChangeFolder: r[0] = disk.changeFolder(textAt(state, r[0])); break;

        case Service::CurrentFolder: putText(state, r[0], disk.currentFolder()); break;
        case Service::FolderEntry: serveFolderEntry(state); break;
        default: serveOpenFile(state, service);
    }
}

// ---- Graphics

// Until GfxEnable the screen has no size, so every point is off it. Such a point is not drawn, and reads as 0.
void serveGraphics(State& state, Service service) {
    std::vector<Register>& r = state.registers;
    Screen& screen = state.outcome.screen;
    const Register x = r[0];
    const Register y = r[1];
    const bool onScreen = x < screen.width && y < screen.height;

    switch (service) {
        case Service::GfxEnable:  // (mode): 320 x 240, or 640 x 480
            screen.width = r[0] == 0 ? 320 : 640;
            screen.height = screen.width / 4 * 3;
            screen.pixels.assign(size_t{screen.width} * screen.height, 0);
            break;
        case Service::GfxClear:  // (shade)
            std::ranges::fill(screen.pixels, static_cast<uint8_t>(r[0]));
            break;
        case Service::GfxPlot:  // (x, y, shade)
            if (onScreen) screen.pixels[y * screen.width + x] = r[2];
            break;
        case Service::GfxPixel:  // (x, y) -> shade
            r[0] = onScreen ? screen.pixels[y * screen.width + x] : 0;
            break;
        default: break;  // of another group
    }
}

// ---- Tasks

// The running task's stacks always live in State::task, to which the interpreter keeps a reference. So a switch moves
// them out and moves the other task's in.
uint32_t switchTask(State& state, uint8_t number) {
    state.task.resumeAt = state.at + 1;
    if (number == state.taskNumber) return state.task.resumeAt;
    if (!state.suspended.contains(number)) fault(fmt::format("switch to task {}, which was never created", number));

    state.suspended[state.taskNumber] = std::move(state.task);
    state.task = std::move(state.suspended.extract(number).mapped());
    state.taskNumber = number;
    return state.task.resumeAt;
}

// Gives the instruction to go on with.
uint32_t serveTasks(State& state, Service service) {
    std::vector<Register>& r = state.registers;
    const auto number = static_cast<uint8_t>(r[0]);
    switch (service) {
        case Service::TaskCreate:  // (number, address of its sub). It replaces a suspended task of that number.
            state.suspended[number] = {.resumeAt = state.instructionAt(r[1])};
            break;
        case Service::TaskSwitch: return switchTask(state, number);
        case Service::CallDepth: r[0] = state.task.returns.size(); break;
        default: break;  // of another group
    }
    return state.at + 1;
}

}  // namespace

uint32_t serve(State& state, Service service) {
    switch (groupOf(service)) {
        case ServiceGroup::System: serveSystem(state, service); break;
        case ServiceGroup::Floats: serveFloats(state, service); break;
        case ServiceGroup::Files: serveFiles(state, service); break;
        case ServiceGroup::Graphics: serveGraphics(state, service); break;
        case ServiceGroup::Tasks: return serveTasks(state, service);
    }
    return state.at + 1;
}

}  // namespace poly8::vm
