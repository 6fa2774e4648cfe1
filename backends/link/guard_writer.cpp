// Writes the two routines of an interrupt guard, as assembly text. Locals and temporaries are static, so a handler that
// runs a sub which the interrupted code is in the middle of would overwrite them. The *saver* copies them to a variable
// called `store` when the handler starts, and the *restorer* copies them back. The two differ only in the direction of
// their copies, and both keep every register and flag.
//
// If the handler may be entered again while it runs, the guard has several *levels*, with a copy in the store for each.
// A byte called `depth` then counts the calls under way. It goes up before the first copy and down after the last, so a
// call that interrupts the routines themselves has a level of its own. Past the last level nothing is copied.
//
// Bytes that only the handler uses need saving only when it interrupts itself. They are the "nested" part, which an
// outermost call skips. Bytes with an `onlyIf` are copied only while that byte variable is not 0. The one exception to
// keeping the flags is that a 6502's saver may clear decimal mode, which compiled code does not expect.
#include "backends/link/guard_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace poly8::link {
namespace {

// In bytes. The 6502 copies anything longer by a loop, which is slower but shorter.
constexpr uint32_t kLongestUnrolled = 8;

// What only a nested call saves need not be quick. So from this many bytes on, a 6502 copies them all by a table, in
// which a variable takes three bytes. Its rows and sizes are counted in index registers, and what does not fit those is
// copied in the ordinary way.
constexpr uint32_t kFewestBytesInTable = 14;
constexpr uint32_t kBorrowedBytes = 4;
constexpr uint32_t kLargestIndex = 255;

enum class Direction : uint8_t { Save, Restore };

// Some adjacent bytes that are saved.
struct Saved {
    ir::Guard::Bytes bytes;
    uint32_t offset = 0;  // among all the bytes of one level
    bool onlyIfNested = false;
    bool isInTable = false;
};

// Those that are always saved come first, and those in the table last.
using SavedList = std::vector<Saved>;

// Whether this is where an outermost call can stop.
bool beginsNestedPart(const SavedList& list, size_t at) {
    return list[at].onlyIfNested && (at == 0 || !list[at - 1].onlyIfNested);
}

// The body of one routine as it is being written, with the symbols that it refers to.
class RoutineText {
public:
    RoutineText(ir::Module& module, ir::FunctionId routine) : module(module), routine(routine) {}

    template <typename... Values>
    void line(fmt::format_string<Values...> format, Values&&... values) {
        text += " " + fmt::format(format, std::forward<Values>(values)...) + "\n";
    }

    // Each CPU's assembly has its own mark for a local label.
    std::string newLabel() { return fmt::format("{}l{}", module.machine.is6502() ? '_' : '.', ++labelCount); }
    void place(const std::string& label) { text += label + ":\n"; }

    // The text cannot spell every symbol, such as a generator's temporaries, so it gets aliases in its own scope.
    void addAlias(const std::string& name, ir::SymbolId target) {
        if (target == ir::SymbolId::None) return;
        references.push_back(target);
        module.add(ir::Symbol{.kind = ir::SymbolKind::Alias,
                              .name = module[module[routine].symbol].name + "." + name,
                              .assemblyName = name,
                              .scope = module[routine].scope,
                              .target = target});
    }

    // An operand for a place in a variable, or for a fixed address if that is None. The alias has the variable's own
    // name, for listings, and a number that makes it unique.
    std::string operandFor(ir::SymbolId variable, uint32_t offset = 0) {
        if (variable == ir::SymbolId::None) return fmt::format("${:x}", offset);
        const std::string name = fmt::format("{}_{}", module[variable].assemblyName, references.size());
        addAlias(name, variable);
        return offset == 0 ? name : fmt::format("{}+{}", name, offset);
    }

    void finish() {
        module[routine].assembly = {module.add(ir::Assembly{
            .text = text, .scope = module[routine].scope, .references = references, .unknownEffects = false})};
    }

private:
    ir::Module& module;
    ir::FunctionId routine;
    std::string text;
    std::vector<ir::SymbolId> references;
    int labelCount = 0;
};

// In a 6502's store, the copies of one byte for all levels lie side by side, and X holds the depth. So a copy is as
// cheap with levels as without:
//
//   lda  count          lda  count
//   sta  store+0        sta  store+0-1,x
//
// `geq` and `gcs` are branches that the assembler lengthens as needed.
class Writer6502 {
public:
    Writer6502(RoutineText& out, const ir::Guard& guard, Direction direction)
        : out(out), guard(guard), saves(direction == Direction::Save), hasLevels(guard.levels > 1) {}

    void write(const SavedList& list) {
        const auto needsLoop = [](const Saved& each) { return each.isInTable || each.bytes.size > kLongestUnrolled; };
        const bool usesY = std::ranges::any_of(list, needsLoop);
        const bool usesTable = list.back().isInTable;
        const std::string copied = out.newLabel();
        const std::string done = out.newLabel();

        out.line("php\n pha");
        if (hasLevels) out.line("txa\n pha");
        if (usesY) out.line("tya\n pha");

        // A restorer may be reached without a saver before it, and then does nothing.
        if (hasLevels) {
            if (saves) out.line("inc depth");
            out.line("ldx depth");
            if (!saves) out.line("geq {}", done);
            out.line("cpx #{}", guard.levels + 1);
            out.line("gcs {}", copied);
        }

        for (size_t at = 0; at < list.size(); ++at) {
            if (beginsNestedPart(list, at)) out.line("cpx #1\n geq {}", copied);
            if (!list[at].isInTable) copy(list[at]);
        }
        if (usesTable) out.line("{}\n jsr copy_by_table", saves ? "clc" : "sec");

        out.place(copied);
        if (hasLevels && !saves) out.line("dec depth");
        out.place(done);
        if (usesY) out.line("pla\n tay");
        if (hasLevels) out.line("pla\n tax");
        out.line("pla\n plp");
        if (saves && guard.clearsDecimalMode) out.line("cld");
        out.line("rts");
    }

private:
    void copy(const Saved& saved) {
        const std::string skip = out.newLabel();
        if (saved.bytes.onlyIf != ir::SymbolId::None) {
            out.line("lda {}", out.operandFor(saved.bytes.onlyIf));
            out.line("geq {}", skip);
        }

        // In a loop X steps by the number of levels, and must not wrap. So a long span may take several loops.
        const std::string name = out.operandFor(saved.bytes.symbol, saved.bytes.offset);
        const uint32_t size = saved.bytes.size;
        const uint32_t bytesAtOnce = size <= kLongestUnrolled ? 1 : kLargestIndex / guard.levels;
        for (uint32_t first = 0; first < size; first += bytesAtOnce) {
            const std::string variable = fmt::format("{}+{}", name, first);
            const std::string store = fmt::format("store+{}", (saved.offset + first) * guard.levels);
            if (bytesAtOnce == 1)
                copyByte(variable, hasLevels ? store + "-1,x" : store);
            else
                copyInLoop(variable, store, std::min(bytesAtOnce, size - first));
        }
        out.place(skip);
    }

    void copyByte(const std::string& variable, const std::string& store) {
        out.line("lda {}\n sta {}", saves ? variable : store, saves ? store : variable);
    }

    //         ldy  #0
    //   loop  lda  variable,y
    //         sta  store-1,x         without levels: store,y
    //         inx                    once for each level
    //         iny
    //         cpy  #count
    //         bne  loop
    //         ldx  depth
    void copyInLoop(const std::string& variable, const std::string& store, uint32_t count) {
        const std::string loop = out.newLabel();
        out.line("ldy #0");
        out.place(loop);
        copyByte(variable + ",y", store + (hasLevels ? "-1,x" : ",y"));
        if (hasLevels)
            for (uint32_t level = 0; level < guard.levels; ++level) out.line("inx");
        out.line("iny\n cpy #{}\n bne {}", count, loop);
        if (hasLevels) out.line("ldx depth");
    }

    RoutineText& out;
    const ir::Guard& guard;
    bool saves;
    bool hasLevels;
};

// The routine that both the saver and the restorer call for the variables in the table. X holds the depth, and the
// carry is set for restoring. Nothing in it changes the carry, or adds, since the interrupted code may be in decimal
// mode.
//
// These variables lie whole in the store, one level after another. Two of the library's scratch words are borrowed as
// pointers: W1 to the variable, and W2 to its copy.
void writeTableRoutine(RoutineText& out, const ir::Guard& guard, const SavedList& rows) {
    constexpr std::array kBorrowed{"P8ZP_SCRATCH_W1", "P8ZP_SCRATCH_W1+1", "P8ZP_SCRATCH_W2", "P8ZP_SCRATCH_W2+1"};
    for (const char* byte : kBorrowed) out.line("lda {}\n pha", byte);

    // Only nested calls come here, so the depth is at least 2.
    out.line("lda _level_low-2,x\n sta P8ZP_SCRATCH_W2\n lda _level_high-2,x\n sta P8ZP_SCRATCH_W2+1");

    // X counts the rows down to 1. The first row is the borrowed bytes, which lie on the stack.
    out.line("tsx\n inx\n stx P8ZP_SCRATCH_W1\n ldx #{}\n lda #1\n bne _row", rows.size());
    out.place("_variable");
    out.line("lda _low-1,x\n sta P8ZP_SCRATCH_W1\n lda _high-1,x");
    out.place("_row");
    out.line("sta P8ZP_SCRATCH_W1+1\n ldy _size-1,x");

    // Y counts a variable's bytes down to 0.
    out.place("_byte");
    out.line("dey\n lda (P8ZP_SCRATCH_W1),y\n bcc _save\n lda (P8ZP_SCRATCH_W2),y\n sta (P8ZP_SCRATCH_W1),y");
    out.place("_save");
    out.line("sta (P8ZP_SCRATCH_W2),y\n tya\n bne _byte");

    // W2 += the variable's size
    out.line("ldy _size-1,x");
    out.place("_step");
    out.line("inc P8ZP_SCRATCH_W2\n bne _stepped\n inc P8ZP_SCRATCH_W2+1");
    out.place("_stepped");
    out.line("dey\n bne _step\n dex\n bne _variable");

    for (size_t at = kBorrowed.size(); at-- > 0;) out.line("pla\n sta {}", kBorrowed[at]);
    out.line("rts");

    const auto column = [&](const char* label, char part, const std::vector<std::string>& addresses) {
        out.place(label);
        for (const std::string& address : addresses) out.line(".byte {}({})", part, address);
    };

    // Where each nested level's copies begin.
    const uint32_t start = rows.front().offset * guard.levels;
    const uint32_t levelBytes = rows.back().offset + rows.back().bytes.size - rows.front().offset;
    std::vector<std::string> levels;
    for (uint32_t level = 0; level + 1 < guard.levels; ++level)
        levels.push_back(fmt::format("store+{}", start + level * levelBytes));
    column("_level_low", '<', levels);
    column("_level_high", '>', levels);

    std::vector<std::string> variables;
    for (const Saved& row : std::span(rows).first(rows.size() - 1))
        variables.push_back(out.operandFor(row.bytes.symbol, row.bytes.offset));
    column("_low", '<', variables);
    column("_high", '>', variables);
    out.place("_size");
    for (const Saved& row : rows) out.line(".byte {}", row.bytes.size);
}

// In a 68000's store, each level's copies lie together, and a0 points at them:
//
//   move.w  count,0(a0)
class Writer68000 {
public:
    Writer68000(RoutineText& out, const ir::Module& module, const ir::Guard& guard, Direction direction)
        : out(out), module(module), guard(guard), saves(direction == Direction::Save) {}

    void write(const SavedList& list, uint32_t levelBytes) {
        const bool hasLevels = guard.levels > 1;
        const std::string copied = out.newLabel();
        const std::string done = out.newLabel();
        out.line("move.w sr,-(sp)\n movem.l d0/a0-a2,-(sp)\n lea store,a0");

        // a0 += (depth - 1) * levelBytes. A restorer may be reached without a saver before it, and then does nothing.
        if (hasLevels) {
            if (saves) out.line("addq.b #1,depth");
            out.line("moveq #0,d0\n move.b depth,d0\n beq {}", done);
            out.line("cmp.b #{},d0\n bhi {}", guard.levels, copied);
            out.line("subq.w #1,d0\n mulu #{},d0\n adda.l d0,a0", levelBytes);
        }

        for (size_t at = 0; at < list.size(); ++at) {
            if (beginsNestedPart(list, at)) out.line("cmpi.b #1,depth\n beq {}", copied);
            copy(list[at]);
        }

        // `rtr` pops the flags that were pushed at the start, and returns.
        out.place(copied);
        if (hasLevels && !saves) out.line("subq.b #1,depth");
        out.place(done);
        out.line("movem.l (sp)+,d0/a0-a2\n rtr");
    }

private:
    struct MoveSize {
        uint32_t bytes;
        char suffix;
    };

    // Words and longs can be moved only at even addresses. The store's side is always even.
    MoveSize widestMoveFor(const ir::Guard::Bytes& bytes) const {
        const bool hasEvenBase = bytes.symbol == ir::SymbolId::None || module[bytes.symbol].alignment % 2 == 0;
        if (!hasEvenBase || bytes.offset % 2 != 0 || bytes.size % 2 != 0) return {1, 'b'};
        return bytes.size % 4 == 0 ? MoveSize{4, 'l'} : MoveSize{2, 'w'};
    }

    void copy(const Saved& saved) {
        const ir::Guard::Bytes& bytes = saved.bytes;
        const std::string skip = out.newLabel();
        if (bytes.onlyIf != ir::SymbolId::None) out.line("tst.b {}\n beq {}", out.operandFor(bytes.onlyIf), skip);

        const std::string name = out.operandFor(bytes.symbol, bytes.offset);
        const MoveSize size = widestMoveFor(bytes);
        const auto move = [&](const std::string& variable, const std::string& store) {
            out.line("move.{} {},{}", size.suffix, saves ? variable : store, saves ? store : variable);
        };

        // A displacement has 16 bits, so a copy beyond that is made by the loop too.
        if (bytes.size == size.bytes && saved.offset <= INT16_MAX) {
            move(name, fmt::format("{}(a0)", saved.offset));
        } else {
            const std::string loop = out.newLabel();
            out.line("lea {},a1\n movea.l a0,a2\n adda.l #{},a2", name, saved.offset);
            out.line("move.w #{},d0", bytes.size / size.bytes - 1);
            out.place(loop);
            move("(a1)+", "(a2)+");
            out.line("dbra d0,{}", loop);
        }
        out.place(skip);
    }

    RoutineText& out;
    const ir::Module& module;
    const ir::Guard& guard;
    bool saves;
};

SavedList listSaved(const ir::Module& module, const ir::Guard& guard) {
    SavedList list;
    for (const ir::Guard::Bytes& bytes : guard.saved) list.push_back({.bytes = bytes});

    uint32_t nestedBytes = 0;
    for (const ir::Guard::Bytes& bytes : guard.savedIfNested) nestedBytes += bytes.size;
    const bool usesTable = module.machine.is6502() && nestedBytes >= kFewestBytesInTable;

    // The table's last row stands for the scratch words that its routine borrows, wherever those are listed.
    const ZeroPage& page = module.machine.zeroPage;
    const auto isBorrowed = [&](uint32_t address) {
        return address - page.scratchW1 < 2 || address - page.scratchW2 < 2;
    };
    uint32_t rows = 1;
    for (const ir::Guard::Bytes& bytes : guard.savedIfNested) {
        const bool isFixed = bytes.symbol == ir::SymbolId::None;
        const auto borrowed = static_cast<uint32_t>(
            isFixed ? std::ranges::count_if(std::views::iota(bytes.offset, bytes.offset + bytes.size), isBorrowed) : 0);
        if (usesTable && borrowed == bytes.size) continue;

        // The table's loop tests no condition.
        const bool suitsTable = borrowed == 0 && bytes.onlyIf == ir::SymbolId::None && bytes.size <= kLargestIndex;
        const bool isInTable = usesTable && suitsTable && rows < kLargestIndex;
        if (isInTable) ++rows;
        list.push_back({.bytes = bytes, .onlyIfNested = true, .isInTable = isInTable});
    }
    if (usesTable) list.push_back({.bytes = {.size = kBorrowedBytes}, .onlyIfNested = true, .isInTable = true});
    std::ranges::stable_sort(list, {}, &Saved::isInTable);
    return list;
}

// Gives each its offset, and returns the size of the store.
uint32_t layOutStore(SavedList& list, uint32_t levels, uint32_t alignment) {
    uint32_t offset = 0;
    uint32_t storeBytes = 0;
    for (Saved& saved : list) {
        const uint32_t padded = (saved.bytes.size + alignment - 1) / alignment * alignment;
        saved.offset = offset;
        offset += padded;

        // The table has no copies for the outermost level, which never uses them.
        storeBytes += padded * (saved.isInTable ? levels - 1 : levels);
    }
    return storeBytes;
}

// None where they are not needed.
struct GuardSymbols {
    ir::SymbolId store = ir::SymbolId::None;
    ir::SymbolId depth = ir::SymbolId::None;
    ir::SymbolId tableRoutine = ir::SymbolId::None;
};

GuardSymbols addVariables(ir::Module& module, const ir::Guard& guard, uint32_t storeBytes) {
    const ir::Function& saver = module[guard.savers[0]];
    const auto add = [&](const std::string& name, uint32_t size, uint16_t traits) {
        return module.add(ir::Symbol{.name = module[saver.symbol].name + "." + name,
                                     .assemblyName = "prog8_" + name,
                                     .scope = saver.scope,
                                     .span = module[saver.symbol].span,
                                     .traits = static_cast<uint16_t>(traits | ir::NotZeroPage),
                                     .size = size,
                                     .alignment = module.machine.wordAlignment()});
    };

    // The store is written before it is read, but the depth must start at 0.
    GuardSymbols symbols{.store = add("store", storeBytes, ir::Uncleared)};
    if (guard.levels != 1) symbols.depth = add("depth", 1, 0);
    return symbols;
}

ir::SymbolId addTableRoutine(ir::Module& module, const ir::Guard& guard, const SavedList& list, ir::SymbolId store) {
    const ir::Function& saver = module[guard.savers[0]];
    const ir::Symbol& saverSymbol = module[saver.symbol];
    const ir::FunctionId id = module.addFunction({.name = saverSymbol.name + ".by_table",
                                                  .assemblyName = "prog8_by_table",
                                                  .scope = saver.scope,
                                                  .span = saverSymbol.span},
                                                 {});
    module[id].kind = ir::FunctionKind::Assembly;
    module[id].traits = saver.traits;

    RoutineText out(module, id);
    out.addAlias("store", store);
    writeTableRoutine(out, guard, SavedList(std::ranges::find_if(list, &Saved::isInTable), list.end()));
    out.finish();
    return module[id].symbol;
}

void writeRoutines(ir::Module& module, const ir::Guard& guard, Direction direction, const SavedList& list,
                   const GuardSymbols& symbols) {
    const std::vector<ir::FunctionId>& routines = direction == Direction::Save ? guard.savers : guard.restorers;
    for (const ir::FunctionId routine : routines) {
        RoutineText out(module, routine);

        // There is a routine for each signature, but they keep all registers, and so can share the first one's code.
        if (routine != routines.front()) {
            out.addAlias("first", module[routines.front()].symbol);
            out.line("jmp first");
            out.finish();
            continue;
        }

        out.addAlias("store", symbols.store);
        out.addAlias("depth", symbols.depth);
        out.addAlias("copy_by_table", symbols.tableRoutine);
        if (list.empty()) {
            if (direction == Direction::Save && guard.clearsDecimalMode) out.line("cld");
            out.line("rts");
        } else if (module.machine.is6502()) {
            Writer6502(out, guard, direction).write(list);
        } else {
            Writer68000(out, module, guard, direction).write(list, module[symbols.store].size / guard.levels);
        }
        out.finish();
    }
}

}  // namespace

void writeGuard(ir::Module& module, const ir::Guard& guard) {
    SavedList list = listSaved(module, guard);
    const uint32_t storeBytes = layOutStore(list, guard.levels, module.machine.wordAlignment());
    const bool savesAnything = std::ranges::any_of(list, [](const Saved& each) { return each.bytes.size != 0; });
    GuardSymbols symbols = savesAnything ? addVariables(module, guard, storeBytes) : GuardSymbols{};

    if (savesAnything && list.back().isInTable)
        symbols.tableRoutine = addTableRoutine(module, guard, list, symbols.store);

    writeRoutines(module, guard, Direction::Save, list, symbols);
    writeRoutines(module, guard, Direction::Restore, list, symbols);
}

}  // namespace poly8::link
