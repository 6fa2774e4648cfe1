// One function to a format. Gaps are zeros in a file that is loaded, and $ff in a ROM, as in an erased EPROM.
#include "backends/assembler/formats/image.hpp"

#include <algorithm>
#include <bit>

#include "backends/assembler/formats/m68k_elf.hpp"
#include "backends/assembler/formats/output.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

constexpr char kErased = '\xff';
constexpr uint32_t kKilobyte = 1024;

std::string littleEndian(uint32_t value, size_t size) {
    std::string bytes;
    for (size_t at = 0; at < size; ++at) bytes += static_cast<char>(value >> (8 * at));
    return bytes;
}

std::string bigEndian(uint32_t value, size_t size) {
    std::string bytes = littleEndian(value, size);
    std::ranges::reverse(bytes);
    return bytes;
}

std::string padded(std::string text, size_t size) {
    text.resize(size);
    return text;
}

class Planner {
public:
    explicit Planner(const Assembled& assembled)
        : program(assembled.program), machine(program.machine), entry(assembled.entry()) {
        for (const PlacedSegment& segment : assembled.segments)
            if (segment.stored && segment.size != 0) segments.push_back(&segment);
        std::ranges::stable_sort(segments, {}, &PlacedSegment::storedAt);
    }

    ImagePlan run() {
        const OutputType type = program.settings.outputType;
        if (hasOption("--c256-pgz")) {
            foenix();
        } else if (type == OutputType::Xex || hasOption("--atari-xex")) {
            atari();
        } else if (type == OutputType::Elf) {
            plan.suffix = ".elf";
            for (const PlacedSegment* segment : segments) plan.pieces.push_back({segment});
        } else if (machine.rom) {
            rom(type, *machine.rom);
        } else {
            const bool usual =
                type == OutputType::Prg || (type == OutputType::Library && machine.libraryHasLoadAddress);
            loadable(type == OutputType::Prg ? ".prg" : ".bin",
                     (usual || hasOption("--cbm-prg")) && !hasOption("--nostart") && !hasOption("-b"));
        }
        return std::move(plan);
    }

private:
    bool hasOption(std::string_view option) const {
        return std::ranges::count(split(machine.assemblerOptions, ' '), option) != 0;
    }

    void add(std::string bytes, std::string purpose) {
        if (!bytes.empty()) plan.pieces.push_back({nullptr, std::move(bytes), std::move(purpose)});
    }

    static uint32_t endOf(const PlacedSegment& segment) { return segment.storedAt + segment.size; }

    // The end of all but the vectors.
    uint32_t usedEnd() const {
        uint32_t end = 0;
        for (const PlacedSegment* segment : segments)
            if (segment->storedAt != machine.vectors) end = endOf(*segment);
        return end;
    }

    // A ROM that is smaller than its address range appears there more than once, so its vectors wrap around.
    void addMemory(uint32_t first, uint32_t size, char filler) {
        uint32_t done = 0;
        for (const PlacedSegment* segment : segments) {
            const uint32_t offset = (segment->storedAt - first) % size;
            add(std::string(offset - done, filler), "unused");
            plan.pieces.push_back({segment});
            done = offset + segment->size;
        }
        add(std::string(size - done, filler), "unused");
    }

    void loadable(std::string suffix, bool withAddress) {
        plan = {.suffix = std::move(suffix),
                .hasLoadAddress = withAddress,
                .origin = segments.empty() ? 0 : segments.front()->storedAt,
                .loadsGaps = true};
        if (withAddress) add(littleEndian(plan.origin, 2), "load address");
        if (!segments.empty()) addMemory(plan.origin, endOf(*segments.back()) - plan.origin, '\0');
    }

    void rom(OutputType type, AddressRange range) {
        const uint32_t used = usedEnd() - range.first;
        if (type == OutputType::Nes) return nes(range, used);
        uint32_t size = range.size();
        if (!machine.cartridgeSignature.empty() && !machine.vectors)
            size = std::min(size, std::max(std::bit_ceil(used), 8 * kKilobyte));
        if (!machine.is6502()) size = std::min(size, std::max(std::bit_ceil(used), 32 * kKilobyte));
        plan.suffix = type == OutputType::Crt ? ".crt" : ".bin";
        if (type == OutputType::Crt)
            cartridgeHeader(range.first, size);
        else
            plan.origin = range.first;
        addMemory(range.first, size, kErased);
    }

    // NES 2.0: mapper 0, with 8 KB of character RAM, for either television standard.
    void nes(AddressRange range, uint32_t used) {
        constexpr uint32_t kBank = 16 * kKilobyte;
        constexpr uint32_t kVectorBytes = 6;
        const uint32_t banks = used + kVectorBytes <= kBank ? 1 : (range.size() + kBank - 1) / kBank;
        plan.suffix = ".nes";
        std::string header = padded("NES\x1a", 16);
        header[4] = static_cast<char>(banks);
        header[6] = program.settings.horizontalMirroring ? 0 : 1;
        header[7] = 0x08;  // the format's version
        header[11] = 7;    // 64 << 7 bytes of character RAM
        header[12] = 2;    // both NTSC and PAL
        header[15] = 1;    // standard pads
        add(std::move(header), "NES 2.0 header");
        addMemory(range.first, banks * kBank, kErased);
    }

    // A normal cartridge: EXROM is active, and for 16 KB so is GAME.
    void cartridgeHeader(uint32_t first, uint32_t size) {
        const std::string lines{'\0', static_cast<char>(size > 8 * kKilobyte ? 0 : 1)};
        add(padded(padded("C64 CARTRIDGE   " + bigEndian(64, 4) + bigEndian(0x100, 2) + bigEndian(0, 2) + lines, 32) +
                       "POLY8",
                   64),
            "cartridge header");

        // One packet, also for 16 KB: VICE takes a second one only at $e000.
        constexpr uint32_t kPacketHeader = 16;
        add("CHIP" + bigEndian(size + kPacketHeader, 4) + bigEndian(0, 4) + bigEndian(first, 2) + bigEndian(size, 2),
            "chip header");
    }

    // Segments that touch are loaded as one.
    template <typename Header>
    void addRuns(Header header) {
        for (size_t first = 0, end = 0; first < segments.size(); first = end) {
            for (end = first + 1; end < segments.size() && segments[end]->storedAt == endOf(*segments[end - 1]);) ++end;
            add(header(segments[first]->storedAt, endOf(*segments[end - 1])), "where the next bytes are loaded");
            for (size_t at = first; at < end; ++at) plan.pieces.push_back({segments[at]});
        }
    }

    void atari() {
        constexpr uint32_t kRunAddress = 0x2e0;
        const auto header = [](uint32_t first, uint32_t end) {
            return littleEndian(first, 2) + littleEndian(end - 1, 2);
        };
        plan.suffix = ".xex";
        add("\xff\xff", "Atari executable");
        addRuns(header);
        add(header(kRunAddress, kRunAddress + 2) + littleEndian(entry, 2), "run address");
    }

    void foenix() {
        constexpr std::string_view kOption = "--output-exec=";
        plan.suffix = program.settings.outputType == OutputType::Prg ? ".prg" : ".bin";
        add("Z", "Foenix PGZ");
        addRuns([](uint32_t first, uint32_t end) { return littleEndian(first, 3) + littleEndian(end - first, 3); });
        for (const std::string_view option : split(machine.assemblerOptions, ' '))
            if (option.starts_with(kOption))
                add(littleEndian(parseNumber(option.substr(kOption.size())).value_or(entry), 3) + littleEndian(0, 3),
                    "run address");
    }

    const Program& program;
    const Machine& machine;
    uint32_t entry;
    std::vector<const PlacedSegment*> segments;  // the stored ones, by address
    ImagePlan plan;
};

}  // namespace

ImagePlan planImage(const Assembled& assembled) { return Planner(assembled).run(); }

OutputFile imageFile(const Assembled& assembled) {
    const ImagePlan plan = planImage(assembled);
    if (plan.suffix == ".elf") return {plan.suffix, elfImage(assembled)};
    OutputFile file{plan.suffix};
    for (const ImagePiece& piece : plan.pieces)
        file.content += piece.segment != nullptr ? piece.segment->bytes : piece.bytes;
    return file;
}

void completeHeader(Assembled& assembled) {
    constexpr size_t kChecksum = 0x18e;
    constexpr size_t kLastAddress = 0x1a4;
    constexpr size_t kHeaderEnd = 0x200;
    if (assembled.program.settings.outputType != OutputType::MegaDrive ||
        assembled.segments[0].bytes.size() < kHeaderEnd)
        return;
    const std::string image = imageFile(assembled).content;
    uint32_t sum = 0;
    for (size_t at = kHeaderEnd; at < image.size(); ++at)
        sum += static_cast<uint8_t>(image[at]) << (at % 2 == 0 ? 8 : 0);
    assembled.segments[0].bytes.replace(kChecksum, 2, bigEndian(sum, 2));
    assembled.segments[0].bytes.replace(kLastAddress, 4, bigEndian(static_cast<uint32_t>(image.size() - 1), 4));
}

}  // namespace poly8::assembler
