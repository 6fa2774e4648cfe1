// The algebraic simplifier: peephole rules on SSA values, with constant folding and value numbering, in one walk over
// the blocks in reverse postorder. So an instruction's operands are already simplified when it is visited.
//
// A rule takes an operation and returns the value that replaces it, or kNone if it does not apply. It builds new
// operations with make(), which simplifies those in turn and reuses an equal one that is available. What falls out of
// use is left for removeDeadCode(). The rules are in the simplify_*.cpp files, by subject.
//
// The rules bring code to these canonical forms, and look only for these:
// - A literal, which means a constant or a symbol's address, is the right operand of a commutative operation.
// - x - c is x + -c.
// - An ordering against a constant is x < c or c <= x.
#pragma once

#include <optional>
#include <vector>

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/opt/context.hpp"
#include "backends/opt/rewrite/replacements.hpp"
#include "backends/opt/simplify/node.hpp"
#include "backends/opt/simplify/simplify_function.hpp"
#include "backends/opt/simplify/value_table.hpp"

namespace poly8::opt {

// For one walk over one function, which may be Pinned.
class Simplifier {
public:
    Simplifier(const Context& context, Function& function, Effort effort);
    bool run();  // true if it changed anything

private:
    static constexpr ValueId kNone = ValueId::None;

    // The address of a Load or Store while its terms are moved about: symbol + offset + base + zext(index).
    struct AddressMode {
        SymbolId symbol;
        int64_t offset;
        ValueId base;   // the constant 0 if there is none
        ValueId index;  // likewise

        bool operator==(const AddressMode&) const = default;
    };

    // An access in `block` has shown an index to be at most `most`, which holds in the code that it dominates.
    struct IndexLimit {
        BlockId block = BlockId::None;
        int64_t most = 0;
    };

    // Questions for the rules.
    Node nodeOf(ValueId value) const { return opt::nodeOf(function, value); }
    Type typeOf(ValueId value) const { return function[value].type; }
    bool isLiteral(ValueId value) const { return has(function[value].op, Floating); }
    // Zero-extended.
    std::optional<int64_t> constantOf(ValueId value) const {
        return function.isConstant(value) ? std::optional(function[value].immediate) : std::nullopt;
    }
    // The c, if the value is `x op c`.
    std::optional<int64_t> constantIn(ValueId value, Op op) const {
        return function[value].op == op ? constantOf(function[value].operands[1]) : std::nullopt;
    }
    // Then a rewrite of its user makes it dead. The counts lag behind the rewrites, so this may only guide whether a
    // rule pays, never whether it is right.
    bool hasOneUse(ValueId value) const { return index(value) >= uses.size() || uses[index(value)] <= 1; }
    // Whether narrowing down to this type makes an operation cheaper on this CPU.
    bool isWorthNarrowingTo(Type type) const { return !isNarrower(type, policy.narrowestCheapType); }
    Range rangeOf(ValueId value) const;  // in the current block

    // Results for the rules. New instructions go before the current one.
    ValueId constant(Type type, int64_t value) { return function.constant(type, static_cast<uint64_t>(value)); }
    ValueId make(Op op, Type type, ValueId left, ValueId right = kNone);
    ValueId make(Op op, ValueId left, ValueId right) { return make(op, typeOf(left), left, right); }
    ValueId make(Op op, ValueId left, int64_t right);

    // simplifier.cpp
    void countUses();
    void visit(ValueId id);
    ValueId applyRules(ValueId id);
    ValueId visitOperation(ValueId id);
    ValueId constantFromRange(ValueId id);
    void replace(ValueId id, ValueId better);
    ValueId simplify(Node node);
    ValueId applyRulesOfOpcode(const Node& node);
    bool isAvailable(ValueId value) const;
    Range rangeWithoutAnalysis(ValueId value) const;

    // simplify_phis.cpp
    ValueId visitPhi(ValueId phi);
    bool areCongruent(ValueId first, ValueId second) const;
    ValueId narrowPhi(ValueId phi);
    void truncateOperandsOfNarrowedPhis();
    void removeTrivialPhis();

    // simplify_transfers.cpp
    void visitBranch(ValueId id);
    void visitSwitch(ValueId id);
    void visitIndirectCall(ValueId id);

    // simplify_arithmetic.cpp
    ValueId simplifyAdd(const Node& node);
    ValueId simplifyAddOfLiteral(const Node& node);
    bool continuesChainOfSteps(const Node& node) const;
    ValueId simplifySub(const Node& node);
    ValueId simplifyMul(const Node& node);
    ValueId simplifyDivision(const Node& node);

    // simplify_bits.cpp
    ValueId simplifyLogic(const Node& node);
    ValueId simplifyLogicWithConstant(const Node& node, int64_t mask);
    ValueId simplifyShift(const Node& node);
    ValueId combineShiftWithOperand(const Node& node, int64_t count);
    ValueId shiftByHalves(const Node& node, int64_t count);
    ValueId joinHalves(const Node& node);

    // simplify_conversion.cpp
    ValueId resize(ValueId value, Type type, Op extension = Op::ZExt);
    bool truncatesFreely(ValueId value, Type type) const;
    ValueId makeInNarrowerType(const Node& node, Type type);
    ValueId simplifyExtension(const Node& node);
    ValueId simplifyTrunc(const Node& node);
    bool paysToTruncateOperands(ValueId wide, Type type) const;
    ValueId simplifyHigh(const Node& node);
    ValueId simplifyConcat(const Node& node);
    ValueId narrowByRange(const Node& node);

    // simplify_comparison.cpp
    ValueId compare(Relation relation, ValueId left, ValueId right);
    ValueId compare(Relation relation, ValueId left, int64_t right);
    ValueId simplifyComparison(const Node& node);
    std::optional<bool> outcomeOf(const Condition& condition) const;
    ValueId simplifyEquality(const Condition& condition);
    ValueId simplifyEqualityToConstant(Relation relation, ValueId value, int64_t wanted);
    ValueId simplifyBitTest(Relation relation, ValueId masked, int64_t mask, int64_t wanted);
    ValueId simplifyOrdering(const Condition& condition);
    ValueId narrowComparison(const Condition& condition);

    // simplify_address.cpp
    ValueId visitAccess(ValueId id);
    void setAddressMode(Instruction& access, const AddressMode& mode);
    ValueId applyFactsOfVariable(ValueId id, const AddressMode& mode, int64_t arrayEnd);
    bool foldBase(AddressMode& mode, int64_t& arrayEnd);
    bool narrowScaledBase(AddressMode& mode, int64_t& arrayEnd);
    bool foldSumInBase(AddressMode& mode);
    bool splitSumIntoBaseAndIndex(AddressMode& mode);
    bool foldIndex(AddressMode& mode, int64_t arrayEnd);
    std::optional<int64_t> offsetOfStep(const AddressMode& mode, int64_t arrayEnd, ValueId value, int64_t step) const;
    bool absorbLiteral(AddressMode& mode, ValueId term, ValueId rest);
    bool mayLeaveSymbol(const AddressMode& mode, ValueId rest) const;
    bool servesOnlyAddresses(ValueId value) const;

    const Context& context;
    const Policy& policy;
    Module& module;
    Function& function;
    Dominators dominators;
    std::optional<Ranges> ranges;  // only above Effort::Quick
    Replacements replacements;
    ValueTable table;

    // By index(ValueId). Values that the rules have made may have no entry.
    std::vector<uint32_t> uses;
    std::vector<uint32_t> usesInAddresses;  // as the base or the index of an access
    std::vector<IndexLimit> indexLimits;

    std::vector<ValueId> narrowedPhis;  // whose operands are still wide

    BlockId block = BlockId::Entry;
    std::vector<ValueId> code;  // the block's new code, up to the current instruction
    ValueId current = kNone;
    int nesting = 0;              // of rules that call make(), which calls rules
    bool changedInPlace = false;  // other changes show in `replacements`
};

}  // namespace poly8::opt
