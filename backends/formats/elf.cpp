// The file is big-endian ELF32, as the System V ABI describes it, in this order:
//
//     file header
//     program headers   one for each segment; a loader reads only these
//     body              the segments' bytes, the symbol table, the string table
//     section headers   the null one, one for each segment, .symtab, .strtab; debuggers read these
//
// A segment that is not stored has no bytes in the body, and so the loader clears it. One string table holds the names
// of both sections and symbols. The records are written field by field, because the host's byte order may differ.
#include "backends/formats/elf.hpp"

#include <elf.h>

#include "backends/formats/byte_order.hpp"

namespace poly8::formats {
namespace {

// EF_M68K_M68000, which tells a disassembler to allow no instruction of a later CPU.
constexpr uint32_t kPlain68000 = 0x01000000;

// Fields of one size, in order.
std::string fields(size_t size, std::initializer_list<size_t> values) {
    std::string bytes;
    for (const size_t value : values) bytes += bigEndian(value, size);
    return bytes;
}

// The fields of Elf32_Shdr, all of four bytes.
struct Section {
    size_t name = 0;  // an offset in the string table
    size_t type = SHT_NULL;
    size_t flags = 0;
    size_t address = 0;
    size_t offset = 0;  // in the file
    size_t size = 0;
    size_t link = 0;  // of a symbol table: the section with its names
    size_t info = 0;  // of a symbol table: the number of its first global symbol
    size_t alignment = 1;
    size_t entrySize = 0;
};

size_t symbolType(SymbolKind kind) {
    if (kind == SymbolKind::Sub) return STT_FUNC;
    return kind == SymbolKind::Variable ? STT_OBJECT : STT_NOTYPE;
}

// The subtraction wraps for an address below the start.
bool holds(const PlacedSegment& segment, uint32_t address) { return address - segment.start < segment.size; }

class Writer {
public:
    explicit Writer(const Assembled& program) : assembled(program) {
        for (const PlacedSegment& segment : assembled.segments)
            if (segment.size != 0) segments.push_back(&segment);
    }

    std::string run() {
        addSection({.alignment = 0});
        for (const PlacedSegment* segment : segments) addSegment(*segment);
        addTables();
        return fileHeader() + programHeaders + body + sectionHeaders;
    }

private:
    size_t bodyStart() const { return sizeof(Elf32_Ehdr) + segments.size() * sizeof(Elf32_Phdr); }
    size_t stringTableSection() const { return segments.size() + 2; }

    // Gives the name's offset in the string table.
    size_t addName(std::string_view name) {
        const size_t offset = names.size();
        names += name;
        names += '\0';
        return offset;
    }

    // Gives the bytes' offset in the file. What follows them starts at a multiple of four, as ELF's tables must.
    size_t addToBody(const std::string& bytes) {
        const size_t offset = bodyStart() + body.size();
        body += bytes;
        body.resize((body.size() + 3) & ~size_t{3});
        return offset;
    }

    void addSection(const Section& section) {
        sectionHeaders += fields(4, {section.name, section.type, section.flags, section.address, section.offset,
                                     section.size, section.link, section.info, section.alignment, section.entrySize});
    }

    void addSegment(const PlacedSegment& segment) {
        const size_t offset = addToBody(segment.bytes);

        // Code and data share segments, so each has every permission. The physical address is where the loader puts
        // the bytes, which differs from the virtual one for data that start-up code copies.
        const uint32_t physical = segment.stored ? segment.storedAt : segment.start;
        constexpr size_t kAnyAlignment = 1;
        programHeaders += fields(4, {PT_LOAD, offset, segment.start, physical, segment.bytes.size(), segment.size,
                                     PF_R | PF_W | PF_X, kAnyAlignment});

        // `objdump -d` shows only the sections that are marked as code.
        const bool isCode = holds(segment, assembled.entry());
        addSection({.name = addName(isCode ? ".text" : "." + segment.name),
                    .type = segment.stored ? size_t{SHT_PROGBITS} : size_t{SHT_NOBITS},
                    .flags = SHF_ALLOC | SHF_WRITE | (isCode ? SHF_EXECINSTR : 0U),
                    .address = segment.start,
                    .offset = offset,
                    .size = segment.size});
    }

    // A device register or other fixed address lies in no section, and is an absolute symbol.
    size_t sectionHolding(uint32_t address) const {
        for (size_t at = 0; at < segments.size(); ++at)
            if (holds(*segments[at], address)) return at + 1;
        return SHN_ABS;
    }

    // The null symbol, and then each sub, variable and label as a global one.
    std::string symbolTable() {
        std::string table(sizeof(Elf32_Sym), '\0');
        for (size_t number = 0; number < assembled.program.symbols.size(); ++number) {
            const auto id = static_cast<SymbolId>(number);
            const Symbol& symbol = assembled.program[id];
            const std::optional<int64_t> value = assembled.value(id);
            if (!value || !namesPlace(symbol)) continue;

            const auto address = static_cast<uint32_t>(*value);
            table += fields(4, {addName(assembled.qualifiedName(id)), address, symbol.size});
            table += fields(1, {STB_GLOBAL << 4 | symbolType(symbol.kind), STV_DEFAULT});
            table += fields(2, {sectionHolding(address)});
        }
        return table;
    }

    void addTables() {
        const std::string symbols = symbolTable();
        addSection({.name = addName(".symtab"),
                    .type = SHT_SYMTAB,
                    .offset = addToBody(symbols),
                    .size = symbols.size(),
                    .link = stringTableSection(),
                    .info = 1,
                    .alignment = 4,
                    .entrySize = sizeof(Elf32_Sym)});

        // The string table holds its own name, so it is complete only after that.
        const size_t ownName = addName(".strtab");
        addSection({.name = ownName, .type = SHT_STRTAB, .offset = addToBody(names), .size = names.size()});
    }

    // The fields of Elf32_Ehdr.
    std::string fileHeader() const {
        std::string header = ELFMAG + fields(1, {ELFCLASS32, ELFDATA2MSB, EV_CURRENT});
        header.resize(EI_NIDENT);

        const size_t programHeadersAt = sizeof(Elf32_Ehdr);
        const size_t sectionHeadersAt = bodyStart() + body.size();
        const size_t sectionCount = stringTableSection() + 1;
        header += fields(2, {ET_EXEC, EM_68K});
        header += fields(4, {EV_CURRENT, assembled.entry(), programHeadersAt, sectionHeadersAt, kPlain68000});
        header += fields(2, {sizeof(Elf32_Ehdr), sizeof(Elf32_Phdr), segments.size(), sizeof(Elf32_Shdr), sectionCount,
                             stringTableSection()});
        return header;
    }

    const Assembled& assembled;
    std::vector<const PlacedSegment*> segments;  // those that are not empty
    std::string programHeaders;
    std::string body;
    std::string sectionHeaders;
    std::string names = std::string(1, '\0');  // offset 0 is the empty name
};

}  // namespace

std::string elfImage(const Assembled& assembled) { return Writer(assembled).run(); }

}  // namespace poly8::formats
