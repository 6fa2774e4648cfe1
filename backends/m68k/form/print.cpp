// Writes the text form that text.hpp describes. The verifier shows faulty routines with it, so it relies on nothing
// that the verifier checks.
//
// A step is one instruction, and a Place one of its operands. Lanes are a set of parts of registers (the low byte, the
// next byte, the upper word) and of flags. A Port is a place with a size. A Transfer records what a call or a return
// does with registers.
#include <fmt/format.h>

#include <numeric>

#include "backends/m68k/form/text.hpp"

namespace poly8::m68k {
namespace {

std::string_view suffixOf(Size size) {
    switch (size) {
        case Size::Byte: return ".b";
        case Size::Word: return ".w";
        case Size::Long: return ".l";
        case Size::None: break;
    }
    return "";
}

std::string printRegisters(RegisterSet set) {
    if (set == kAllRegisters) return "all";

    std::vector<std::string> names;
    for (Register number = 0; number < kFirstVirtual; ++number)
        if ((set & setOf(number)) != 0) names.push_back(registerName(number));
    return fmt::to_string(fmt::join(names, "/"));
}

// A convention passes the low byte, the low word or all of a register, so the narrowest size that covers its lanes
// describes them exactly.
std::string printLanes(Lanes lanes) {
    std::vector<std::string> names;
    for (Register number = 0; number < kFirstVirtual; ++number) {
        const Lanes own = lanes & lanesOf(number);
        if (own == 0) continue;

        Size size = Size::Long;
        if ((own & ~lanesOf(number, Size::Word)) == 0) size = Size::Word;
        if ((own & ~lanesOf(number, Size::Byte)) == 0) size = Size::Byte;
        names.push_back(registerName(number).append(suffixOf(size)));
    }
    if ((lanes & kFlags) != 0) names.emplace_back("ccr");
    return fmt::to_string(fmt::join(names, "/"));
}

class Printer {
public:
    Printer(const Routine& routine, const Names& names) : routine(routine), names(names) {}

    std::string run() {
        printHeading();

        std::vector<uint32_t> order = routine.order;
        if (order.empty()) {
            order.resize(routine.blocks.size());
            std::iota(order.begin(), order.end(), 0);
        }
        for (const uint32_t number : order)
            if (number < routine.blocks.size() && !routine.blocks[number].isRemoved()) printBlock(number);
        return std::move(text);
    }

private:
    void addWord(bool holds, std::string_view word) {
        if (holds) text += fmt::format(" {}", word);
    }

    // " parent L0", unless there is none.
    void addNumbered(std::string_view prefix, uint32_t number) {
        if (number != kNone) text += fmt::format(" {}{}", prefix, number);
    }

    void printHeading() {
        text = fmt::format("routine {}", names.routine);
        addWord(routine.pinned, "pinned");
        addWord(routine.costs.favoursSize(), "for-size");
        addWord(!routine.order.empty(), "laid-out");
        text += '\n';

        printPorts("parameters", routine.parameters);
        printPorts("results", routine.results);
        if (routine.receives != 0) text += fmt::format("receives {}\n", printLanes(routine.receives));

        for (size_t number = 0; number < routine.loops.size(); ++number) {
            const Loop& loop = routine.loops[number];
            text += fmt::format("loop L{} header b{}", number, loop.header);
            addNumbered("preheader b", loop.preheader);
            addNumbered("parent L", loop.parent);
            text += '\n';
        }
    }

    void printPorts(std::string_view title, const std::vector<Port>& ports) {
        if (ports.empty()) return;

        text += title;
        for (const Port& port : ports) text += ' ' + printPort(port);
        text += '\n';
    }

    void printBlock(uint32_t number) {
        const Block& block = routine.blocks[number];
        text += fmt::format("b{}:", number);
        if (block.frequency != 1) text += fmt::format(" runs {:.4g}", block.frequency);
        addNumbered("in L", block.loop);
        if (block.label != assembler::SymbolId::None) text += " label " + printSymbol(block.label);
        addWord(block.hasOutsideEntry, "outside-entry");

        for (const Step& step : block.steps) printStep(step);
        addWord(!block.successors.empty(), "->");
        for (const uint32_t next : block.successors) text += fmt::format(" b{}", next);
        text += '\n';
    }

    void printStep(const Step& step) {
        text += "\n    " + assembler::spelling(step.mnemonic, step.condition);

        // A branch, a call or a return has no size that matters.
        const bool hasTarget = step.target.kind != Kind::None;
        if (hasTarget && step.transfer == kNone) text += suffixOf(step.size);

        if (step.source.kind != Kind::None)
            text += fmt::format(" {},{}", printPlace(step.source), printPlace(step.target));
        else if (hasTarget)
            text += ' ' + printPlace(step.target);

        addWord(step.keepsUpper, "keeps-upper");

        // A step without a Transfer has kNone, which is out of range too.
        if (step.transfer < routine.transfers.size()) printTransfer(routine.transfers[step.transfer]);
    }

    void printTransfer(const Transfer& transfer) {
        if (transfer.reads != 0) text += " reads " + printLanes(transfer.reads);
        if (transfer.gives != 0) text += " gives " + printLanes(transfer.gives);
        if (transfer.clobbers != 0) text += " clobbers " + printRegisters(transfer.clobbers);
        for (const Port& port : transfer.saved) text += " saves " + printPort(port);
        addWord(!transfer.maySave, "no-saving");
        addWord(transfer.reenters, "reenters");
        addWord(transfer.mayJump, "may-jump");
        for (const ir::AssemblyId piece : transfer.assembly) addNumbered("asm ", ir::index(piece));
        addWord(transfer.pasted, "pasted");
    }

    // A symbol without a name, such as a string literal's, goes by its number.
    std::string printSymbol(assembler::SymbolId id) const {
        const assembler::Program& symbols = names.symbols;
        std::string name = symbols[id].shownName;
        if (name.empty()) name = fmt::format("${}", ir::index(id));

        for (auto scope = symbols[id].scope; scope != assembler::SymbolId::None; scope = symbols[scope].scope)
            if (!symbols[scope].shownName.empty()) name.insert(0, symbols[scope].shownName + '.');
        return '@' + name;
    }

    // "@table+2", "@table" or "2".
    std::string printValue(const Place& place) const {
        if (!place.hasSymbol()) return std::to_string(place.value);
        return printSymbol(place.symbol) + (place.value == 0 ? "" : fmt::format("{:+}", place.value));
    }

    std::string printMode(const Place& place) const {
        const std::string base = registerName(place.base);
        const std::string displacement = place.hasSymbol() || place.value != 0 ? printValue(place) : "";

        switch (place.kind) {
            case Kind::None: break;
            case Kind::Register: return registerName(place.base);
            case Kind::Immediate: return '#' + printValue(place);
            case Kind::Ccr: return "ccr";
            case Kind::List: return fmt::format("{{{}}}", printRegisters(static_cast<RegisterSet>(place.value)));
            case Kind::Absolute: return printValue(place);
            case Kind::Indirect: return fmt::format("{}({})", displacement, base);
            case Kind::PostIncrement: return fmt::format("({})+", base);
            case Kind::PreDecrement: return fmt::format("-({})", base);
            case Kind::Indexed:
                return fmt::format("{}({},{}{})", displacement, base, registerName(place.index),
                                   suffixOf(place.longIndex ? Size::Long : Size::Word));
        }
        return "none";
    }

    std::string printPlace(const Place& place) const {
        return fmt::format("{}{}{}", place.isVolatile ? "volatile:" : "", place.isNear ? "near:" : "",
                           printMode(place));
    }

    std::string printPort(const Port& port) const { return printPlace(port.place).append(suffixOf(port.size)); }

    const Routine& routine;
    const Names& names;
    std::string text;
};

}  // namespace

std::string registerName(Register number) {
    if (isDataRegister(number)) return fmt::format("d{}", number);
    if (isAddressRegister(number)) return fmt::format("a{}", number - kA0);
    return fmt::format("v{}", number);
}

std::string print(const Routine& routine, const Names& names) { return Printer(routine, names).run(); }

}  // namespace poly8::m68k
