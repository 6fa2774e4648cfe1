// Prints an assembled program for 64tass, ca65 or GNU as, which then make the very same image. Macros are expanded and
// every instruction has its final form, so nothing is left for the other assembler to choose. The text has no
// addresses of code and no line numbers: a small change to a program makes a small change here.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/assembler/formats/image.hpp"
#include "backends/assembler/formats/output.hpp"
#include "backends/assembler/formats/spelling.hpp"

namespace poly8::assembler {
namespace {

constexpr size_t kBytesPerLine = 16;

struct Dialect {
    Syntax syntax;
    std::string_view comment;
    std::array<std::string_view, 4> data;  // by size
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

// A file's name as one word of a shell's command, on one line, that no tool takes for an option.
std::string shellWord(std::string_view name) {
    const auto isPlain = [](char each) {
        return std::isalnum(static_cast<unsigned char>(each)) != 0 || each == '_' || each == '.' || each == '-';
    };
    const std::string folder = name.starts_with('-') || name.starts_with('@') ? "./" : "";
    if (std::ranges::all_of(name, isPlain)) return folder + std::string(name);

    std::string word = "'" + folder;
    for (const char character : name) {
        if (character == '\'')
            word += R"('\'')";
        else if (character == '\n' || character == '\r')
            word += character == '\n' ? R"('$'\n'')" : R"('$'\r'')";
        else
            word += character;
    }
    return word + "'";
}

class Printer {
public:
    Printer(const Assembled& program, const Sources& sources, const TextOptions& chosen)
        : assembled(program),
          options(chosen),
          dialect(!program.program.machine.is6502() ? kGnu
                  : chosen.ca65                     ? kCa65
                                                    : kTass64),
          speller(program, dialect.syntax),
          follower(sources),
          plan(planImage(program)) {}

    std::vector<OutputFile> run() {
        addOpening();
        addEquates();
        addImage();
        if (is(Syntax::Ca65)) text += "\n    .segment \"BSS\"\n";
        for (const PlacedSegment& segment : assembled.segments)
            if (!segment.lines.empty() && (!segment.stored || segment.size == 0)) addRoom(segment);
        std::vector<OutputFile> files{{".asm", std::move(text)}};
        if (is(Syntax::Ca65)) files.push_back({".cfg", std::string(kCa65Configuration)});
        if (is(Syntax::Gnu))
            files.push_back(
                {".ld",
                 fmt::format("{}\nSECTIONS {{\n{}}}\n",
                             plan.suffix == ".elf" ? "ENTRY(prog8_entrypoint)" : "OUTPUT_FORMAT(binary)", script)});
        return files;
    }

private:
    bool is(Syntax syntax) const { return dialect.syntax == syntax; }

    void comment(std::string_view words) { text += fmt::format("{} {}\n", dialect.comment, words); }
    void statement(std::string_view word, std::string_view operands) {
        text += fmt::format("    {} {}\n", word, operands);
    }

    bool needs65C02() const {
        return assembled.program.machine.cpu == Cpu::Wdc65C02 ||
               std::ranges::any_of(assembled.segments, [](const PlacedSegment& segment) {
                   return std::ranges::any_of(segment.lines, [](const Line& line) {
                       return line.kind == LineKind::Instruction &&
                              !isa::encode(Cpu::Mos6502, mnemonicOf(line.instruction), modeOf(line.instruction));
                   });
               });
    }

    void addOpening() {
        comment(fmt::format("Made by poly8 for {}. To assemble it:", assembled.program.machine.name));
        const std::string name = shellWord(options.name);
        if (is(Syntax::Tass64)) {
            comment(fmt::format("  64tass {2} -o {0}{1} {0}.asm\n", name, plan.suffix,
                                plan.hasLoadAddress ? "--cbm-prg" : "--nostart"));
            statement(".cpu", needs65C02() ? "\"w65c02\"" : "\"6502\"");
        } else if (is(Syntax::Ca65)) {
            comment(fmt::format("  ca65 -o {0}.o {0}.asm && ld65 -C {0}.cfg -o {0}{1} {0}.o\n", name, plan.suffix));
            statement(".setcpu", needs65C02() ? "\"65C02\"" : "\"6502\"");
        } else {
            comment(fmt::format(
                "  m68k-linux-gnu-as -m68000 -o {0}.o {0}.asm && m68k-linux-gnu-ld -N -T {0}.ld -o {0}{1} {0}.o\n",
                name, plan.suffix));
            statement(".globl", "prog8_entrypoint");
        }
    }

    // ca65 must know that an address is in zero page before it meets it.
    bool isLabel(SymbolId symbol) const {
        return speller.segmentOf(symbol) != nullptr && (is(Syntax::Gnu) || assembled.value(symbol) > 0xff);
    }

    void addEquates() {
        std::set<SymbolId> used;
        for (const PlacedSegment& segment : assembled.segments)
            for (const Line& line : segment.lines)
                for (const Expression& each :
                     {line.value, line.instruction.operands[0].expression, line.instruction.operands[1].expression})
                    for (const SymbolId symbol : {each.symbol, each.minus})
                        if (symbol < SymbolId::Here && !isLabel(symbol)) used.insert(symbol);
        std::set<std::string> lines;
        for (const SymbolId symbol : used) {
            const std::optional<Expression>& definition = assembled.program[symbol].definition;
            const int64_t value = assembled.value(symbol).value_or(0);
            const bool isSymbolic = definition && *definition == address(definition->symbol, definition->addend) &&
                                    definition->symbol < SymbolId::Here && isLabel(definition->symbol) && value > 0xff;
            lines.insert(fmt::format("{} = {}\n", speller.name(symbol),
                                     isSymbolic ? speller.expression(*definition, {}) : speller.number(value)));
        }
        text += '\n';
        for (const std::string& line : lines) text += line;
    }

    void addImage() {
        position = plan.origin;
        if (is(Syntax::Tass64)) text += fmt::format("\n* = {}\n", speller.number(position));
        for (const ImagePiece& piece : plan.pieces) {
            const bool isLoadAddress = plan.hasLoadAddress && &piece == plan.pieces.data();
            if (isLoadAddress && is(Syntax::Tass64)) continue;
            text += '\n';
            if (piece.segment != nullptr) {
                addStored(*piece.segment);
                continue;
            }
            comment(piece.purpose);
            if (is(Syntax::Gnu)) beginSection("padding", position, position, true);
            addBytes(piece.bytes);
            if (!isLoadAddress) position += static_cast<uint32_t>(piece.bytes.size());
        }
    }

    void beginSection(std::string name, uint32_t start, uint32_t storedAt, bool stored) {
        std::erase(name, ' ');
        name = fmt::format(".p8_{}_{}", ++sections, name);
        statement(".section", fmt::format("{},\"{}\",@{}", name, stored ? "ax" : "aw", stored ? "progbits" : "nobits"));
        script += fmt::format("    {0} 0x{1:x} {2}: AT(0x{3:x}) SUBALIGN(1) {{ *({0}) }}\n", name, start,
                              stored ? "" : "(NOLOAD) ", storedAt);
    }

    // A line may run at another address than the one where the file has it.
    void addStored(const PlacedSegment& segment) {
        if (is(Syntax::Gnu)) beginSection(segment.name, segment.start, segment.storedAt, true);
        int64_t next = is(Syntax::Tass64) ? int64_t{position} : -1;  // the other assembler's address, if it has one
        bool isLogical = false;
        for (const Line& line : segment.lines) {
            if (line.address != next && is(Syntax::Ca65)) statement(".org", speller.number(line.address));
            if (line.address != next && is(Syntax::Tass64)) {
                if (isLogical) text += "    .here\n";
                isLogical = line.address != position + line.offset;
                if (isLogical) statement(".logical", speller.number(line.address));
            }
            addLine(line, segment);
            next = line.address + line.size;
        }
        if (isLogical) text += "    .here\n";
        position += segment.size;
    }

    void addRoom(const PlacedSegment& segment) {
        text += '\n';
        if (is(Syntax::Gnu)) beginSection(segment.name, segment.start, segment.start, false);
        std::optional<uint32_t> next;
        for (const Line& line : segment.lines) {
            if (line.address != next && is(Syntax::Ca65)) statement(".org", speller.number(line.address));
            if (line.address != next && is(Syntax::Tass64)) {
                if (next) text += "    .endv\n";
                statement(".virtual", speller.number(line.address & 0xffff));
            }
            addLine(line, segment);
            next = line.address + line.size;
        }
        if (is(Syntax::Tass64)) text += "    .endv\n";
    }

    void addBytes(std::string_view bytes) {
        if (bytes.size() > kBytesPerLine && bytes.find_first_not_of(bytes[0]) == std::string_view::npos)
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

    void addHeading(const Line& line) {
        const Chunk* chunk = line.chunk;
        if (line.kind != LineKind::Label || line.value.symbol != chunk->owner ||
            assembled.program[chunk->owner].kind != SymbolKind::Sub)
            return;
        text += '\n';
        comment(assembled.qualifiedName(chunk->owner));
        for (const std::string& words : chunk->heading) comment("  " + words);
    }

    void addLine(const Line& line, const PlacedSegment& segment) {
        addHeading(line);
        if (options.sourceLines && !line.handWritten && segment.stored)
            if (const auto quote = follower.next(line)) text += fmt::format("        {} {}\n", dialect.comment, *quote);
        const std::string_view bytes =
            segment.stored ? std::string_view(segment.bytes).substr(line.offset, line.size) : "";
        switch (line.kind) {
            case LineKind::Label:
                if (isLabel(line.value.symbol)) text += speller.name(line.value.symbol) + ":\n";
                break;
            case LineKind::Instruction: addInstruction(line, segment, bytes); break;
            case LineKind::Datum:
                if (line.value.symbol == SymbolId::None && is(Syntax::Gnu))
                    addBytes(bytes);  // a header's checksum is filled in after its line is made
                else
                    statement(dialect.data[line.size - 1], speller.expression(line.value, line));
                break;
            case LineKind::Bytes: addBytes(bytes); break;
            case LineKind::Align:
            case LineKind::Reserve:
                statement(dialect.fill, fmt::format("{}{}", line.size, segment.stored ? ",0" : ""));
                break;
        }
    }

    void addInstruction(const Line& line, const PlacedSegment& segment, std::string_view bytes) {
        const std::string words = speller.instruction(line, segment);
        // ca65 knows these two only as the 65816's.
        if (is(Syntax::Ca65) && (words == "wai" || words == "stp"))
            statement(".byte", fmt::format("${:02x} ; {}", static_cast<uint8_t>(bytes[0]), words));
        else
            text += "    " + words + "\n";
    }

    const Assembled& assembled;
    TextOptions options;
    const Dialect& dialect;
    Speller speller;
    SourceFollower follower;
    ImagePlan plan;
    std::string text;
    std::string script;     // GNU ld's sections
    uint32_t position = 0;  // the image's origin, and how much of it has been written
    uint32_t sections = 0;
};

}  // namespace

std::vector<OutputFile> assemblyFiles(const Assembled& assembled, const Sources& sources, const TextOptions& options) {
    return Printer(assembled, sources, options).run();
}

}  // namespace poly8::assembler
