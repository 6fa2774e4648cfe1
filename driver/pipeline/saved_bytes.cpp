// The estimate of plain code must err on the low side, since each byte too many in it may be spent. So it takes the
// best case of each statement: the busiest scalars lie in zero page, a load is the operand of the instruction that uses
// it, and an intermediate result is stored only if two meet. The library is left out on both sides. Another compiler's
// is assembly, and is taken to be as small as ours, but for its start-up code and its arithmetic.
//
// An access is a load or a store. Its address is symbol + offset + base + index, and a base or an index that it lacks
// is the constant 0. Lowering gives every variable loads and stores of its own, parameters included.
#include "driver/pipeline/saved_bytes.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "backends/link/builder.hpp"
#include "backends/opt/policy.hpp"

namespace poly8::driver {
namespace {

using ir::Instruction;
using ir::Op;

// Prog8's code for most public programs is well above the estimate, but for a few it is only about 0.9 of it.
constexpr double kTrustInEstimate = 0.92;

// See savingsInHelpers().
constexpr int kSavedPerHelper = 80;

// Prog8's empty program is from 44 bytes larger than ours on the C128 to 175 on the X16.
constexpr int kSavedInStartUp = 64;

// Fewer bytes buy no speed that is worth another compilation.
constexpr int kLeastSavings = 16;

// The optimizer's budget counts estimated bytes, and small choices for speed are not counted in it at all. So an
// attempt may cost more than was saved. The next then has a smaller part of the savings, and puts a higher price on a
// byte.
constexpr std::pair<double, float> kAttempts[] = {{1, 1}, {0.6, 4}, {0.35, 20}, {0.15, 150}};

constexpr int kShort = 2;  // lda #1, lda variable, bne
constexpr int kLong = 3;   // lda table,x and jsr

// The largest scalar that may lie in zero page.
constexpr uint32_t kLargestScalar = 4;

// What `(w as word)` and a signed `<` take beyond their unsigned kin.
constexpr int kSignExtension = 6;     // ldy #0 / cmp #$80 / bcc / dey
constexpr int kSignedComparison = 4;  // bvc / eor #$80

bool isScalar(const ir::Symbol& symbol) {
    return symbol.kind == ir::SymbolKind::Variable && !symbol.removed && symbol.size <= kLargestScalar;
}

// What an instruction on a scalar takes on average: more than kShort once the scalars outnumber the free zero page.
// The busiest are taken to get it, so those that are left out count only half.
double scalarAccessBytes(const ir::Module& module) {
    double wanted = 1;
    for (const ir::Symbol& symbol : module.symbols) {
        const bool isLibrarys = symbol.owner != ir::FunctionId::None && module[symbol.owner].is(ir::FromLibrary);
        if (isScalar(symbol) && !isLibrarys) wanted += symbol.size;
    }
    const auto available = static_cast<double>(link::freeZeroPage(module.machine, module.settings).count());
    return available == 0 ? kLong : kShort + std::max(1 - available / wanted, 0.0) / 2;
}

class PlainEstimate {
public:
    PlainEstimate(const ir::Module& module, const ir::Function& function, double scalarBytes)
        : module(module), function(function), scalarBytes(scalarBytes) {}

    double bytes() const {
        double total = 0;
        for (const ir::BlockId block : function.blockIds()) {
            for (const ir::ValueId id : function[block].code) total += bytesOf(function[id]);
            total += jumpBytesInto(block);
        }
        return total;
    }

private:
    // A float moves by its address, and so counts as a word.
    static int widthOf(ir::Type type) {
        if (type == ir::Type::Void) return 0;
        return type == ir::Type::Float ? 2 : static_cast<int>(ir::bitsOf(type) / 8);
    }
    int widthOf(ir::ValueId id) const { return widthOf(function[id].type); }

    // Of the blocks with code that jump here, one can fall through.
    int jumpBytesInto(ir::BlockId block) const {
        const auto jumps = std::ranges::count_if(function[block].predecessors, [&](ir::BlockId from) {
            return function[function.terminator(from)].op == Op::Jump && function[from].code.size() > 1;
        });
        return kShort * std::max(static_cast<int>(jumps) - 1, 0);
    }

    // A constant or an address takes an immediate operand for each byte.
    int literalBytes(ir::ValueId id) const { return has(function[id].op, ir::Floating) ? kShort * widthOf(id) : 0; }

    // Whether the value can be an instruction's operand as it stands.
    bool isLeaf(ir::ValueId id) const {
        const Instruction& value = function[id];
        if (value.op == Op::ZExt || value.op == Op::Trunc || value.op == Op::High) return isLeaf(value.operands[0]);
        return has(value.op, ir::Floating) || value.op == Op::Load;
    }

    // x++ and x <<= 1 are one instruction for each byte, which the load of x has paid for.
    bool worksInPlace(const Instruction& operation) const {
        const bool hasMemoryForm = operation.op == Op::Add || operation.op == Op::Sub || has(operation.op, ir::Shifts);
        return hasMemoryForm && function.isConstant(operation.operands[1], 1);
    }

    double accessBytes(const Instruction& access, int width) const {
        // ldy #offset / lda (pointer),y. A pointer may be in zero page already, so its load is given back.
        const Instruction& base = function[access.operands[ir::kBase]];
        if (base.op != Op::Const) return 2 * kShort * width - (base.op == Op::Load ? 2 * kShort : 0);

        // lda table,y
        if (!function.isConstant(access.operands[ir::kIndex])) return kLong * width;

        if (access.symbol == ir::SymbolId::None) return kShort * width;
        const ir::Symbol& symbol = module[access.symbol];
        if (isScalar(symbol)) return scalarBytes * width;
        const bool isInZeroPage = symbol.kind == ir::SymbolKind::Fixed && symbol.value <= UINT8_MAX;
        return (isInZeroPage ? kShort : kLong) * width;
    }

    double storeBytes(const Instruction& store) const {
        const ir::ValueId value = store.operands[ir::kStored];
        const Instruction& stored = function[value];
        if (worksInPlace(stored) && function[stored.operands[0]].symbol == store.symbol) return 0;

        // One zero serves all bytes, and the 65C02 has stz.
        const int zeroBytes = module.machine.cpu == Cpu::Wdc65C02 ? 0 : kShort;
        return accessBytes(store, widthOf(value)) + (function.isConstant(value, 0) ? zeroBytes : literalBytes(value));
    }

    // Up to two bytes go in registers. More are stored in the parameters of a user's sub by each call.
    double callBytes(const Instruction& call) const {
        double bytes = kLong;
        int width = 0;
        for (const ir::ValueId argument : call.operands) {
            bytes += literalBytes(argument);
            width += widthOf(argument);
        }
        const bool storesArguments = call.op == Op::Call && module.callee(call).kind == ir::FunctionKind::Code &&
                                     !module.callee(call).is(ir::FromLibrary) && width > 2;
        return bytes + (storesArguments ? scalarBytes * width : 0);
    }

    int operationBytes(const Instruction& operation) const {
        const ir::ValueId left = operation.operands[0];
        const ir::ValueId right = operation.operands[1];
        const int width = widthOf(left);
        if (worksInPlace(operation)) return 0;

        // Whole bytes only change places, and each further bit shifts every byte.
        if (has(operation.op, ir::Shifts) && function.isConstant(right))
            return width * static_cast<int>(function.constantOf(right) % 8);

        // A load has set the flags for a test against zero. Two computed operands cannot both wait in registers.
        int bytes = literalBytes(left) + (function.isConstant(right, 0) ? 0 : literalBytes(right));
        if (!isLeaf(left) && !isLeaf(right)) bytes += 2 * kShort * width;

        if (has(operation.op, ir::MultipliesOrDivides | ir::Shifts)) return bytes + kLong;
        if (operation.op == Op::Add || operation.op == Op::Sub) return bytes + 1;  // clc, sec
        const bool comparesSigned = operation.op == Op::SLt || operation.op == Op::SLe;
        return bytes + (comparesSigned && !function.isConstant(right, 0) ? kSignedComparison : 0);
    }

    double bytesOf(const Instruction& instruction) const {
        if (has(instruction.op, ir::Arithmetic | ir::Compares)) return operationBytes(instruction);

        int literals = 0;
        for (const ir::ValueId operand : instruction.operands) literals += literalBytes(operand);
        switch (instruction.op) {
            case Op::Load: return accessBytes(instruction, widthOf(instruction.type));
            case Op::Store: return storeBytes(instruction);
            case Op::Call:
            case Op::CallIndirect:
            case Op::Goto: return callBytes(instruction);
            case Op::Return: return 1 + literals;
            case Op::Branch:
            case Op::ZExt: return kShort;  // ldy #0
            case Op::SExt: return kSignExtension;
            case Op::Switch: return 2 * literals;  // cmp #case / beq
            default: return literals;
        }
    }

    const ir::Module& module;
    const ir::Function& function;
    const double scalarBytes;
};

// The routines for `*` and `/` on words and longs are where another compiler's library is known to be larger than that
// of -Os: Prog8's take 120 to 210 bytes each, and ours about half as many or fewer.
int savingsInHelpers(const ir::Module& module) {
    std::set<std::pair<bool, ir::Type>> routines;  // whether it multiplies, and on what
    for (const ir::FunctionId id : module.functionIds()) {
        const ir::Function& function = module[id];
        if (function.is(ir::FromLibrary)) continue;

        for (const Instruction& operation : function.values) {
            if (!has(operation.op, ir::MultipliesOrDivides) || operation.type == ir::Type::I8) continue;

            // Many constant factors, and a divisor that is a power of two, need no routine.
            const ir::ValueId right = operation.operands[1];
            const bool multiplies = operation.op == Op::Mul;
            const bool hasConstant = function.isConstant(operation.operands[0]) || function.isConstant(right);
            const bool isShift = function.isConstant(right) && std::has_single_bit(function.constantOf(right));
            if (multiplies ? !hasConstant : !isShift) routines.emplace(multiplies, operation.type);
        }
    }
    return kSavedPerHelper * static_cast<int>(routines.size());
}

// Those of the code generator's instructions: not of assembly, data or start-up code.
uint32_t generatedBytes(const assembler::Assembled& assembled) {
    uint32_t total = 0;
    for (const assembler::PlacedSegment& segment : assembled.segments) {
        for (const assembler::Line& line : segment.lines) {
            const bool isInSub = line.chunk != nullptr && line.chunk->owner != assembler::SymbolId::None;
            if (line.kind == assembler::LineKind::Instruction && !line.handWritten && isInSub) total += line.size;
        }
    }
    return total;
}

}  // namespace

uint32_t plainSize(const ir::Module& module) {
    const double scalarBytes = scalarAccessBytes(module);
    const bool hasBuiltInStartUp = module.machine.libraryPath.empty() && module.settings.launcher == Launcher::Basic;
    double total = savingsInHelpers(module) + (hasBuiltInStartUp ? kSavedInStartUp : 0);
    for (const ir::FunctionId id : module.functionIds())
        if (!module[id].is(ir::FromLibrary)) total += PlainEstimate(module, module[id], scalarBytes).bytes();
    return static_cast<uint32_t>(std::max(total, 0.0));
}

double usersShare(const ir::Module& module, const Sources& sources) {
    const opt::Policy policy(module, opt::Growth::None);
    double users = 0;
    double all = 0;
    for (const ir::FunctionId id : module.functionIds()) {
        const ir::Function& function = module[id];
        for (const ir::BlockId block : function.blockIds()) {
            for (const ir::ValueId value : function[block].code) {
                // What a pass has made may have no position.
                const Span span = function[value].span;
                const bool isUsers = span.valid() ? sources.isUsers(span) : !function.is(ir::FromLibrary);
                const int size = policy.sizeOf(function, function[value]);
                all += size;
                if (isUsers) users += size;
            }
        }
    }
    return all == 0 ? 0 : users / all;
}

int savedBytes(uint32_t plainBytes, double usersShare, const assembler::Assembled& smallest) {
    return static_cast<int>(kTrustInEstimate * plainBytes - usersShare * generatedBytes(smallest));
}

std::vector<Allowance> allowancesFor(int savedBytes) {
    std::vector<Allowance> allowances;
    for (const auto& [part, price] : kAttempts)
        if (savedBytes >= kLeastSavings) allowances.push_back({static_cast<int>(part * savedBytes), price});
    return allowances;
}

Footprint::Footprint(const assembler::Assembled& assembled) {
    const std::vector<const assembler::PlacedSegment*> inImage = storedSegments(assembled);
    if (!inImage.empty())
        stored = static_cast<int>(inImage.back()->storedAt + inImage.back()->size - inImage.front()->storedAt);
    for (const assembler::PlacedSegment& segment : assembled.segments) total += static_cast<int>(segment.size);
}

}  // namespace poly8::driver
