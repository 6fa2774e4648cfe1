// Takes apart the address of each store, and of each call of a library sub that fills memory, into a constant and terms
// that vary. If every such term is plainly an offset, the constant is where the write starts, and the terms bound how
// far it goes. If one may be a pointer, the constant is just an offset from that, and nothing is learnt.
//
// This is a heuristic. A write that it misses is the programmer's to keep clear of the program, as it is in Prog8. One
// that it reports wrongly costs the layout some memory, or is refused as a store to ROM.
//
// Terms: a Store's address is its symbol + immediate + base + index, where a missing base or index is the constant 0. A
// memory-mapped variable is a name for an address, and its symbol is Fixed if that is a number. The *start values* of a
// variable are the constants that it is set to, if it is otherwise only stepped, and `boundsOf` gives the range of a
// value that is made of constants and the variables of `for` loops (address_estimates.hpp). A MemoryWriter describes a
// library sub such as sys.memset: which arguments are its destination and its count, and how many bytes one count
// stands for.
#include "backends/lower/memory/fixed_writes.hpp"

#include <algorithm>

#include "backends/lower/memory/address_estimates.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using library::MemoryWriter;

// The size of a write that may reach anywhere above its start. Sizes are added in 64 bits and then cut to this.
constexpr uint32_t kAnySize = MemoryWriter::kUnbounded;

// How many bytes a byte index reaches. A number below this is taken for an offset or for null, and not for an address.
constexpr uint32_t kByteValues = 256;

// Levels of additions. What lies deeper is not taken apart, and so counts as a pointer.
constexpr int kDeepestSum = 8;

// An address, taken apart.
struct AddressParts {
    SymbolId symbol = SymbolId::None;
    int64_t constant = 0;

    // The least and the most that the variables of loops with constant bounds add. The source states both ends, so the
    // write stays exact, and counts as covering all between them, even the bytes that `i * 40` or an `if` skips.
    Bounds loopOffset;

    // The most that the other offsets add. How much of that is used is not known, so any makes the write inexact.
    uint64_t mostOffset = 0;

    SymbolId pointerVariable = SymbolId::None;  // a term that is a variable which starts from constants
    bool hasUnknownTerm = false;                // a term may be an address itself, as in `@(4 + pointer)`
};

// Two subs of a machine's start-up code, which a user who describes a machine may write: `first_steps` runs before the
// first call, and `init_cartridge` after a ROM's reset. The variables have no values yet, so these may clear or test
// all RAM without taking any of it from the program.
bool runsBeforeVariables(const ir::Symbol& function) {
    return function.name == library::kInitCartridge || function.name == library::kFirstSteps;
}

// Whether the Store is `counter = small constant`, or adds or subtracts a constant. A step of any size counts, as in
// `offset += 320`, since a variable that starts below 256 holds no address to step from.
bool isCounting(const ir::Function& function, const ir::Instruction& store) {
    const ir::Instruction& stored = function[store.operands[ir::kStored]];
    if (stored.op == Op::Const) return stored.immediate < kByteValues;
    if (stored.op != Op::Add && stored.op != Op::Sub) return false;
    const ir::Instruction& old = function[stored.operands[0]];
    return old.op == Op::Load && old.symbol == store.symbol && function[stored.operands[1]].op == Op::Const;
}

// By SymbolId: the variables that only start from small numbers and step, and so hold an offset and no address.
std::vector<bool> findCounters(const Lowering& lowering) {
    const ir::Module& module = lowering.module;
    std::vector<bool> isCounter(module.symbols.size());
    for (const auto& [declared, id] : lowering.variables) {
        // A parameter gets its value from its callers, and a memory-mapped variable from anywhere, so neither
        // qualifies.
        const bool isPlainScalar = declared->role == sema::Variable::Role::Declared && declared->type->isScalar();

        // Initial data that is all zeros has been dropped, so a variable that has any starts from some other value. An
        // Exposed one may be written by assembly.
        const bool startsAtZero = module[id].relocations.empty() && module[id].initial.empty();
        isCounter[index(id)] = isPlainScalar && startsAtZero && !module[id].is(ir::Exposed);
    }

    for (const FunctionId id : module.functionIds()) {
        for (const ir::Instruction& use : module[id].values) {
            if (use.symbol == SymbolId::None || use.op == Op::Load) continue;

            // Any other use takes its address, through which it may get any value.
            if (use.op != Op::Store || !isCounting(module[id], use)) isCounter[index(use.symbol)] = false;
        }
    }
    return isCounter;
}

class WriteFinder {
public:
    explicit WriteFinder(Lowering& shared)
        : lowering(shared), module(shared.module), estimates(shared), isCounter(findCounters(shared)) {}

    std::vector<FixedWrite> run() {
        // The library's own writes are left out: reservations.cpp learns what memory it takes from constants in its
        // blocks that name a first and a last address, and from its memory-mapped variables. Assembly is listed by the
        // module and not by function, since some stands outside any sub.
        std::vector<bool> isIgnored(module.assembly.size());
        for (const FunctionId id : module.functionIds()) {
            if (runsBeforeVariables(module[module[id].symbol]))
                markAssemblyOf(module[id], isIgnored);
            else if (!module[id].is(ir::FromLibrary))
                addWritesOf(id);
        }

        for (size_t at = 0; at < isIgnored.size(); ++at)
            if (!isIgnored[at]) addAssembly(module.assembly[at]);
        return std::move(writes);
    }

private:
    // ---- Compiled code

    void addWritesOf(FunctionId id) {
        current = id;
        for (const ir::Block& block : module[id].blocks) {
            for (const ValueId value : block.code) {
                const ir::Instruction& instruction = module[id][value];
                if (instruction.op == Op::Store) addStore(instruction);
                if (instruction.op == Op::Call) addCall(instruction);
            }
        }
    }

    void addStore(const ir::Instruction& store) {
        AddressParts parts{.constant = store.immediate};
        addTerm(store.operands[ir::kBase], parts);
        addTerm(store.operands[ir::kIndex], parts);
        if (store.symbol != SymbolId::None) addSymbol(store.symbol, parts);

        const uint32_t size = module.sizeOf(module[current][store.operands[ir::kStored]].type);
        addWrite(parts, {.bytes = size, .isExact = true}, store.span);
    }

    void addCall(const ir::Instruction& call) {
        const auto* writer = std::ranges::find(library::kMemoryWriters, module[call.symbol].name, &MemoryWriter::name);

        // The name alone is not enough, since the program may have a block and a sub of the same names.
        if (writer == std::end(library::kMemoryWriters) || !module.callee(call).is(ir::FromLibrary)) return;

        AddressParts parts;
        addTerm(call.operands.at(writer->destination), parts);
        addWrite(parts, lengthOf(*writer, call), call.span);
    }

    // How much is written at one address.
    struct Length {
        uint64_t bytes = 0;
        bool isExact = false;  // else that is only the most
    };

    Length lengthOf(const MemoryWriter& writer, const ir::Instruction& call) const {
        // A sub without a count writes up to a fixed number of bytes, which for one that loads a file is kAnySize.
        if (writer.count == MemoryWriter::kNoCount) return {.bytes = writer.unitBytes};

        const ir::Instruction& count = module[current][call.operands.at(writer.count)];
        if (count.op != Op::Const) return {.bytes = kAnySize};
        return {.bytes = static_cast<uint64_t>(count.immediate) * writer.unitBytes, .isExact = !writer.mayStopEarly};
    }

    // ---- Taking an address apart

    // A Fixed symbol, a memory-mapped variable, is a name for a number. Of two symbols in one sum the later stays.
    // Either is as good as the other, since the sum of two addresses lies in neither, and a difference is not taken
    // apart.
    void addSymbol(SymbolId id, AddressParts& parts) const {
        parts.symbol = id;
        if (module[id].kind == ir::SymbolKind::Fixed) parts.constant += module[id].value;
    }

    void addTerm(ValueId value, AddressParts& parts, int depth = 0) {
        const ir::Function& function = module[current];
        const ir::Instruction& term = function[value];
        if (term.op == Op::Const || term.op == Op::Address) {
            if (term.op == Op::Address) addSymbol(term.symbol, parts);
            parts.constant += term.immediate;
            return;
        }

        const bool isByte =
            term.type == Type::I8 || (term.op == Op::ZExt && function[term.operands[0]].type == Type::I8);
        const bool isLoadOfVariable = term.op == Op::Load && term.symbol != SymbolId::None;

        // An address has only one pointer, so a second such variable counts as unknown.
        const bool hasStartValues = isLoadOfVariable && parts.pointerVariable == SymbolId::None &&
                                    !estimates.startValuesOf(term.symbol).empty();
        const std::optional<Bounds> bounds = estimates.boundsOf(current, value);

        // A sum is taken apart even if it has bounds, so that its constant stays the address from which the write
        // starts. But not a sum of bytes without bounds, which may wrap: with `ubyte i`, `$3000 + (i + 200)` lies
        // anywhere from $3000 to $30ff, and not from $30c8 on.
        const bool isSum = term.op == Op::Add || (term.op == Op::Sub && function[term.operands[1]].op == Op::Const);
        if ((isSum || term.op == Op::ZExt) && (bounds || !isByte) && depth < kDeepestSum) {
            addTerm(term.operands[0], parts, depth + 1);
            if (term.op == Op::Add) addTerm(term.operands[1], parts, depth + 1);
            if (term.op == Op::Sub) parts.constant -= function[term.operands[1]].immediate;
            return;
        }

        // Nobody multiplies an address, so a product is an offset, as in `row * 40` or `row << 5`.
        const bool isProduct = term.op == Op::Mul || term.op == Op::Shl;
        const bool isWideOffset = isProduct || (isLoadOfVariable && isCounter[index(term.symbol)]);

        // The tests go from the most precise description of the term to the least.
        if (bounds) {
            parts.loopOffset.lowest += bounds->lowest;
            parts.loopOffset.highest += bounds->highest;
        } else if (isByte) {
            parts.mostOffset += kByteValues - 1;
        } else if (isWideOffset) {
            parts.mostOffset += kAnySize;
        } else if (hasStartValues) {
            // A pointer that steps on as it writes may get anywhere above its start. "Nearby" means that a constant is
            // added to it in the same basic block, as in `@(p) = 0` and `p++`, which marks a loop that fills memory. A
            // step elsewhere may serve another use of the variable, such as reading, and to count it would reserve all
            // memory above the start. So only the start is reported then, and what else is written is missed.
            parts.pointerVariable = term.symbol;
            if (estimates.isSteppedNearby(current, value)) parts.mostOffset += kAnySize;
        } else {
            parts.hasUnknownTerm = true;
        }
    }

    // ---- From the parts to a write

    void addWrite(AddressParts parts, Length length, Span span) {
        if (parts.pointerVariable != SymbolId::None) {
            if (parts.symbol == SymbolId::None && !parts.hasUnknownTerm) return addThroughPointer(parts, length, span);

            // Beside another address the variable is an offset, and its start values do not bound that.
            parts.hasUnknownTerm = true;
        }
        if (const std::optional<FixedWrite> write = writeAt(parts, length, span)) writes.push_back(*write);
    }

    // One write for each value that the pointer starts from. None is exact, since the pointer may have moved on by the
    // time of the write.
    void addThroughPointer(const AddressParts& parts, Length length, Span span) {
        length.isExact = false;
        for (const int64_t start : estimates.startValuesOf(parts.pointerVariable)) {
            // Such a start is null or an offset, as in `uword p = 0`, and no address. Known hole: if it is an offset,
            // the constant is the address, so `@($4000 + p)` with the starts 0 and 1000 gives $43e8 but not $4000.
            if (start < kByteValues) continue;

            AddressParts fromStart = parts;
            fromStart.constant += start;
            std::optional<FixedWrite> write = writeAt(fromStart, length, span);
            if (!write) continue;
            write->isThroughPointer = true;
            writes.push_back(*write);
        }
    }

    uint32_t wrapped(int64_t address) const {
        return static_cast<uint32_t>(static_cast<uint64_t>(address) & ir::maskOf(module.pointerType()));
    }

    // Null if the parts do not show where the write goes.
    std::optional<FixedWrite> writeAt(const AddressParts& parts, Length length, Span span) const {
        const bool isByNumber = parts.symbol == SymbolId::None;

        // Beside a symbol, an unknown term is an offset into that, which `size` below leaves out: the symbol alone says
        // what is written. Beside a number, the term may be the real address.
        if (length.bytes == 0 || (isByNumber && parts.hasUnknownTerm)) return std::nullopt;
        const bool isExact = length.isExact && parts.mostOffset == 0 && !parts.hasUnknownTerm;

        // A constant of 0 often means that there is none: `@(index)` starts from no address, and a file that is loaded
        // at 0 goes where its header says. But `@(0) = 1` counts, and so does `for a in $c000 to $cfff  @(a) = 0`.
        if (isByNumber && wrapped(parts.constant) == 0) {
            const bool hasLoop = parts.loopOffset.highest != 0;
            const bool isStated = hasLoop ? parts.loopOffset.lowest >= kByteValues : isExact;
            if (!isStated) return std::nullopt;
        }

        const auto loopSpread = static_cast<uint64_t>(parts.loopOffset.highest - parts.loopOffset.lowest);
        const uint64_t size = length.bytes + parts.mostOffset + loopSpread;
        return FixedWrite{.symbol = parts.symbol,
                          .address = wrapped(parts.constant + parts.loopOffset.lowest),
                          .size = static_cast<uint32_t>(std::min<uint64_t>(size, kAnySize)),
                          .isExact = isExact,
                          .span = span};
    }

    // ---- Assembly

    static void markAssemblyOf(const ir::Function& function, std::vector<bool>& marks) {
        for (const ir::AssemblyId piece : function.assembly) marks[index(piece)] = true;
        for (const ir::Instruction& instruction : function.values)
            if (instruction.op == Op::Asm) marks[instruction.immediate] = true;
    }

    void addAssembly(const ir::Assembly& piece) {
        // The library's writes are left out here too. So is a program for the virtual machine (`onVm`), since the
        // stores below are those of 6502 and 68000 assembly.
        if (!lowering.sources.isUsers(piece.span) || lowering.onVm()) return;

        // The two lengths below that are guesses are marked exact all the same. The flag tells reservations.cpp that
        // this is a small place of known size, and only such a write takes its bytes out of the zero page that
        // variables may use. An inexact one such as `sta $10,x` would take all the rest of that.
        const uint32_t pointerSize = module.machine.pointerSize;

        // `sta $fb` and `sta $3000,x`. The summary does not give the width of a 68000's store, so the widest is
        // assumed.
        const Length direct{.bytes = module.machine.is6502() ? 1 : pointerSize, .isExact = true};
        const Length indexed{.bytes = kByteValues};
        for (const assembler::NumberedStore& store : lowering.summarize(piece.span).numberedStores)
            addAssemblyWrite(store.address, store.isIndexed ? indexed : direct, store.span);

        // `sta p8c_BUFFER`, a Prog8 constant, where it is not known what is added to the name. So it is taken to be
        // indexed, or in zero page to be a pointer whose bytes are set one by one.
        const Length pointer{.bytes = pointerSize, .isExact = true};
        for (const SymbolId id : piece.flow.writes) {
            const ir::Symbol& named = module[id];
            if (named.kind == ir::SymbolKind::Constant)
                addAssemblyWrite(named.value, named.value < kByteValues ? pointer : indexed, piece.span);
        }
    }

    void addAssemblyWrite(int64_t address, Length length, Span span) {
        if (address == 0 && !length.isExact) return;  // in `sta 0,x` the address is in X
        writes.push_back({.address = static_cast<uint32_t>(address),
                          .size = static_cast<uint32_t>(length.bytes),
                          .isExact = length.isExact,
                          .isAssembly = true,
                          .span = span});
    }

    Lowering& lowering;
    const ir::Module& module;
    AddressEstimates estimates;
    std::vector<bool> isCounter;            // by SymbolId
    FunctionId current = FunctionId::None;  // whose instructions are being looked at
    std::vector<FixedWrite> writes;
};

}  // namespace

std::vector<FixedWrite> findFixedWrites(Lowering& lowering) { return WriteFinder(lowering).run(); }

}  // namespace poly8::lower
