// A branch often asks for a bit that a flag holds already, or that a load would put there. This pass makes such
// branches use the flag. What computed the bit is then dead, and is left for removeDeadCode().
//
// The routine is in SSA form. The Values 0 to 255 are those literals, so `op->b == 128` asks for a constant. A
// BranchCompare has three targets, for less, equal and greater. Against 0 the first cannot happen, and is given the
// target of "greater". setTargets() takes them in that order; for a BranchSign it takes those for bit 7 clear and set,
// and for a BranchCarry those for the carry clear and set. A Barrier is a call, a use of the stack or a terminator.
#include "backends/mos6502/bytes/passes.hpp"

namespace poly8::mos6502 {
namespace {

// In operations between a carry and its branch. The scheduler cuts long blocks into regions and must have the two in
// one, so this stays well within the room that it leaves for a waiting carry. A branch further away stays as it is.
constexpr ptrdiff_t kLongestCarryWait = 48;

// Whether the carry after the operation would still be there at the block's branch.
bool carrySurvives(const Block& block, const Op& giver) {
    const Op* branch = &block.ops.back();
    return branch - &giver <= kLongestCarryWait &&
           std::none_of(&giver + 1, branch, [](const Op& op) { return has(op.code, ClobbersCarry | Barrier); });
}

class BranchRewriter {
public:
    BranchRewriter(Routine& source, Block& ended, const std::vector<uint32_t>& useCounts)
        : routine(source), block(ended), uses(useCounts) {}

    void run() {
        // This comes first, since it may uncover one of the patterns below. Those may in turn leave a BranchSign.
        while (removeNegation()) {
        }
        rewriteZeroTest();

        // y = x << 1 ... if x >= 128  ->  asl / bcs
        if (branch().code == Code::BranchSign)
            useShiftedOutBit(Code::RotateLeft, branch().a, block.target(0), block.target(1));
    }

private:
    Op& branch() { return block.ops.back(); }

    // If the branch tests a byte for zero, and that byte is computed in this block for no other use: its operation. A
    // byte with another use must be computed anyway, and that mostly sets Z, so that its test is free.
    Op* testedOperation() {
        const Op& test = branch();
        if (test.code != Code::BranchCompare || test.b != 0 || !routine.isVariable(test.a)) return nullptr;
        const auto found = std::ranges::find(block.ops, test.a, &Op::result);
        return found == block.ops.end() || uses[test.a] != 1 ? nullptr : &*found;
    }

    // if b ^ 1  ->  if b, with the targets exchanged, for a bool b
    bool removeNegation() {
        const Op* op = testedOperation();
        if (op == nullptr || op->code != Code::Xor || op->b != 1 || routine.values[op->a].bounds.most > 1) return false;

        const BlockId ifZero = block.target(kEqual);
        const BlockId otherwise = block.target(kGreater);
        branch().a = op->a;
        block.setTargets({ifZero, otherwise, ifZero});
        return true;
    }

    void rewriteZeroTest() {
        Op* op = testedOperation();
        if (op == nullptr) return;
        const BlockId ifZero = block.target(kEqual);
        const BlockId otherwise = block.target(kGreater);

        // if x & $80  ->  bmi
        if (op->code == Code::And && op->b == 128) {
            branch() = {.code = Code::BranchSign, .a = op->a, .span = branch().span};
            block.setTargets({ifZero, otherwise});
            return;
        }

        // y = x >> 1 ... if x & 1  ->  lsr / bcs
        if (op->code == Code::And && op->b == 1) return useShiftedOutBit(Code::RotateRight, op->a, ifZero, otherwise);

        // lda #0 / rol / bne  ->  bcs. The rotation is removed at once, and not left as dead code, because a carry may
        // have only one use. It must not give a carry of its own to another operation, and a literal carry is in no
        // flag.
        const bool makesBoolOfCarry =
            op->code == Code::RotateLeft && op->a == 0 && op->carryOut == kNone && !isLiteral(op->carryIn);
        if (makesBoolOfCarry && carrySurvives(block, *op)) {
            op->code = Code::Removed;
            branchOnCarry(op->carryIn, ifZero, otherwise);
        }
    }

    // Applies if the last operation to change the carry is that rotation of the value, so that the carry is the bit
    // which the branch wants. A carry may have only one use, so nothing else may take it.
    void useShiftedOutBit(Code rotation, Value value, BlockId ifClear, BlockId ifSet) {
        const auto last = std::find_if(block.ops.rbegin(), block.ops.rend(), clobbersCarry);
        if (last == block.ops.rend() || last->code != rotation || last->a != value) return;
        if (last->carryOut != kNone || !carrySurvives(block, *last)) return;

        last->carryOut = routine.addCarry();
        branchOnCarry(last->carryOut, ifClear, ifSet);
    }

    void branchOnCarry(Value carry, BlockId ifClear, BlockId ifSet) {
        branch() = {.code = Code::BranchCarry, .carryIn = carry, .span = branch().span};
        block.setTargets({ifClear, ifSet});
    }

    Routine& routine;
    Block& block;
    const std::vector<uint32_t>& uses;
};

}  // namespace

void branchOnFlags(Routine& routine) {
    const std::vector<uint32_t> uses = countUses(routine);
    for (Block& block : routine.blocks) {
        if (block.ops.empty()) continue;
        BranchRewriter(routine, block, uses).run();
        eraseRemoved(block);
    }
}

}  // namespace poly8::mos6502
