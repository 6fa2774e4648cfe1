// There is one function to a format, and the comment above it shows the format. Gaps between segments are zeros in a
// file that is loaded, and $ff in a ROM, which is what an erased EPROM holds and a programmer can skip.
#include "backends/formats/image.hpp"

#include <algorithm>
#include <bit>

#include "backends/formats/byte_order.hpp"
#include "backends/formats/elf.hpp"

namespace poly8::formats {
namespace {

constexpr char kErased = '\xff';
constexpr uint32_t kKilobyte = 1024;

std::string padded(std::string text, size_t size) {
    text.resize(size);
    return text;
}

uint32_t endOf(const PlacedSegment& segment) { return segment.storedAt + segment.size; }

class Planner {
public:
    explicit Planner(const Assembled& assembled)
        : machine(assembled.program.machine),
          settings(assembled.program.settings),
          entry(assembled.entry()),
          segments(assembler::storedSegments(assembled)) {}

    ImagePlan run() {
        plan.layout = imageLayout(machine, settings);
        switch (plan.layout) {
            case ImageLayout::Flat:
            case ImageLayout::FlatWithLoadAddress: planFlat(); break;
            case ImageLayout::Rom: planRom(*machine.rom); break;
            case ImageLayout::Xex: planXex(); break;
            case ImageLayout::Pgz: planPgz(); break;
            case ImageLayout::Elf:
                // elf.cpp writes the file, and for the assembly text GNU's linker makes the headers.
                plan.suffix = ".elf";
                for (const PlacedSegment* segment : segments) plan.pieces.push_back({segment});
                break;
        }
        return std::move(plan);
    }

private:
    void addBytes(std::string bytes, std::string purpose) {
        plan.pieces.push_back({.bytes = std::move(bytes), .purpose = std::move(purpose)});
    }

    void addFiller(uint32_t size, char filler) {
        if (size != 0)
            plan.pieces.push_back({.bytes = std::string(size, filler), .purpose = "unused", .isFiller = true});
    }

    // `size` bytes of memory from the address `first`: the segments, with filler between and after them.
    void addMemory(uint32_t first, uint32_t size, char filler) {
        uint32_t done = 0;
        for (const PlacedSegment* segment : segments) {
            // A ROM that is smaller than its address range appears there more than once. The vectors have their
            // address in the last copy, which is why the offset wraps around.
            const uint32_t offset = (segment->storedAt - first) % size;
            addFiller(offset - done, filler);
            plan.pieces.push_back({segment});
            done = offset + segment->size;
        }
        addFiller(size - done, filler);
    }

    const char* suffixOfLoadedFile() const { return settings.outputType == OutputType::Prg ? ".prg" : ".bin"; }

    // [load address: 2 bytes] memory
    void planFlat() {
        plan.suffix = suffixOfLoadedFile();
        plan.origin = segments.empty() ? 0 : segments.front()->storedAt;
        if (plan.hasLoadAddress()) addBytes(littleEndian(plan.origin, 2), "load address");
        if (!segments.empty()) addMemory(plan.origin, endOf(*segments.back()) - plan.origin, '\0');
    }

    // The bytes from the start of the ROM to the end of the program. A 6502's vectors do not count, since they go at
    // the end of a ROM of any size.
    uint32_t usedRom(AddressRange rom) const {
        uint32_t end = 0;
        for (const PlacedSegment* segment : segments)
            if (segment->storedAt != machine.vectors) end = endOf(*segment);
        return end - rom.first;
    }

    void planRom(AddressRange rom) {
        if (settings.outputType == OutputType::Nes) return planNes(rom);

        // ROM chips come in powers of two.
        uint32_t size = rom.size();
        if (const std::optional<uint32_t> smallest = machine.fileFormat.smallestRom)
            size = std::min(size, std::max(std::bit_ceil(usedRom(rom)), *smallest));

        if (settings.outputType == OutputType::Crt) {
            plan.suffix = ".crt";
            addCrtHeaders(rom.first, size);
        } else {
            plan.suffix = ".bin";
            plan.origin = rom.first;
        }
        addMemory(rom.first, size, kErased);
    }

    // NES 2.0: a header of 16 bytes, and the program's ROM in banks of 16 KB. The cartridge is an NROM (mapper 0) with
    // character RAM, so no graphics ROM follows. With one bank, the console sees it at both $8000 and $c000.
    void planNes(AddressRange rom) {
        constexpr uint32_t kBank = 16 * kKilobyte;
        constexpr uint32_t kVectorBytes = 6;
        const bool fitsOneBank = usedRom(rom) + kVectorBytes <= kBank;
        const uint32_t banks = fitsOneBank ? 1 : (rom.size() + kBank - 1) / kBank;

        std::string header = padded("NES\x1a", 16);
        header[4] = static_cast<char>(banks);
        header[6] = settings.horizontalMirroring ? 0 : 1;
        header[7] = 0x08;  // the format's version
        header[11] = 7;    // 64 << 7 bytes of character RAM
        header[12] = 2;    // both NTSC and PAL
        header[15] = 1;    // standard pads

        plan.suffix = ".nes";
        addBytes(std::move(header), "NES 2.0 header");
        addMemory(rom.first, banks * kBank, kErased);
    }

    // A .crt file has a header of 64 bytes for the cartridge, and then one of 16 bytes before each ROM chip.
    void addCrtHeaders(uint32_t first, uint32_t size) {
        constexpr uint32_t kHeaderBytes = 64;
        constexpr uint32_t kNameOffset = 32;
        constexpr uint32_t kVersion = 0x0100;
        constexpr uint32_t kNoBankSwitching = 0;

        // The levels of two lines, which are active low. EXROM maps $8000-$9fff, and GAME with it $a000-$bfff too.
        const char exrom = 0;
        const char game = size > 8 * kKilobyte ? 0 : 1;
        const std::string fields = "C64 CARTRIDGE   " + bigEndian(kHeaderBytes, 4) + bigEndian(kVersion, 2) +
                                   bigEndian(kNoBankSwitching, 2) + exrom + game;
        addBytes(padded(padded(fields, kNameOffset) + "POLY8", kHeaderBytes), "cartridge header");

        // There is one chip, also for 16 KB: VICE takes a second one only at $e000.
        constexpr uint32_t kChipHeaderBytes = 16;
        const std::string romInBankZero = bigEndian(0, 4);
        addBytes(
            "CHIP" + bigEndian(size + kChipHeaderBytes, 4) + romInBankZero + bigEndian(first, 2) + bigEndian(size, 2),
            "chip header");
    }

    // Each run of segments that touch, after the bytes that `header` makes of its first address and its end.
    template <typename Header>
    void addRuns(Header header) {
        for (size_t first = 0; first < segments.size();) {
            size_t end = first + 1;
            while (end < segments.size() && segments[end]->storedAt == endOf(*segments[end - 1])) ++end;

            addBytes(header(segments[first]->storedAt, endOf(*segments[end - 1])), "where the next bytes are loaded");
            for (; first < end; ++first) plan.pieces.push_back({segments[first]});
        }
    }

    // $ff $ff, and for each run: first address, last address, bytes. Atari's DOS starts the program at the address
    // that it finds in $02e0, so one more run loads the entry there.
    void planXex() {
        constexpr uint32_t kRunAddress = 0x2e0;
        const auto header = [](uint32_t first, uint32_t end) {
            return littleEndian(first, 2) + littleEndian(end - 1, 2);
        };

        plan.suffix = ".xex";
        addBytes("\xff\xff", "Atari executable");
        addRuns(header);
        addBytes(header(kRunAddress, kRunAddress + 2) + littleEndian(entry, 2), "run address");
    }

    // "Z", and for each run: address, size, bytes, with numbers of three bytes. A run of no bytes gives the address to
    // start at.
    void planPgz() {
        const auto header = [](uint32_t first, uint32_t end) {
            return littleEndian(first, 3) + littleEndian(end - first, 3);
        };

        plan.suffix = suffixOfLoadedFile();
        addBytes("Z", "Foenix PGZ");
        addRuns(header);
        if (!machine.fileFormat.pgzHasRunAddress) return;
        const uint32_t start = machine.fileFormat.pgzRunAddress.value_or(entry);
        addBytes(header(start, start), "run address");
    }

    const Machine& machine;
    const Settings& settings;
    uint32_t entry;
    std::vector<const PlacedSegment*> segments;  // the stored ones, by address
    ImagePlan plan;
};

}  // namespace

ImagePlan planImage(const Assembled& assembled) { return Planner(assembled).run(); }

OutputFile imageFile(const Assembled& assembled) {
    const ImagePlan plan = planImage(assembled);
    if (plan.layout == ImageLayout::Elf) return {plan.suffix, elfImage(assembled)};

    OutputFile file{plan.suffix};
    for (const ImagePiece& piece : plan.pieces)
        file.content += piece.segment != nullptr ? piece.segment->bytes : piece.bytes;
    return file;
}

void completeHeader(Assembled& assembled) {
    // Offsets in the ROM, whose first segment opens with the vectors and Sega's header.
    constexpr size_t kChecksum = 0x18e;
    constexpr size_t kLastAddress = 0x1a4;
    constexpr size_t kHeaderEnd = 0x200;
    if (assembled.program.settings.outputType != OutputType::MegaDrive) return;
    std::string& head = assembled.segments[0].bytes;
    if (head.size() < kHeaderEnd) return;

    // The checksum is the sum of all big-endian words after the header, modulo 65536.
    const std::string image = imageFile(assembled).content;
    uint32_t sum = 0;
    for (size_t at = kHeaderEnd; at < image.size(); ++at)
        sum += static_cast<uint8_t>(image[at]) << (at % 2 == 0 ? 8 : 0);

    head.replace(kChecksum, 2, bigEndian(sum, 2));
    head.replace(kLastAddress, 4, bigEndian(image.size() - 1, 4));
}

}  // namespace poly8::formats
