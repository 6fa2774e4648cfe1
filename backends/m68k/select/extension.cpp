// Byte arithmetic leaves the rest of a register alone, so a zero upper part lasts through a web of phis and
// two-address operations. A web is extended if doing so where its values arise costs less than at each wider use.
#include "backends/m68k/select/extension.hpp"

#include <numeric>

namespace poly8::m68k {
namespace {

using ir::Op;
using ir::ValueId;

constexpr double kCostOfLength = 0.05;  // a long is slower to spill, and less welcome in an address register

struct Web {
    std::array<double, 3> gains{};  // by Size
    std::array<double, 3> costs{};
};

class Extender {
public:
    Extender(const ir::Module& whole, const ir::Function& code, const analysis::Ranges& known,
             const std::vector<double>& runs)
        : module(whole),
          function(code),
          ranges(known),
          frequencies(runs),
          leaders(code.values.size()),
          webs(code.values.size()) {
        std::iota(leaders.begin(), leaders.end(), 0);
    }

    std::vector<Size> run() {
        forEachValue([&](ValueId id) { join(id); });
        forEachValue([&](ValueId id) { weigh(id); });
        std::vector<Size> sizes(function.values.size(), Size::Long);
        forEachValue([&](ValueId id) {
            const Web& web = webs[leader(id)];
            Size& size = sizes[index(id)] = sizeOf(function[id].type);
            double best = 0;
            for (const Size wider : {Size::Word, Size::Long}) {
                const double profit = web.gains[ir::index(wider)] - web.costs[ir::index(wider)];
                if (wider <= size || profit <= best) continue;
                best = profit;
                size = wider;
            }
        });
        return sizes;
    }

private:
    template <typename Visit>
    void forEachValue(Visit visit) const {
        for (const ir::Block& block : function.blocks)
            if (!block.removed)
                for (const ValueId id : block.code) visit(id);
    }

    uint32_t leader(ValueId id) {
        uint32_t at = index(id);
        while (leaders[at] != at) at = leaders[at] = leaders[leaders[at]];
        return at;
    }

    bool isByteMask(const ir::Instruction& instruction) const {
        return instruction.op == Op::And && instruction.type == ir::Type::I8 &&
               function.isConstant(instruction.operands[1]);
    }

    void join(ValueId id) {
        const ir::Instruction& instruction = function[id];
        const auto with = [&](ValueId other) {
            if (other != ValueId::None && !has(function[other].op, ir::Floating)) leaders[leader(other)] = leader(id);
        };
        if (instruction.op == Op::Phi)
            for (const ValueId operand : instruction.operands) with(operand);
        if (!isByteMask(instruction)) with(carriedOperand(function, instruction));
    }

    void want(ValueId id, Size size, double gain) {
        for (Size wider = size; wider <= Size::Long; wider = static_cast<Size>(ir::index(wider) + 1))
            webs[leader(id)].gains[ir::index(wider)] += gain;
    }

    // In moves.
    double costOfExtending(const ir::Instruction& instruction, Size size) const {
        if (isByteMask(instruction)) return size == Size::Word ? 0 : 2;
        if (instruction.op == Op::Phi || carriedOperand(function, instruction) != ValueId::None) return 0;
        if (instruction.op == Op::Load || instruction.op == Op::ZExt) return 1;
        const bool isFree =
            instruction.op == Op::High ||
            (instruction.op == Op::Trunc && ranges.of(instruction.operands[0]).fitsUnsigned(instruction.type));
        return isFree && size <= sizeOf(function[instruction.operands[0]].type) ? 0 : 2;
    }

    void weigh(ValueId id) {
        const ir::Instruction& instruction = function[id];
        const double frequency = frequencies[index(instruction.block)];
        for (const Size size : {Size::Word, Size::Long})
            webs[leader(id)].costs[ir::index(size)] +=
                frequency * (costOfExtending(instruction, size) + (size == Size::Long ? kCostOfLength : 0));
        if (instruction.op == Op::ZExt) {
            const ValueId narrow = instruction.operands[0];
            if (function[narrow].type == ir::Type::I8) want(narrow, Size::Word, 2 * frequency);
            // A sum or a product can use a short word as it is.
            if (instruction.type == ir::Type::I32)
                want(narrow, Size::Long,
                     function[narrow].type == ir::Type::I8 || ranges.of(narrow).isNonNegative() ? frequency / 8
                                                                                                : 2 * frequency);
        }
        if (instruction.op != Op::Load && instruction.op != Op::Store) return;
        const ValueId position = instruction.operands[ir::kIndex];
        if (function[position].type == ir::Type::I8)
            want(position, Size::Word, 2 * frequency);
        else if (function[position].type == ir::Type::I16 && !isShortIndex(module, ranges, instruction, position))
            want(position, Size::Long, 2 * frequency);
    }

    const ir::Module& module;
    const ir::Function& function;
    const analysis::Ranges& ranges;
    const std::vector<double>& frequencies;
    std::vector<uint32_t> leaders;
    std::vector<Web> webs;
};

}  // namespace

ValueId carriedOperand(const ir::Function& function, const ir::Instruction& instruction) {
    switch (instruction.op) {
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

bool isShortIndex(const ir::Module& module, const analysis::Ranges& ranges, const ir::Instruction& access,
                  ValueId index) {
    if (ranges.at(index, access.block).isNonNegative()) return true;
    if (access.symbol == ir::SymbolId::None || module[access.symbol].kind != ir::SymbolKind::Variable) return false;
    // The access stays inside its symbol.
    const analysis::Range base = ranges.of(access.operands[ir::kBase]);
    return base.isNonNegative() && module[access.symbol].size - access.immediate <= 0x8000;
}

std::vector<Size> findExtensions(const ir::Module& module, const ir::Function& function, const analysis::Ranges& ranges,
                                 const std::vector<double>& frequencies) {
    return Extender(module, function, ranges, frequencies).run();
}

}  // namespace poly8::m68k
