// Each segment becomes one section and one loadable part of a big-endian ELF32 file. The loader clears the segments
// that are not stored. Subs, variables and labels go in the symbol table, for debuggers and disassemblers.
#include "backends/assembler/formats/m68k_elf.hpp"

#include <elf.h>

namespace poly8::assembler {
namespace {

void put(std::string& out, int size, std::initializer_list<size_t> values) {
    for (const size_t value : values)
        for (int byte = size - 1; byte >= 0; --byte) out += static_cast<char>(value >> 8 * byte);
}

size_t addName(std::string& table, std::string_view name) {
    const size_t offset = table.size();
    (table += name) += '\0';
    return offset;
}

using Segments = std::vector<const PlacedSegment*>;

size_t sectionHolding(const Segments& segments, uint32_t address) {
    for (size_t at = 0; at < segments.size(); ++at)
        if (address - segments[at]->start < segments[at]->size) return at + 1;
    return SHN_ABS;
}

std::string symbolTable(const Assembled& assembled, const Segments& segments, std::string& names) {
    std::string table(sizeof(Elf32_Sym), '\0');
    for (size_t number = 0; number < assembled.program.symbols.size(); ++number) {
        const auto id = static_cast<SymbolId>(number);
        const Symbol& symbol = assembled.program[id];
        const auto value = assembled.value(id);
        const bool isSub = symbol.kind == SymbolKind::Sub;
        const bool isVariable = symbol.kind == SymbolKind::Variable;
        if (!value || !(isSub || isVariable || symbol.kind == SymbolKind::Label)) continue;
        const auto address = static_cast<uint32_t>(*value);
        const size_t type = isSub ? STT_FUNC : isVariable ? STT_OBJECT : STT_NOTYPE;
        put(table, 4, {addName(names, assembled.qualifiedName(id)), address, symbol.size});
        put(table, 1, {STB_GLOBAL << 4 | type, 0});
        put(table, 2, {sectionHolding(segments, address)});
    }
    return table;
}

}  // namespace

std::string elfImage(const Assembled& assembled) {
    Segments segments;
    for (const PlacedSegment& segment : assembled.segments)
        if (segment.size != 0) segments.push_back(&segment);

    const size_t bodyStart = sizeof(Elf32_Ehdr) + segments.size() * sizeof(Elf32_Phdr);
    std::string loads;
    std::string body;
    std::string names(1, '\0');
    std::string sections(sizeof(Elf32_Shdr), '\0');
    const auto addToBody = [&](const std::string& bytes) {
        const size_t offset = bodyStart + body.size();
        body += bytes;
        body.resize((body.size() + 3) & ~size_t{3});
        return offset;
    };
    for (const PlacedSegment* segment : segments) {
        const bool runs = assembled.entry() - segment->start < segment->size;
        const size_t offset = addToBody(segment->bytes);
        put(loads, 4,
            {PT_LOAD, offset, segment->start, segment->stored ? segment->storedAt : segment->start,
             segment->bytes.size(), segment->size, PF_R | PF_W | PF_X, 1});
        put(sections, 4,
            {addName(names, runs ? ".text" : "." + segment->name),
             size_t{segment->stored ? 1U * SHT_PROGBITS : SHT_NOBITS},
             size_t{SHF_ALLOC | SHF_WRITE | (runs ? SHF_EXECINSTR : 0U)}, segment->start, offset, segment->size, 0, 0,
             1, 0});
    }

    const size_t namesSection = segments.size() + 2;
    const std::string symbols = symbolTable(assembled, segments, names);
    put(sections, 4,
        {addName(names, ".symtab"), SHT_SYMTAB, 0, 0, addToBody(symbols), symbols.size(), namesSection, 1, 4,
         sizeof(Elf32_Sym)});
    const size_t ownName = addName(names, ".strtab");
    put(sections, 4, {ownName, SHT_STRTAB, 0, 0, addToBody(names), names.size(), 0, 0, 1, 0});

    constexpr size_t kPlain68000 = 0x01000000;
    std::string file = ELFMAG;
    put(file, 1, {ELFCLASS32, ELFDATA2MSB, EV_CURRENT});
    file.resize(EI_NIDENT);
    put(file, 2, {ET_EXEC, EM_68K});
    put(file, 4, {EV_CURRENT, assembled.entry(), sizeof(Elf32_Ehdr), bodyStart + body.size(), kPlain68000});
    put(file, 2,
        {sizeof(Elf32_Ehdr), sizeof(Elf32_Phdr), segments.size(), sizeof(Elf32_Shdr), namesSection + 1, namesSection});
    return file + loads + body + sections;
}

}  // namespace poly8::assembler
