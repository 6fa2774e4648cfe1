#include "backends/lower/refusals/writes.hpp"

#include <algorithm>

#include "backends/lower/stated_numbers.hpp"

namespace poly8::lower {
namespace {

constexpr uint32_t kAnySize = UINT32_MAX;
constexpr uint32_t kByteReach = 256;  // of a byte index, and of a string
constexpr int kDeepestSum = 8;        // a deeper address counts as a pointer
constexpr size_t kNoCount = SIZE_MAX;

// A sub of the library that writes where one of its arguments points.
struct Filler {
    std::string_view name;
    size_t destination = 0;
    size_t count = kNoCount;  // the argument that says how many units
    uint32_t unit = 1;        // in bytes; without a count, the most that it writes
    bool mayStopEarly = false;
};

constexpr Filler kFillers[] = {
    {"sys.memset", 0, 1},
    {"sys.memclear", 0, 1},
    {"sys.memsetw", 0, 1, 2},
    {"sys.memsetl", 0, 1, 4},
    {"sys.memcopy", 1, 2},
    {"cx16.memory_fill", 0, 1},
    {"cx16.memory_copy", 1, 2},
    {"cx16.memory_decompress", 1, kNoCount, kAnySize},
    {"diskio.load", 1, kNoCount, kAnySize},
    {"diskio.load_raw", 1, kNoCount, kAnySize},
    {"diskio.loadlib", 1, kNoCount, kAnySize},
    {"diskio.f_read", 0, 1, 1, true},
    {"diskio.f_read_all", 0, kNoCount, kAnySize},
    {"diskio.f_readline", 0, kNoCount, kByteReach},
    {"diskio.list_filenames", 1, 2, 1, true},
    {"cbm.LOAD", 1, kNoCount, kAnySize},
    {"compression.encode_rle", 2, kNoCount, kAnySize},
    {"compression.decode_rle", 1, 2, 1, true},
    {"compression.decode_rle_srcfunc", 1, 2, 1, true},
    {"compression.decode_zx0", 1, kNoCount, kAnySize},
    {"compression.decode_tscrunch", 1, kNoCount, kAnySize},
    {"strings.copy", 1, kNoCount, kByteReach},
    {"strings.ncopy", 1, kNoCount, kByteReach},
    {"strings.append", 0, kNoCount, kByteReach},
    {"strings.nappend", 0, kNoCount, kByteReach},
    {"strings.left", 2, kNoCount, kByteReach},
    {"strings.right", 2, kNoCount, kByteReach},
    {"strings.slice", 3, kNoCount, kByteReach},
    {"txt.input_chars", 0, kNoCount, kByteReach},
};

// An address, taken apart.
struct Sum {
    SymbolId symbol = SymbolId::None;
    int64_t number = 0;
    uint64_t reach = 0;                // the most that its offsets add
    bool hasPointer = false;           // a term may be an address itself, as in `@(4 + pointer)`
    Bounds counted;                    // what loops with constant bounds add, which is not in `reach`
    SymbolId holder = SymbolId::None;  // a term that is a variable with constant starts
};

class Finder {
public:
    explicit Finder(Lowering& shared) : lowering(shared), module(shared.module), stated(shared) {}

    std::vector<Write> run() {
        findCounters();
        std::vector<bool> isEarly(module.assembly.size());
        for (const FunctionId id : module.functionIds()) {
            const std::string& name = module[module[id].symbol].name;
            if (name == "p8_sys_startup.init_cartridge" || name == "p8_sys_startup.first_steps") {
                markAssembly(module[id], isEarly);
                continue;
            }
            if (module[id].is(ir::FromLibrary)) continue;
            current = id;
            for (const ir::Block& block : module[id].blocks) {
                for (const ValueId value : block.code) {
                    if (module[id][value].op == Op::Store) addStore(module[id], module[id][value]);
                    if (module[id][value].op == Op::Call) addCall(module[id], module[id][value]);
                }
            }
        }
        for (size_t at = 0; at < isEarly.size(); ++at)
            if (!isEarly[at]) addAssembly(module.assembly[at]);
        return std::move(writes);
    }

private:
    static void markAssembly(const ir::Function& function, std::vector<bool>& marks) {
        for (const ir::AssemblyId piece : function.assembly) marks[index(piece)] = true;
        for (const ir::Instruction& instruction : function.values)
            if (instruction.op == Op::Asm) marks[instruction.immediate] = true;
    }

    // The width of a 68000's store is not known here, and neither is what is added to a constant's name.
    void addAssembly(const ir::Assembly& piece) {
        if (!piece.span.valid() || lowering.sources.file(piece.span.file).isLibrary || lowering.onVm()) return;
        const auto addNumber = [&](int64_t address, uint32_t size, bool isExact, Span span) {
            if (address != 0 || isExact)
                writes.push_back({SymbolId::None, static_cast<uint32_t>(address), size, isExact, true, span});
        };
        const uint32_t width = module.machine.is6502() ? 1 : module.machine.pointerSize;
        for (const assembler::NumberedStore& store : lowering.summarize(piece.span).numberedStores)
            addNumber(store.address, store.isIndexed ? kByteReach : width, !store.isIndexed, store.span);
        for (const SymbolId id : piece.flow.writes) {
            const bool isPointer = module[id].value < kByteReach;
            if (module[id].kind == ir::SymbolKind::Constant)
                addNumber(module[id].value, isPointer ? module.machine.pointerSize : kByteReach, isPointer, piece.span);
        }
    }

    // A counter is a variable that only starts from small numbers and steps, so it holds no address.
    void findCounters() {
        isCounter.resize(module.symbols.size());
        for (const auto& [declared, id] : lowering.variables)
            isCounter[index(id)] = declared->role == sema::Variable::Role::Declared && declared->type->isScalar() &&
                                   module[id].relocations.empty() && module[id].initial.empty() &&
                                   !module[id].is(ir::Exposed);

        for (const FunctionId id : module.functionIds()) {
            for (const ir::Instruction& use : module[id].values) {
                if (use.symbol == SymbolId::None || use.op == Op::Load) continue;
                if (use.op != Op::Store || !isStep(module[id], use)) isCounter[index(use.symbol)] = false;
            }
        }
    }

    static bool isStep(const ir::Function& function, const ir::Instruction& store) {
        if (store.operands.size() <= ir::kStored) return true;  // it has been removed
        const ir::Instruction& stored = function[store.operands[ir::kStored]];
        if (stored.op == Op::Const) return stored.immediate < kByteReach;
        if (stored.op != Op::Add) return false;
        const ir::Instruction& old = function[stored.operands[0]];
        return old.op == Op::Load && old.symbol == store.symbol && function[stored.operands[1]].op == Op::Const;
    }

    void addTerm(const ir::Function& function, ValueId value, Sum& sum, int depth = 0) {
        const ir::Instruction& term = function[value];
        const bool isByte =
            term.type == Type::I8 || (term.op == Op::ZExt && function[term.operands[0]].type == Type::I8);
        const bool isOffset = term.op == Op::Mul ||
                              (term.op == Op::Load && term.symbol != SymbolId::None && isCounter[index(term.symbol)]);
        const bool isSum = term.op == Op::Add || (term.op == Op::Sub && function[term.operands[1]].op == Op::Const);
        const bool isHolder = term.op == Op::Load && term.symbol != SymbolId::None && sum.holder == SymbolId::None &&
                              !stated.startsOf(term.symbol).empty();

        // A sum is taken apart first, so that its constant stays the address from which the write starts.
        const std::optional<Bounds> bounds = stated.boundsOf(current, value);
        const bool isTakenApart = (isSum || term.op == Op::ZExt) && (bounds || !isByte) && depth < kDeepestSum;

        if (term.op == Op::Const) {
            sum.number += term.immediate;
        } else if (term.op == Op::Address) {
            addSymbol(term.symbol, sum);
            sum.number += term.immediate;
        } else if (isTakenApart) {
            addTerm(function, term.operands[0], sum, depth + 1);
            if (term.op == Op::Add) addTerm(function, term.operands[1], sum, depth + 1);
            if (term.op == Op::Sub) sum.number -= function[term.operands[1]].immediate;
        } else if (bounds) {
            sum.counted = {sum.counted.lowest + bounds->lowest, sum.counted.highest + bounds->highest};
        } else if (isByte) {
            sum.reach += kByteReach - 1;
        } else if (isOffset) {
            sum.reach += kAnySize;
        } else if (isHolder) {
            sum.holder = term.symbol;
            sum.reach += stated.walks(current, value) ? kAnySize : 0;
        } else {
            sum.hasPointer = true;
        }
    }

    // A memory-mapped variable or an extsub is a name for a number.
    void addSymbol(SymbolId id, Sum& sum) const {
        const ir::Symbol& symbol = module[id];
        sum.symbol = id;
        if (symbol.kind == ir::SymbolKind::Fixed) sum.number += symbol.value;
    }

    void add(Sum sum, uint64_t size, bool isExact, Span span) {
        if (sum.holder != SymbolId::None && sum.symbol == SymbolId::None && !sum.hasPointer)
            return addThroughHolder(sum, size, span);
        sum.hasPointer |= sum.holder != SymbolId::None;
        if (const std::optional<Write> write = writeOf(sum, size, isExact, span)) writes.push_back(*write);
    }

    // A small start is null or an offset, and says nothing of where the write goes.
    void addThroughHolder(const Sum& sum, uint64_t size, Span span) {
        for (const int64_t start : stated.startsOf(sum.holder)) {
            Sum from = sum;
            from.number += start;
            std::optional<Write> write = writeOf(from, size, false, span);
            if (!write || start < kByteReach) continue;
            write->isThroughPointer = true;
            writes.push_back(*write);
        }
    }

    std::optional<Write> writeOf(const Sum& sum, uint64_t size, bool isExact, Span span) const {
        const bool isNumber = sum.symbol == SymbolId::None;
        if (size == 0 || (isNumber && sum.hasPointer)) return std::nullopt;
        const auto wrapped = [&](int64_t number) {
            return static_cast<uint32_t>(static_cast<uint64_t>(number) & ir::maskOf(module.pointerType()));
        };
        isExact = isExact && sum.reach == 0 && !sum.hasPointer;

        // `@(index)` starts from no address, and a file that is loaded at 0 goes where it says.
        const bool hasSmallIndex = sum.counted.highest != 0 && sum.counted.lowest < kByteReach;
        if (isNumber && wrapped(sum.number) == 0 && (hasSmallIndex || (!isExact && sum.counted.highest == 0)))
            return std::nullopt;

        size += sum.reach + static_cast<uint64_t>(sum.counted.highest - sum.counted.lowest);
        return Write{.symbol = sum.symbol,
                     .address = wrapped(sum.number + sum.counted.lowest),
                     .size = static_cast<uint32_t>(std::min<uint64_t>(size, kAnySize)),
                     .isExact = isExact,
                     .span = span};
    }

    void addStore(const ir::Function& function, const ir::Instruction& store) {
        Sum sum{.number = store.immediate};
        addTerm(function, store.operands[ir::kBase], sum);
        addTerm(function, store.operands[ir::kIndex], sum);
        if (store.symbol != SymbolId::None) addSymbol(store.symbol, sum);
        add(sum, module.sizeOf(function[store.operands[ir::kStored]].type), true, store.span);
    }

    void addCall(const ir::Function& function, const ir::Instruction& call) {
        const auto* filler = std::ranges::find(kFillers, module[call.symbol].name, &Filler::name);
        if (filler == std::end(kFillers) || !module.callee(call).is(ir::FromLibrary)) return;

        Sum sum;
        addTerm(function, call.operands.at(filler->destination), sum);
        if (filler->count == kNoCount) return add(sum, filler->unit, false, call.span);
        const ir::Instruction& count = function[call.operands.at(filler->count)];
        if (count.op != Op::Const) return add(sum, kAnySize, false, call.span);
        add(sum, static_cast<uint64_t>(count.immediate) * filler->unit, !filler->mayStopEarly, call.span);
    }

    Lowering& lowering;
    const ir::Module& module;
    StatedNumbers stated;
    FunctionId current = FunctionId::None;
    std::vector<bool> isCounter;  // by SymbolId
    std::vector<Write> writes;
};

}  // namespace

std::vector<Write> findWrites(Lowering& lowering) { return Finder(lowering).run(); }

}  // namespace poly8::lower
