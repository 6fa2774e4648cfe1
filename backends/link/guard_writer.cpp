// A guard's two routines differ only in the direction of their copies. Both keep every register and flag.
//
// With several levels, `depth` counts the calls under way. It goes up before the first copy and down after the last,
// so a call that interrupts the routines themselves has a level of its own.
#include "backends/link/guard_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace poly8::link {
namespace {

using Bytes = ir::Guard::Bytes;

constexpr uint32_t kLongestUnrolled = 8;
// What only a nested call saves need not be quick, so from this many variables on, a table lists them.
constexpr size_t kFewestInTable = 8;
constexpr size_t kMostInTable = 255;

// Some bytes, and where in the store their copies begin.
struct Run {
    Bytes bytes;
    uint32_t at = 0;
    bool onlyIfNested = false;
    bool isInTable = false;
};

class Writer {
public:
    Writer(ir::Module& module, const ir::Guard& guard, ir::FunctionId routine, bool saves)
        : module(module), guard(guard), routine(routine), saves(saves), isCounted(guard.levels > 1) {}

    void write(const std::vector<Run>& runs, ir::SymbolId store, ir::SymbolId depth) {
        alias("store", store);
        alias("depth", depth);
        if (runs.empty())
            text = saves && guard.clearsDecimalMode ? " cld\n rts\n" : " rts\n";
        else if (module.machine.is6502())
            write6502(runs);
        else
            write68000(runs, module[store].size / guard.levels);
        finish();
    }

    void jumpTo(ir::FunctionId other) {
        line("jmp {}", alias("first", module[other].symbol));
        finish();
    }

private:
    template <typename... Values>
    void line(fmt::format_string<Values...> format, Values&&... values) {
        text += " " + fmt::format(format, std::forward<Values>(values)...) + "\n";
    }

    std::string newLabel() { return fmt::format("{}l{}", module.machine.is6502() ? '_' : '.', ++labels); }
    void place(const std::string& label) { text += label + ":\n"; }

    std::string alias(const std::string& name, ir::SymbolId target) {
        if (target == ir::SymbolId::None) return name;
        references.push_back(target);
        module.add(ir::Symbol{.kind = ir::SymbolKind::Alias,
                              .name = module[module[routine].symbol].name + "." + name,
                              .assemblyName = name,
                              .scope = module[routine].scope,
                              .target = target});
        return name;
    }

    // Listings show the variable's own name.
    std::string nameOf(ir::SymbolId variable, uint32_t offset) {
        if (variable == ir::SymbolId::None) return fmt::format("${:x}", offset);
        const std::string name =
            alias(fmt::format("{}_{}", module[variable].assemblyName, references.size()), variable);
        return offset == 0 ? name : fmt::format("{}+{}", name, offset);
    }

    void finish() {
        module[routine].assembly = {module.add(ir::Assembly{
            .text = text, .scope = module[routine].scope, .references = references, .unknownEffects = false})};
    }

    // The levels' copies of one byte lie side by side, and X picks the level.
    void write6502(const std::vector<Run>& runs) {
        const auto isLong = [](const Run& run) { return run.isInTable || run.bytes.size > kLongestUnrolled; };
        const bool usesY = std::ranges::any_of(runs, isLong);
        const std::string copied = newLabel();
        const std::string done = newLabel();
        line("php\n pha");
        if (runs.back().isInTable) line("cld");
        if (isCounted) line("txa\n pha");
        if (usesY) line("tya\n pha");
        if (isCounted) {
            if (saves) line("inc depth");
            line("ldx depth");
            if (!saves) line("geq {}", done);
            line("cpx #{}", guard.levels + 1);
            line("gcs {}", copied);
        }

        for (size_t at = 0; at < runs.size(); ++at) {
            if (runs[at].onlyIfNested && (at == 0 || !runs[at - 1].onlyIfNested)) {
                line("cpx #1");
                line("geq {}", copied);
            }
            if (!runs[at].isInTable) copy6502(runs[at]);
        }
        std::vector<Run> listed = runs;
        std::erase_if(listed, [](const Run& run) { return !run.isInTable; });
        if (!listed.empty()) copyByTable(listed);

        place(copied);
        if (isCounted && !saves) line("dec depth");
        place(done);
        if (usesY) line("pla\n tay");
        if (isCounted) line("pla\n tax");
        line("pla\n plp");
        if (saves && guard.clearsDecimalMode) line("cld");
        line("rts");
        text += table;
    }

    // Two scratch words are borrowed as pointers. In the store these runs lie whole, one level after another.
    void copyByTable(const std::vector<Run>& runs) {
        constexpr std::array kBorrowed{"P8ZP_SCRATCH_W1", "P8ZP_SCRATCH_W1+1", "P8ZP_SCRATCH_W2", "P8ZP_SCRATCH_W2+1"};
        const uint32_t first = runs[0].at * guard.levels;
        const uint32_t levelSize = runs.back().at + runs.back().bytes.size - runs[0].at;
        table = "_levels:\n";
        for (uint32_t level = 1; level < guard.levels; ++level)
            table += fmt::format(" .word store+{}\n", first + (level - 1) * levelSize);
        std::array<std::string, 3> columns{"_low:\n", "_high:\n", "_size:\n"};
        for (const Run& run : runs) {
            const std::string name = nameOf(run.bytes.symbol, run.bytes.offset);
            columns[0] += fmt::format(" .byte <({})\n", name);
            columns[1] += fmt::format(" .byte >({})\n", name);
            columns[2] += fmt::format(" .byte {}\n", run.bytes.size);
        }
        table += columns[0] + columns[1] + columns[2];

        for (const char* byte : kBorrowed) line("lda {}\n pha", byte);
        line("txa\n asl a\n tax\n lda _levels-4,x\n sta P8ZP_SCRATCH_W2\n lda _levels-3,x\n sta P8ZP_SCRATCH_W2+1");
        line("ldx #{}", runs.size());
        place("_variable");
        line("lda _low-1,x\n sta P8ZP_SCRATCH_W1\n lda _high-1,x\n sta P8ZP_SCRATCH_W1+1\n ldy _size-1,x");
        place("_byte");
        line("dey\n lda (P8ZP_SCRATCH_W{}),y\n sta (P8ZP_SCRATCH_W{}),y\n tya\n bne _byte", saves ? 1 : 2,
             saves ? 2 : 1);
        line("clc\n lda _size-1,x\n adc P8ZP_SCRATCH_W2\n sta P8ZP_SCRATCH_W2\n bcc _next\n inc P8ZP_SCRATCH_W2+1");
        place("_next");
        line("dex\n bne _variable");
        for (size_t at = kBorrowed.size(); at-- > 0;) line("pla\n sta {}", kBorrowed[at]);
    }

    void copy6502(const Run& run) {
        const std::string skip = newLabel();
        if (run.bytes.onlyIf != ir::SymbolId::None) {
            line("lda {}", nameOf(run.bytes.onlyIf, 0));
            line("geq {}", skip);
        }
        const std::string name = nameOf(run.bytes.symbol, run.bytes.offset);
        const auto move = [&](const std::string& original, uint32_t byte, const char* index) {
            const uint32_t offset = (run.at + byte) * guard.levels;
            const std::string copy = fmt::format("store+{}{}", offset, isCounted ? "-1,x" : index);
            line("lda {}\n sta {}", saves ? original : copy, saves ? copy : original);
        };

        const uint32_t size = run.bytes.size;
        const uint32_t longestLoop = size <= kLongestUnrolled ? 1 : 255 / guard.levels;
        for (uint32_t first = 0; first < size; first += longestLoop) {
            if (longestLoop == 1) {
                move(fmt::format("{}+{}", name, first), first, "");
                continue;
            }
            const std::string loop = newLabel();
            line("ldy #0");
            place(loop);
            move(fmt::format("{}+{},y", name, first), first, ",y");
            for (uint32_t level = 0; isCounted && level < guard.levels; ++level) line("inx");
            line("iny\n cpy #{}\n bne {}", std::min(longestLoop, size - first), loop);
            if (isCounted) line("ldx depth");
        }
        place(skip);
    }

    // Each level's copies lie together, and a0 points at them.
    void write68000(const std::vector<Run>& runs, uint32_t levelSize) {
        const std::string copied = newLabel();
        const std::string done = newLabel();
        line("move.w sr,-(sp)\n movem.l d0/a0-a2,-(sp)\n lea store,a0");
        if (isCounted) {
            if (saves) line("addq.b #1,depth");
            line("moveq #0,d0\n move.b depth,d0\n beq {}", done);
            line("cmp.b #{},d0\n bhi {}", guard.levels, copied);
            line("subq.w #1,d0\n mulu #{},d0\n adda.l d0,a0", levelSize);
        }

        for (size_t at = 0; at < runs.size(); ++at) {
            if (runs[at].onlyIfNested && (at == 0 || !runs[at - 1].onlyIfNested))
                line("cmpi.b #1,depth\n beq {}", copied);
            copy68000(runs[at]);
        }

        place(copied);
        if (isCounted && !saves) line("subq.b #1,depth");
        place(done);
        line("movem.l (sp)+,d0/a0-a2\n rtr");
    }

    void copy68000(const Run& run) {
        const Bytes& bytes = run.bytes;
        const std::string skip = newLabel();
        if (bytes.onlyIf != ir::SymbolId::None) line("tst.b {}\n beq {}", nameOf(bytes.onlyIf, 0), skip);
        const std::string name = nameOf(bytes.symbol, bytes.offset);
        const bool isEven = bytes.offset % 2 == 0 && bytes.size % 2 == 0 &&
                            (bytes.symbol == ir::SymbolId::None || module[bytes.symbol].alignment % 2 == 0);
        const uint32_t step = !isEven ? 1 : bytes.size % 4 == 0 ? 4 : 2;
        const char suffix = step == 1 ? 'b' : step == 2 ? 'w' : 'l';
        const auto move = [&](const std::string& original, const std::string& copy) {
            line("move.{} {},{}", suffix, saves ? original : copy, saves ? copy : original);
        };

        if (bytes.size == step && run.at <= INT16_MAX) {
            move(name, fmt::format("{}(a0)", run.at));
        } else {
            const std::string loop = newLabel();
            line("lea {},a1\n movea.l a0,a2\n adda.l #{},a2\n move.w #{},d0", name, run.at, bytes.size / step - 1);
            place(loop);
            move("(a1)+", "(a2)+");
            line("dbra d0,{}", loop);
        }
        place(skip);
    }

    ir::Module& module;
    const ir::Guard& guard;
    ir::FunctionId routine;
    bool saves;
    bool isCounted;
    std::string text;
    std::string table;
    std::vector<ir::SymbolId> references;
    int labels = 0;
};

// Those that are always saved come first, and those in the table last.
std::vector<Run> runsOf(const ir::Module& module, const ir::Guard& guard) {
    std::vector<Run> runs;
    for (const Bytes& bytes : guard.saved) runs.push_back({.bytes = bytes});
    const bool usesTable = module.machine.is6502() && guard.savedIfNested.size() >= kFewestInTable;
    size_t listed = 0;
    for (const Bytes& bytes : guard.savedIfNested) {
        const bool fits = bytes.symbol != ir::SymbolId::None && bytes.onlyIf == ir::SymbolId::None && bytes.size < 256;
        runs.push_back(
            {.bytes = bytes, .onlyIfNested = true, .isInTable = usesTable && fits && ++listed <= kMostInTable});
    }
    std::ranges::stable_sort(runs, {}, &Run::isInTable);
    return runs;
}

}  // namespace

void writeGuard(ir::Module& module, const ir::Guard& guard) {
    const uint32_t alignment = module.machine.wordAlignment();
    std::vector<Run> runs = runsOf(module, guard);
    uint32_t size = 0;
    uint32_t storeSize = 0;
    for (Run& run : runs) {
        const uint32_t padded = (run.bytes.size + alignment - 1) / alignment * alignment;
        run.at = std::exchange(size, size + padded);
        storeSize += padded * (run.isInTable ? guard.levels - 1 : guard.levels);
    }

    const ir::Function& saver = module[guard.savers[0]];
    const auto addVariable = [&](const std::string& name, uint32_t bytes, uint16_t traits) {
        return module.add(ir::Symbol{.name = module[saver.symbol].name + "." + name,
                                     .assemblyName = "prog8_" + name,
                                     .scope = saver.scope,
                                     .span = module[saver.symbol].span,
                                     .traits = static_cast<uint16_t>(traits | ir::NotZeroPage),
                                     .size = bytes,
                                     .alignment = alignment});
    };
    const ir::SymbolId store = size == 0 ? ir::SymbolId::None : addVariable("store", storeSize, ir::Uncleared);
    const ir::SymbolId depth = size == 0 || guard.levels == 1 ? ir::SymbolId::None : addVariable("depth", 1, 0);

    for (const bool saves : {true, false}) {
        const std::vector<ir::FunctionId>& routines = saves ? guard.savers : guard.restorers;
        for (const ir::FunctionId routine : routines) {
            Writer writer(module, guard, routine, saves);
            routine == routines[0] ? writer.write(runs, store, depth) : writer.jumpTo(routines[0]);
        }
    }
}

}  // namespace poly8::link
