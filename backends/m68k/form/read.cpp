// Reads the text form that text.hpp describes, a line at a time and by recursive descent. Blocks and registers are
// named by their numbers, so nothing needs declaring first.
//
// The text comes from the printer or from tests, so a fault in it is an internal error. A step is one instruction, and
// a Place one of its operands. Lanes are a set of parts of registers, and of flags. A Port is a place with a size. A
// Transfer records what a call or a return does with registers.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "backends/m68k/form/text.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

constexpr uint32_t kConditionCount = 16;

// A position in one line.
class Scanner {
public:
    explicit Scanner(std::string_view line) : line(line), rest(line) {}

    [[noreturn]] void fail(std::string_view expected) const {
        internalError(fmt::format("68000 text: expected {} at '{}' in: {}", expected, rest, line));
    }

    // Skips spaces too.
    bool hasMore() {
        rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
        return !rest.empty();
    }

    bool sees(std::string_view text) const { return rest.starts_with(text); }
    bool seesDigit(size_t ahead = 0) const {
        return ahead < rest.size() && std::isdigit(static_cast<unsigned char>(rest[ahead])) != 0;
    }

    bool accept(std::string_view text) {
        if (!sees(text)) return false;
        rest.remove_prefix(text.size());
        return true;
    }

    void expect(std::string_view text) {
        if (!accept(text)) fail(fmt::format("'{}'", text));
    }

    // A whole word, with the spaces on both sides of it.
    bool acceptWord(std::string_view word) {
        if (!hasMore() || rest.substr(0, rest.find(' ')) != word) return false;
        rest.remove_prefix(word.size());
        hasMore();
        return true;
    }

    // How many characters come before the first of `stops`, or before the end.
    size_t distanceTo(std::string_view stops) const { return std::min(rest.find_first_of(stops), rest.size()); }
    std::string_view peek(size_t count) const { return rest.substr(0, count); }

    std::string_view take(size_t count) {
        const std::string_view taken = peek(count);
        rest.remove_prefix(taken.size());
        return taken;
    }

    template <typename Number>
    Number number() {
        Number value{};
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
        if (error != std::errc{}) fail("a number");
        rest.remove_prefix(static_cast<size_t>(end - rest.data()));
        return value;
    }

    // The 3 of "b3".
    uint32_t numbered(std::string_view prefix) {
        expect(prefix);
        return number<uint32_t>();
    }

private:
    std::string_view line;
    std::string_view rest;
};

class Reader {
public:
    explicit Reader(assembler::Program& symbols) : symbols(symbols) {}

    Routine run(std::string_view text) {
        while (!text.empty()) {
            const size_t length = std::min(text.find('\n'), text.size());
            line = Scanner(text.substr(0, length));
            text.remove_prefix(std::min(length + 1, text.size()));

            if (line.hasMore()) readLine();
            if (line.hasMore()) line.fail("the end of the line");
        }
        return std::move(routine);
    }

private:
    void readLine() {
        if (line.acceptWord("routine"))
            readHeading();
        else if (line.acceptWord("parameters"))
            routine.parameters = readPorts();
        else if (line.acceptWord("results"))
            routine.results = readPorts();
        else if (line.acceptWord("receives"))
            routine.receives = readLanes();
        else if (line.acceptWord("loop"))
            readLoop();
        else if (line.sees("b") && line.seesDigit(1))
            readBlock();
        else
            readStep();
    }

    void readHeading() {
        // The name is skipped, since a Routine has none.
        line.take(line.distanceTo(" "));
        routine.pinned = line.acceptWord("pinned");
        if (line.acceptWord("for-size")) routine.costs = kForSize;
        isLaidOut = line.acceptWord("laid-out");
    }

    void readLoop() {
        if (line.numbered("L") != routine.loops.size()) line.fail("the loops in the order of their numbers");

        Loop loop;
        if (line.acceptWord("header")) loop.header = line.numbered("b");
        if (line.acceptWord("preheader")) loop.preheader = line.numbered("b");
        if (line.acceptWord("parent")) loop.parent = line.numbered("L");

        // No parent is kNone, which is out of range. So is a faulty one, which is left for the verifier.
        if (loop.parent < routine.loops.size()) loop.depth = routine.loops[loop.parent].depth + 1;
        routine.loops.push_back(loop);
    }

    void readBlock() {
        current = line.numbered("b");
        line.expect(":");
        if (current >= routine.blocks.size()) routine.blocks.resize(current + 1);
        if (isLaidOut) routine.order.push_back(current);

        Block& block = routine.blocks[current];
        if (line.acceptWord("runs")) block.frequency = line.number<double>();
        if (line.acceptWord("in")) block.loop = line.numbered("L");
        if (line.acceptWord("label")) block.label = readSymbol();
        block.hasOutsideEntry = line.acceptWord("outside-entry");
    }

    void readStep() {
        if (current == kNone) line.fail("a block");
        Block& block = routine.blocks[current];

        Step step = readMnemonic();
        step.size = readSize();
        if (hasTrait(step.mnemonic, HasSource) && line.hasMore()) {
            step.source = readPlace();
            line.expect(",");
        }

        // A Jsr that stands for assembly has no target, and goes on with the words of its Transfer.
        line.hasMore();
        const bool isAssembly = step.mnemonic == Jsr && !seesValue() && !line.sees("(");
        if (hasTrait(step.mnemonic, HasTarget) && !isAssembly) step.target = readPlace();
        step.keepsUpper = line.acceptWord("keeps-upper");

        if (line.acceptWord("->"))
            while (line.hasMore()) block.successors.push_back(line.numbered("b"));

        // A Jmp with successors goes through a table, and stays in the routine.
        const bool leaves = step.mnemonic == Rts || (step.mnemonic == Jmp && block.successors.empty());
        if (step.mnemonic == Jsr || leaves) {
            step.transfer = static_cast<uint32_t>(routine.transfers.size());
            routine.transfers.push_back(readTransfer());
        }
        block.steps.push_back(step);
    }

    // Tries every spelling, so that the printer's is the only list of them.
    Step readMnemonic() {
        const std::string_view word = line.take(line.distanceTo(". "));
        for (const MnemonicRow& row : kStepMnemonics) {
            const uint32_t conditions = hasTrait(row.mnemonic, Conditional) ? kConditionCount : 1;
            for (uint32_t number = 0; number < conditions; ++number) {
                const auto condition = static_cast<Condition>(number);
                if (assembler::spelling(row.mnemonic, condition) == word)
                    return {.mnemonic = row.mnemonic, .condition = condition};
            }
        }
        line.fail(fmt::format("another mnemonic than '{}'", word));
    }

    Transfer readTransfer() {
        Transfer transfer;
        if (line.acceptWord("reads")) transfer.reads = readLanes();
        if (line.acceptWord("gives")) transfer.gives = readLanes();
        if (line.acceptWord("clobbers")) transfer.clobbers = readRegisters();
        while (line.acceptWord("saves")) transfer.saved.push_back(readPort());
        transfer.maySave = !line.acceptWord("no-saving");
        transfer.reenters = line.acceptWord("reenters");
        transfer.mayJump = line.acceptWord("may-jump");
        while (line.acceptWord("asm"))
            transfer.assembly.push_back(static_cast<ir::AssemblyId>(line.number<uint32_t>()));
        transfer.pasted = line.acceptWord("pasted");
        return transfer;
    }

    Size readSize() {
        if (line.accept(".b")) return Size::Byte;
        if (line.accept(".w")) return Size::Word;
        return line.accept(".l") ? Size::Long : Size::None;
    }

    Register readRealRegister() {
        const bool isAddress = line.sees("a");
        const uint32_t number = line.numbered(isAddress ? "a" : "d");
        if (number >= kA0) line.fail("a register from 0 to 7");
        return isAddress ? kA0 + number : number;
    }

    Register readRegister() {
        if (!line.sees("v")) return readRealRegister();

        const Register number = line.numbered("v");
        if (!isVirtual(number)) line.fail("a virtual register from v16 on");
        routine.registerCount = std::max(routine.registerCount, number + 1);
        return number;
    }

    RegisterSet readRegisters() {
        if (line.accept("all")) return kAllRegisters;

        RegisterSet set = setOf(readRealRegister());
        while (line.accept("/")) set |= setOf(readRealRegister());
        return set;
    }

    Lanes readLanes() {
        Lanes lanes = 0;
        do {
            if (line.accept("ccr")) {
                lanes |= kFlags;
            } else {
                const Register number = readRealRegister();
                lanes |= lanesOf(number, readSize());
            }
        } while (line.accept("/"));
        return lanes;
    }

    assembler::SymbolId readSymbol() {
        line.expect("@");

        // Names have dots in them, but in "@flag.b" the last part is a Port's size.
        size_t length = line.distanceTo("+-(, ");
        const std::string_view whole = line.peek(length);
        const bool endsInSize = whole.ends_with(".b") || whole.ends_with(".w") || whole.ends_with(".l");
        if (isInPort && endsInSize && line.distanceTo(" ") == length) length -= 2;
        const std::string name(line.take(length));

        const auto found = std::ranges::find(symbols.symbols, name, &assembler::Symbol::shownName);
        if (found != symbols.symbols.end()) return static_cast<assembler::SymbolId>(found - symbols.symbols.begin());
        return symbols.add({.shownName = name});
    }

    bool seesValue() const { return line.sees("@") || line.seesDigit() || (line.sees("-") && line.seesDigit(1)); }

    // "@table+2", "@table" or "2".
    void readValue(Place& place) {
        if (line.sees("@")) {
            place.symbol = readSymbol();

            // A minus sign is left in place, as part of the number.
            if (!line.accept("+") && !line.sees("-")) return;
        }
        place.value = line.number<int32_t>();
    }

    // What follows the opening bracket.
    void readAddress(Place& place) {
        place.kind = Kind::Indirect;
        place.base = readRegister();
        if (line.accept(",")) {
            place.kind = Kind::Indexed;
            place.index = readRegister();
            place.longIndex = readSize() == Size::Long;
        }
        line.expect(")");
        if (line.accept("+")) place.kind = Kind::PostIncrement;
    }

    Place readPlace() {
        Place place;
        place.isVolatile = line.accept("volatile:");
        place.isNear = line.accept("near:");
        if (line.accept("none")) return place;

        if (line.accept("ccr")) {
            place.kind = Kind::Ccr;
        } else if (line.accept("#")) {
            place.kind = Kind::Immediate;
            readValue(place);
        } else if (line.accept("{")) {
            place.kind = Kind::List;
            place.value = readRegisters();
            line.expect("}");
        } else if (line.accept("-(")) {
            readAddress(place);
            place.kind = Kind::PreDecrement;
        } else if (seesValue() || line.sees("(")) {
            // A value is an address, unless a bracket follows and makes it a displacement.
            place.kind = Kind::Absolute;
            if (seesValue()) readValue(place);
            if (line.accept("(")) readAddress(place);
        } else {
            place.kind = Kind::Register;
            place.base = readRegister();
        }
        return place;
    }

    Port readPort() {
        isInPort = true;
        const Place place = readPlace();
        isInPort = false;
        return {place, readSize()};
    }

    std::vector<Port> readPorts() {
        std::vector<Port> ports;
        while (line.hasMore()) ports.push_back(readPort());
        return ports;
    }

    assembler::Program& symbols;
    Routine routine;
    Scanner line{""};
    uint32_t current = kNone;  // the block that steps go into
    bool isLaidOut = false;
    bool isInPort = false;
};

}  // namespace

Routine read(std::string_view text, assembler::Program& symbols) { return Reader(symbols).run(text); }

}  // namespace poly8::m68k
