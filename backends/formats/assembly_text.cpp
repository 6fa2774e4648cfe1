// Prints an assembled program for 64tass, ca65 or GNU as. Macros are expanded and every instruction has its final form,
// so nothing is left for the other assembler to choose. The text has no addresses of code and no line numbers, so that
// a small change to a program makes a small change here.
//
// The text has four parts: the command that assembles it, the symbols that are not labels (equates), the image's pieces
// in the order of the file, headers and padding included, and the segments that take memory but are not in the file.
//
// A byte's place in the file and the address where it runs can differ, and each assembler says that in its own way:
//
//              the file                       runs elsewhere           takes memory only
//     64tass   one run from `* = origin`      .logical ... .here       .virtual ... .endv
//     ca65     one segment, copied as it is   .org                     .org in the segment BSS
//     GNU as   a section for each piece       AT() in the ld script    a NOLOAD section
#include "backends/formats/assembly_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/formats/image.hpp"
#include "backends/formats/spelling.hpp"
#include "machine/reserved_memory.hpp"
#include "stdlib/names.hpp"
#include "support/text.hpp"

namespace poly8::formats {
namespace {

constexpr size_t kBytesPerLine = 16;

// In bytes. A longer source line is cut in its quotation, since a whole table may stand on one line.
constexpr size_t kLongestQuote = 160;

struct Dialect {
    Syntax syntax;
    std::string_view comment;
    std::array<std::string_view, 4> data;  // the directives for values of 1 to 4 bytes
    std::string_view fill;
};

constexpr Dialect kTass64{Syntax::Tass64, ";", {".byte", ".word", ".long", ".dword"}, ".fill"};
constexpr Dialect kCa65{Syntax::Ca65, ";", {".byte", ".word", ".faraddr", ".dword"}, ".res"};
constexpr Dialect kGnu{Syntax::Gnu, "|", {".byte", ".word", "", ".long"}, ".skip"};

constexpr std::string_view kCa65Configuration =
    R"(# The assembly text sets every address itself, so the linker only copies its bytes.
MEMORY {
    IMAGE: start = 0, size = $20000, file = %O;
    VARIABLES: start = 0, size = $20000, file = "";
}
SEGMENTS {
    CODE: load = IMAGE, type = rw;
    BSS: load = VARIABLES, type = bss;
}
)";

const Dialect& dialectFor(const Machine& machine, const TextOptions& options) {
    if (!machine.is6502()) return kGnu;
    return options.ca65 ? kCa65 : kTass64;
}

// A file's name as one word of a shell's command, on one line, that no tool takes for an option.
std::string shellWord(std::string_view name) {
    // After `@`, these tools expect a file of further arguments.
    const std::string folder = name.starts_with('-') || name.starts_with('@') ? "./" : "";

    const auto isPlain = [](char each) {
        return std::isalnum(static_cast<unsigned char>(each)) != 0 || each == '_' || each == '.' || each == '-';
    };
    if (std::ranges::all_of(name, isPlain)) return folder + std::string(name);

    // Nothing can be escaped inside single quotes, so they are closed around each of these. A real line end would
    // also end the comment that the command stands in.
    std::string word = "'" + folder;
    for (const char character : name) {
        switch (character) {
            case '\'': word += R"('\'')"; break;
            case '\n': word += R"('$'\n'')"; break;
            case '\r': word += R"('$'\r'')"; break;
            default: word += character;
        }
    }
    return word + "'";
}

// Inline assembly may switch to the 65C02 in a program for a 6502 machine.
bool needs65C02(const Assembled& assembled) {
    const auto isOnlyOn65C02 = [](const Line& line) {
        return line.kind == LineKind::Instruction &&
               !isa::encode(Cpu::Mos6502, assembler::mnemonicOf(line.instruction), assembler::modeOf(line.instruction));
    };
    const auto hasOne = [&](const PlacedSegment& segment) { return std::ranges::any_of(segment.lines, isOnlyOn65C02); };
    return assembled.program.machine.cpu == Cpu::Wdc65C02 || std::ranges::any_of(assembled.segments, hasOne);
}

// Gives the source line that an instruction came from, whenever it is another than that of the instruction before.
class SourceQuoter {
public:
    explicit SourceQuoter(const Sources& texts) : sources(texts) {}

    std::optional<std::string_view> next(const Line& line) {
        if (!line.span.valid() || line.kind == LineKind::Align) return std::nullopt;

        // Sources::position would count the column as well, which is not needed.
        const std::vector<uint32_t>& starts = sources.file(line.span.file).lineStarts;
        const auto number = static_cast<uint32_t>(std::ranges::upper_bound(starts, line.span.begin) - starts.begin());
        const Place place{line.span.file, number, line.span.inlinedAt};
        if (place == quoted) return std::nullopt;
        quoted = place;

        const std::string_view text = trim(sources.line(place.file, number));
        if (text.size() <= kLongestQuote) return text;
        size_t end = kLongestQuote;
        while (isContinuationByte(text[end])) --end;
        return text.substr(0, end);
    }

private:
    struct Place {
        FileId file = FileId::None;
        uint32_t line = 0;
        InlineSiteId inlinedAt = InlineSiteId::None;  // two inlined copies of a line are each quoted

        bool operator==(const Place&) const = default;
    };

    const Sources& sources;
    Place quoted;
};

class Printer {
public:
    Printer(const Assembled& program, const Sources& sources, const TextOptions& chosen)
        : assembled(program),
          options(chosen),
          dialect(dialectFor(program.program.machine, chosen)),
          speller(program, dialect.syntax),
          quoter(sources),
          plan(planImage(program)) {}

    std::vector<OutputFile> run() {
        addOpening();
        addEquates();
        addImage();

        // A stored segment of no bytes is not in the image, but may have labels.
        if (is(Syntax::Ca65)) text += "\n    .segment \"BSS\"\n";
        for (const PlacedSegment& segment : assembled.segments)
            if (!segment.lines.empty() && (!segment.stored || segment.size == 0)) addUnstored(segment);

        std::vector<OutputFile> files{{".asm", std::move(text)}};
        if (is(Syntax::Ca65)) files.push_back({".cfg", std::string(kCa65Configuration)});
        if (is(Syntax::Gnu)) {
            const char* format = plan.layout == ImageLayout::Elf ? "ENTRY(prog8_entrypoint)" : "OUTPUT_FORMAT(binary)";
            files.push_back({".ld", fmt::format("{}\nSECTIONS {{\n{}}}\n", format, linkerSections)});
        }
        return files;
    }

private:
    enum class Storage : uint8_t { InFile, MemoryOnly };

    bool is(Syntax syntax) const { return dialect.syntax == syntax; }

    void comment(std::string_view words) { text += fmt::format("{} {}\n", dialect.comment, words); }
    void statement(std::string_view word, std::string_view operands) {
        text += fmt::format("    {} {}\n", word, operands);
    }

    void addOpening() {
        comment(fmt::format("Made by poly8 for {}. To assemble it:", assembled.program.machine.name));
        const std::string name = shellWord(options.name);
        if (is(Syntax::Tass64)) {
            comment(fmt::format("  64tass {2} -o {0}{1} {0}.asm\n", name, plan.suffix,
                                plan.hasLoadAddress() ? "--cbm-prg" : "--nostart"));
            statement(".cpu", needs65C02(assembled) ? "\"w65c02\"" : "\"6502\"");
        } else if (is(Syntax::Ca65)) {
            comment(fmt::format("  ca65 -o {0}.o {0}.asm && ld65 -C {0}.cfg -o {0}{1} {0}.o\n", name, plan.suffix));
            statement(".setcpu", needs65C02(assembled) ? "\"65C02\"" : "\"6502\"");
        } else {
            comment(fmt::format(
                "  m68k-linux-gnu-as -m68000 -o {0}.o {0}.asm && m68k-linux-gnu-ld -N -T {0}.ld -o {0}{1} {0}.o\n",
                name, plan.suffix));
            statement(".globl", library::kEntryPointLabel);
        }
    }

    // Whether the symbol is printed as a label where it stands, and not as an equate at the top. ca65 reads the text
    // once, and must know that an address is in zero page before it meets it in an instruction.
    bool isLabel(SymbolId symbol) const {
        if (!isSymbol(symbol) || speller.segmentOf(symbol) == nullptr) return false;
        return is(Syntax::Gnu) || assembled.value(symbol) > kZeroPage.last;
    }

    // `name = label+2` if the symbol was defined so, which stays true when the label moves. Otherwise a number.
    std::string equate(SymbolId symbol) const {
        const std::optional<Expression>& definition = assembled.program[symbol].definition;
        const int64_t value = assembled.value(symbol).value_or(0);
        const bool isLabelPlusOffset = definition && definition->part == assembler::Part::Whole &&
                                       definition->minus == SymbolId::None && isLabel(definition->symbol);
        const bool isSymbolic = isLabelPlusOffset && value > kZeroPage.last;
        return fmt::format("{} = {}\n", speller.name(symbol),
                           isSymbolic ? speller.expression(*definition, {}) : speller.number(value));
    }

    // Only for the symbols that some line mentions, since the library defines hundreds of registers.
    void addEquates() {
        std::set<SymbolId> used;
        for (const PlacedSegment& segment : assembled.segments)
            for (const Line& line : segment.lines)
                for (const Expression& each :
                     {line.value, line.instruction.operands[0].expression, line.instruction.operands[1].expression})
                    for (const SymbolId symbol : {each.symbol, each.minus})
                        if (isSymbol(symbol) && !isLabel(symbol)) used.insert(symbol);

        // They are sorted by name, because the symbols' numbers change with every edit of the program.
        std::set<std::string> lines;
        for (const SymbolId symbol : used) lines.insert(equate(symbol));
        text += '\n';
        for (const std::string& line : lines) text += line;
    }

    void addImage() {
        position = plan.origin;
        if (is(Syntax::Tass64)) text += fmt::format("\n* = {}\n", speller.number(position));

        for (const ImagePiece& piece : plan.pieces) {
            // 64tass writes the load address itself, given --cbm-prg. It is not loaded, so it has no position.
            const bool isLoadAddress = plan.hasLoadAddress() && &piece == plan.pieces.data();
            if (isLoadAddress && is(Syntax::Tass64)) continue;

            text += '\n';
            if (piece.segment != nullptr) {
                addStored(*piece.segment);
                continue;
            }
            comment(piece.purpose);
            if (is(Syntax::Gnu)) beginSection("padding", position, position, Storage::InFile);
            addBytes(piece.bytes);
            if (!isLoadAddress) position += static_cast<uint32_t>(piece.bytes.size());
        }
    }

    // Each section gets a number, so that GNU ld merges none, and SUBALIGN(1), so that it pads none.
    void beginSection(std::string name, uint32_t start, uint32_t storedAt, Storage storage) {
        const bool isInFile = storage == Storage::InFile;
        std::erase(name, ' ');
        name = fmt::format(".p8_{}_{}", ++sections, name);
        statement(".section", name + (isInFile ? R"(,"ax",@progbits)" : R"(,"aw",@nobits)"));
        linkerSections += fmt::format("    {0} 0x{1:x} {2}: AT(0x{3:x}) SUBALIGN(1) {{ *({0}) }}\n", name, start,
                                      isInFile ? "" : "(NOLOAD) ", storedAt);
    }

    // The address is set only where a line does not run at the one that the other assembler has reached. That happens
    // in data that start-up code copies to RAM, and where inline assembly has a `.logical` of its own.
    void addStored(const PlacedSegment& segment) {
        if (is(Syntax::Gnu)) beginSection(segment.name, segment.start, segment.storedAt, Storage::InFile);

        // ca65's address is whatever the last `.org` left, so a segment always starts with one.
        std::optional<uint32_t> reached;
        if (is(Syntax::Tass64)) reached = position;

        bool isInLogical = false;
        for (const Line& line : segment.lines) {
            if (line.address != reached && is(Syntax::Ca65)) statement(".org", speller.number(line.address));
            if (line.address != reached && is(Syntax::Tass64)) {
                if (isInLogical) text += "    .here\n";
                isInLogical = line.address != position + line.offset;
                if (isInLogical) statement(".logical", speller.number(line.address));
            }
            addLine(line, segment);
            reached = line.address + line.size;
        }
        if (isInLogical) text += "    .here\n";
        position += segment.size;
    }

    void addUnstored(const PlacedSegment& segment) {
        text += '\n';
        if (is(Syntax::Gnu)) beginSection(segment.name, segment.start, segment.start, Storage::MemoryOnly);

        std::optional<uint32_t> reached;
        for (const Line& line : segment.lines) {
            if (line.address != reached && is(Syntax::Ca65)) statement(".org", speller.number(line.address));
            if (line.address != reached && is(Syntax::Tass64)) {
                // An empty segment may stand just past the end of memory, at an address that 64tass refuses.
                if (reached) text += "    .endv\n";
                statement(".virtual", speller.number(line.address & UINT16_MAX));
            }
            addLine(line, segment);
            reached = line.address + line.size;
        }
        if (is(Syntax::Tass64)) text += "    .endv\n";
    }

    void addBytes(std::string_view bytes) {
        // A ROM's unused part would otherwise take thousands of lines.
        const bool isLongRun = bytes.size() > kBytesPerLine && bytes.find_first_not_of(bytes[0]) == bytes.npos;
        if (isLongRun)
            return statement(dialect.fill,
                             fmt::format("{},{}", bytes.size(), speller.number(static_cast<uint8_t>(bytes[0]))));

        for (size_t at = 0; at < bytes.size(); at += kBytesPerLine) {
            std::string values;
            for (const char byte : bytes.substr(at, kBytesPerLine))
                values += fmt::format("{}{}{:02x}", values.empty() ? "" : ",", is(Syntax::Gnu) ? "0x" : "$",
                                      static_cast<uint8_t>(byte));
            statement(dialect.data[0], values);
        }
    }

    // Before the label that starts a sub: its name, and what the code generator has to say about it.
    void addHeading(const Line& line) {
        const assembler::Chunk* chunk = line.chunk;
        const bool startsChunk = line.kind == LineKind::Label && line.value.symbol == chunk->owner;
        if (!startsChunk || assembled.program[chunk->owner].kind != SymbolKind::Sub) return;

        text += '\n';
        comment(assembled.qualifiedName(chunk->owner));
        for (const std::string& words : chunk->heading) comment("  " + words);
    }

    void addLine(const Line& line, const PlacedSegment& segment) {
        addHeading(line);

        // A quotation of inline assembly would only say the same thing twice.
        if (options.sourceLines && !line.handWritten && segment.stored)
            if (const auto quote = quoter.next(line)) text += fmt::format("        {} {}\n", dialect.comment, *quote);

        switch (line.kind) {
            case LineKind::Label:
                if (isLabel(line.value.symbol)) text += speller.name(line.value.symbol) + ":\n";
                break;
            case LineKind::Instruction: addInstruction(line, segment); break;
            case LineKind::Datum:
                // A Mega Drive's checksum is filled into the bytes after its line is made, whose value is still zero.
                if (line.value.symbol == SymbolId::None && is(Syntax::Gnu))
                    addBytes(bytesOf(line, segment));
                else
                    statement(dialect.data[line.size - 1], speller.expression(line.value, line));
                break;
            case LineKind::Bytes: addBytes(bytesOf(line, segment)); break;
            case LineKind::Align:
            case LineKind::Reserve:
                statement(dialect.fill, fmt::format("{}{}", line.size, segment.stored ? ",0" : ""));
                break;
        }
    }

    void addInstruction(const Line& line, const PlacedSegment& segment) {
        const std::string words = speller.instruction(line, segment);

        // ca65 knows these two only as the 65816's.
        if (is(Syntax::Ca65) && (words == "wai" || words == "stp"))
            statement(".byte", fmt::format("${:02x} ; {}", static_cast<uint8_t>(bytesOf(line, segment)[0]), words));
        else
            text += "    " + words + "\n";
    }

    const Assembled& assembled;
    TextOptions options;
    const Dialect& dialect;
    Speller speller;
    SourceQuoter quoter;
    ImagePlan plan;
    std::string text;
    uint32_t position = 0;  // the image's origin, plus the bytes of it that have been printed

    // For GNU ld.
    std::string linkerSections;
    uint32_t sections = 0;
};

}  // namespace

std::vector<OutputFile> assemblyFiles(const Assembled& assembled, const Sources& sources, const TextOptions& options) {
    return Printer(assembled, sources, options).run();
}

}  // namespace poly8::formats
