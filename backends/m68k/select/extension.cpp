// Byte and word arithmetic leaves the rest of a data register alone, so an upper part that is cleared once stays zero:
//
//     loop: moveq  #0,d1                        moveq  #0,d0         once, where the counter starts
//           move.b d0,d1                  loop: move.b (a0,d0.w),d2
//           move.b (a0,d1.w),d2     ->          addq.b #1,d0
//           addq.b #1,d0
//
// Values that follow one another in one register, through phis and two-address operations, form a web. All of a web is
// extended or none of it. It is extended if doing so where its values arise costs less than widening them at each use.
// Costs and gains are counted in register moves, weighted by how often their blocks run.
//
// The result is a request, and cannot make code wrong: selection zero-extends a value wherever its register is not
// known to be clear already. The costs here only predict where it will have to.
//
// An access is a load or a store, and its address is symbol + offset + base + zext(index). The offset is its
// `immediate`, and a base or an index that it lacks is the constant 0. A Floating value is a constant or a symbol's
// address, which stands in no block; it has nothing to do with floats.
#include "backends/m68k/select/extension.hpp"

#include "backends/m68k/disjoint_sets.hpp"

namespace poly8::m68k {
namespace {

using ir::Op;
using ir::ValueId;

constexpr double kMovesToClear = 1;  // moveq #0, before a move that is needed anyway
constexpr double kMovesToWiden = 2;  // moveq #0, and a move into that other register

// The gain for each zero extension to a long of a value below $8000. Its users are mostly sums and products, and adda.w
// and mulu take the word as it is, so the widening seldom happens. The share is a heuristic.
constexpr double kMovesForShortLong = 1.0 / 8;

// A long is slower to spill and to save than a word. This small charge on each value prefers a word, other things
// equal.
constexpr double kPenaltyForLong = 0.05;

// What extending a web to one size would do.
struct Balance {
    double gain = 0;
    double cost = 0;

    double profit() const { return gain - cost; }
};

struct Web {
    Balance toWord;
    Balance toLong;
};

// The operand whose register becomes the result's, if the operation then changes only the bytes of its own size.
ValueId carriedOperand(const ir::Function& function, const ir::Instruction& instruction) {
    switch (instruction.op) {
        // 0 - x is a neg of x.
        case Op::Sub: return instruction.operands[function.isConstant(instruction.operands[0], 0) ? 1 : 0];
        case Op::Add:
        case Op::And:
        case Op::Or:
        case Op::Xor:
        case Op::Shl:
        case Op::LShr:
        case Op::AShr: return instruction.operands[0];
        default: return ValueId::None;
    }
}

class Extender {
public:
    Extender(const ir::Module& module, const ir::Function& function, const analysis::Ranges& ranges,
             const std::vector<double>& frequencies)
        : module(module),
          function(function),
          ranges(ranges),
          frequencies(frequencies),
          members(function.values.size()),
          webs(function.values.size()) {}

    std::vector<Size> run() {
        forEachValue([&](ValueId id) { joinOperands(id); });
        forEachValue([&](ValueId id) {
            addCosts(id);
            addGains(function[id]);
        });

        // Constants are in no block. They keep Long, since an immediate can be loaded at any size.
        std::vector<Size> sizes(function.values.size(), Size::Long);
        forEachValue([&](ValueId id) { sizes[index(id)] = bestSize(id); });
        return sizes;
    }

private:
    template <typename Visit>
    void forEachValue(Visit visit) const {
        for (const ir::Block& block : function.blocks)
            if (!block.removed)
                for (const ValueId id : block.code) visit(id);
    }

    Web& webOf(ValueId id) { return webs[members.leader(index(id))]; }
    double frequencyOf(const ir::Instruction& instruction) const { return frequencies[index(instruction.block)]; }

    // and.b #15,d0  ->  and.w #15,d0 extends its result whatever the operand held, so it starts a web of its own.
    bool isByteMask(const ir::Instruction& instruction) const {
        return instruction.op == Op::And && instruction.type == ir::Type::I8 &&
               function.isConstant(instruction.operands[1]);
    }

    void joinOperands(ValueId id) {
        const ir::Instruction& instruction = function[id];

        // A constant is loaded afresh for each user, and must not tie their webs together.
        const auto join = [&](ValueId operand) {
            if (operand != ValueId::None && !has(function[operand].op, ir::Floating))
                members.merge(index(id), index(operand));
        };
        if (instruction.op == Op::Phi)
            for (const ValueId operand : instruction.operands) join(operand);
        if (!isByteMask(instruction)) join(carriedOperand(function, instruction));
    }

    // What it adds to the instruction to leave its result extended to this size.
    double costOfExtending(const ir::Instruction& instruction, Size size) const {
        // and.w is as quick as and.b, but and.l takes 8 cycles more.
        if (isByteMask(instruction)) return size == Size::Word ? 0 : kMovesToWiden;

        // It works in its operand's register, and that operand is in the same web, so the zeros are there already.
        const bool inheritsZeros = instruction.op == Op::Phi || carriedOperand(function, instruction) != ValueId::None;
        if (inheritsZeros) return 0;
        if (instruction.op == Op::Load || instruction.op == Op::ZExt) return kMovesToClear;

        // A high half is shifted down, and a truncation that loses nothing had zeros there already. Both are then
        // extended as far as their operand reaches. Anything else, such as a product or a call's result, has rubbish
        // above it and must be widened.
        const bool hasZerosAbove =
            instruction.op == Op::High ||
            (instruction.op == Op::Trunc && ranges.of(instruction.operands[0]).fitsUnsigned(instruction.type));
        return hasZerosAbove && size <= sizeOf(function[instruction.operands[0]].type) ? 0 : kMovesToWiden;
    }

    void addCosts(ValueId id) {
        const ir::Instruction& instruction = function[id];
        Web& web = webOf(id);
        web.toWord.cost += frequencyOf(instruction) * costOfExtending(instruction, Size::Word);
        web.toLong.cost += frequencyOf(instruction) * (costOfExtending(instruction, Size::Long) + kPenaltyForLong);
    }

    // A long serves wherever a word does.
    void gainAsWord(ValueId id, double gain) {
        webOf(id).toWord.gain += gain;
        gainAsLong(id, gain);
    }
    void gainAsLong(ValueId id, double gain) { webOf(id).toLong.gain += gain; }

    // Credits the operands that this user would otherwise have to widen.
    void addGains(const ir::Instruction& user) {
        const double widening = kMovesToWiden * frequencyOf(user);

        if (user.op == Op::ZExt) {
            // A byte must become a word first, whether the extension is to a word or to a long. The further step to a
            // long is often free if the word is not negative, since the CPU then does it by sign extension.
            const ValueId narrow = user.operands[0];
            const bool isByte = function[narrow].type == ir::Type::I8;
            if (isByte) gainAsWord(narrow, widening);
            if (user.type == ir::Type::I32) {
                const bool isShort = isByte || ranges.of(narrow).isNonNegative();
                gainAsLong(narrow, isShort ? kMovesForShortLong * frequencyOf(user) : widening);
            }
        }

        if (user.op == Op::Load || user.op == Op::Store) {
            // An index must be at least a word. The CPU sign-extends a word, so one that may reach $8000 must be a
            // long.
            const ValueId position = user.operands[ir::kIndex];
            if (function[position].type == ir::Type::I8)
                gainAsWord(position, widening);
            else if (function[position].type == ir::Type::I16 && !isShortIndex(module, ranges, user, position))
                gainAsLong(position, widening);
        }
    }

    // The most profitable size, or the narrower of two equals.
    Size bestSize(ValueId id) {
        const Web& web = webOf(id);
        Size size = sizeOf(function[id].type);
        double best = 0;
        if (size == Size::Byte && web.toWord.profit() > best) {
            size = Size::Word;
            best = web.toWord.profit();
        }
        return web.toLong.profit() > best ? Size::Long : size;
    }

    const ir::Module& module;
    const ir::Function& function;
    const analysis::Ranges& ranges;
    const std::vector<double>& frequencies;
    DisjointSets members;   // of index(ValueId)
    std::vector<Web> webs;  // by leader
};

}  // namespace

// Whether a word index is below $8000, so that the CPU's sign extension of it is its zero extension.
bool isShortIndex(const ir::Module& module, const analysis::Ranges& ranges, const ir::Instruction& access,
                  ValueId index) {
    if (ranges.at(index, access.block).isNonNegative()) return true;
    if (access.symbol == ir::SymbolId::None || module[access.symbol].kind != ir::SymbolKind::Variable) return false;

    // The IR promises that an access which names a variable stays inside it. A Fixed symbol, which is declared at an
    // address, is not trusted so. If little enough of the variable lies ahead of the offset, and the base does not lead
    // backwards, the index must be below $8000: in `table[i]` with 1000 bytes, it is below 1000.
    constexpr int64_t kReachOfWord = 0x8000;
    const int64_t bytesAhead = module[access.symbol].size - access.immediate;
    return ranges.of(access.operands[ir::kBase]).isNonNegative() && bytesAhead <= kReachOfWord;
}

std::vector<Size> findExtensions(const ir::Module& module, const ir::Function& function, const analysis::Ranges& ranges,
                                 const std::vector<double>& frequencies) {
    return Extender(module, function, ranges, frequencies).run();
}

}  // namespace poly8::m68k
