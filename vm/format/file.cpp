// Writes and reads .p8vm files. One function, `transfer`, walks a Program's fields in the file's order and hands each
// number and text to an archive. The archive is a Writer or a Reader, so the two directions cannot disagree.
//
// A file may be damaged or made by hand. Reading one never allocates more than a fixed multiple of its size, and the
// result is validated before anyone runs it.
#include "vm/format/file.hpp"

#include <fmt/core.h>

#include <type_traits>

#include "support/hash.hpp"

namespace poly8::vm {
namespace {

constexpr std::string_view kMagic = "P8VM";
constexpr size_t kHashSize = 4;

// LEB128 stores 7 bits of a number in each byte, the lowest first. The top bit is set in every byte but the last.
constexpr int kBitsPerByte = 7;
constexpr uint8_t kMoreBytes = 0x80;
constexpr uint8_t kValueBits = 0x7f;

std::string hashOf(std::string_view bytes) {
    const uint32_t hash = hashBytes(bytes);
    return {static_cast<char>(hash), static_cast<char>(hash >> 8), static_cast<char>(hash >> 16),
            static_cast<char>(hash >> 24)};
}

// The layout of each record. `Record` is const when writing. The order of the fields here is the released format.
template <typename Archive, typename Record>
void transfer(Archive& archive, Record& it) {
    using Plain = std::remove_const_t<Record>;
    const auto fields = [&](auto&... each) { (transfer(archive, each), ...); };

    if constexpr (std::is_integral_v<Plain> || std::is_enum_v<Plain>) {
        archive.number(it);
    } else if constexpr (std::is_same_v<Plain, std::string>) {
        archive.text(it);
    } else if constexpr (std::is_same_v<Plain, Instruction>) {
        fields(it.opcode, it.fields[0], it.fields[1], it.fields[2], it.fields[3], it.location);
    } else if constexpr (std::is_same_v<Plain, Location>) {
        fields(it.file, it.line, it.column, it.sub, it.caller);
    } else if constexpr (std::is_same_v<Plain, Segment>) {
        fields(it.address, it.bytes);
    } else if constexpr (std::is_same_v<Plain, CodeAddress>) {
        fields(it.address, it.instruction);
    } else if constexpr (std::is_same_v<Plain, Sub>) {
        fields(it.name, it.first);
    } else if constexpr (std::is_same_v<Plain, Variable> || std::is_same_v<Plain, ConstantData>) {
        fields(it.name, it.address, it.size);
    } else if constexpr (std::is_same_v<Plain, Program>) {
        fields(it.memorySize, it.entry, it.code, it.registers, it.data, it.codeAddresses, it.names, it.locations,
               it.subs, it.variables);
    } else {
        // A vector. The Reader gives it its length, so that there are elements to read into.
        archive.length(it);
        for (auto& element : it) transfer(archive, element);
    }
}

struct Writer {
    std::string bytes;

    void number(auto value) {
        auto rest = static_cast<uint64_t>(value);
        for (; rest > kValueBits; rest >>= kBitsPerByte) bytes += static_cast<char>(rest | kMoreBytes);
        bytes += static_cast<char>(rest);
    }

    void length(const auto& list) { number(list.size()); }

    void text(const std::string& value) {
        length(value);
        bytes += value;
    }
};

// After a failure every list that is read stays empty, so the walk soon ends, and the caller checks only once.
struct Reader {
    std::string_view rest;
    bool failed = false;

    template <typename Number>
    void number(Number& into) {
        uint64_t value = 0;
        for (int shift = 0; shift < 64 && !rest.empty(); shift += kBitsPerByte) {
            const auto byte = static_cast<uint8_t>(rest.front());
            rest.remove_prefix(1);
            value |= static_cast<uint64_t>(byte & kValueBits) << shift;
            if ((byte & kMoreBytes) != 0) continue;

            into = static_cast<Number>(value);
            failed |= static_cast<uint64_t>(into) != value;  // too large for its field
            return;
        }
        failed = true;
    }

    // Every element takes a byte at least, which bounds what a false length can make us allocate.
    void length(auto& list) {
        size_t count = 0;
        number(count);
        failed |= count > rest.size();
        if (!failed) list.resize(count);
    }

    void text(std::string& into) {
        length(into);
        const size_t copied = rest.copy(into.data(), into.size());
        rest.remove_prefix(copied);
    }
};

uint32_t versionNeededBy(const Program& program) {
    const auto isNewTrap = [](const Instruction& each) {
        return each.opcode == Opcode::Trap && each.fields[3] > static_cast<uint32_t>(Fault::Unreachable);
    };
    return !program.constants.empty() || std::ranges::any_of(program.code, isNewTrap) ? 2 : 1;
}

}  // namespace

std::string serialize(const Program& program) {
    Writer writer{std::string(kMagic)};
    const uint32_t version = versionNeededBy(program);
    writer.number(version);
    transfer(writer, program);
    if (version >= 2) transfer(writer, program.constants);
    return writer.bytes + hashOf(writer.bytes);
}

std::optional<Program> deserialize(std::string_view bytes, std::string& fault) {
    const auto refuse = [&](std::string reason) {
        fault = std::move(reason);
        return std::nullopt;
    };

    // The version is checked before the hash, which a later format is free to change.
    if (!bytes.starts_with(kMagic)) return refuse("is not a poly8 bytecode file");
    Reader reader{bytes.substr(kMagic.size())};
    uint32_t version = 0;
    reader.number(version);
    if (version > kFormatVersion)
        return refuse(fmt::format("has bytecode version {}, and this poly8 reads up to version {}: use a newer poly8",
                                  version, kFormatVersion));

    const bool hashMatches =
        reader.rest.size() >= kHashSize && bytes.ends_with(hashOf(bytes.substr(0, bytes.size() - kHashSize)));
    if (!hashMatches) return refuse("is damaged or cut off: build it again");
    reader.rest.remove_suffix(kHashSize);

    // The hash catches accidents, but anyone can compute it, so the contents are still checked. Versions start at 1.
    Program program;
    transfer(reader, program);
    if (version >= 2) transfer(reader, program.constants);
    if (version == 0 || reader.failed || !reader.rest.empty()) return refuse("is damaged: build it again");
    if (const std::string flaw = validate(program); !flaw.empty()) return refuse("is damaged: it has " + flaw);
    return program;
}

}  // namespace poly8::vm
