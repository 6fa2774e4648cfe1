// The algebraic simplifier, whose rules are spread over the simplify_*.cpp files. It visits instructions in reverse
// postorder. A rule gives the value that replaces an operation, or None. It builds new operations with make(),
// which simplifies them in turn and reuses equal ones that are already available.
//
// Canonical forms: a constant or address is the right operand of a commutative operation; x - c is x + -c; an
// ordering against a constant is x < c or c <= x.
#pragma once

#include <optional>
#include <vector>

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/opt/context.hpp"
#include "backends/opt/rewrite/replacements.hpp"
#include "backends/opt/simplify/simplify_function.hpp"

namespace poly8::opt {

class Simplifier {
public:
    Simplifier(const Context& context, Function& function, Effort effort);
    bool run();

private:
    // An operation by value, since making instructions moves them. One that has a single operand repeats it.
    struct Node {
        Op op;
        Type type;
        ValueId left = ValueId::None;
        ValueId right = ValueId::None;
    };
    struct Place {
        SymbolId symbol;
        int64_t offset;
        ValueId base;
        ValueId index;
        int64_t end = 0;  // of the variable, or of its lane
    };
    // In the blocks that `block` dominates, an access has shown a byte index to be at most this.
    struct IndexLimit {
        BlockId block = BlockId::None;
        int64_t most = 0;
    };
    static constexpr ValueId kNone = ValueId::None;

    // simplify.cpp
    void visit(ValueId id);
    ValueId visitPhi(ValueId phi);
    bool countTogether(ValueId first, ValueId second) const;
    ValueId narrowPhi(ValueId phi);
    void visitBranch(ValueId id);
    void visitSwitch(ValueId id);
    void visitIndirectCall(ValueId id);
    void finishPhis();
    ValueId simplify(Node node);
    ValueId& tableSlot(const Node& node);
    bool isAvailable(ValueId value) const;
    ValueId make(Op op, Type type, ValueId left, ValueId right = kNone);
    ValueId make(Op op, ValueId left, ValueId right) { return make(op, typeOf(left), left, right); }
    ValueId make(Op op, ValueId left, int64_t right);
    Node nodeOf(ValueId value) const;
    Range rangeOf(ValueId value) const;
    Type typeOf(ValueId value) const { return function[value].type; }
    bool isFixed(ValueId value) const { return has(function[value].op, Floating); }
    bool hasOneUse(ValueId value) const { return index(value) >= counts.size() || counts[index(value)] <= 1; }
    std::optional<int64_t> constantOf(ValueId value) const;  // zero-extended
    // The constant, if the value is `op` with a constant right operand.
    std::optional<int64_t> constantIn(ValueId value, Op op) const;
    ValueId constant(Type type, int64_t value) { return function.constant(type, static_cast<uint64_t>(value)); }

    // simplify_arithmetic.cpp
    ValueId simplifyAdd(const Node& node);
    ValueId simplifySub(const Node& node);
    ValueId simplifyMul(const Node& node);
    ValueId simplifyDivision(const Node& node);
    ValueId simplifyLogic(const Node& node);
    ValueId simplifyMask(const Node& node, int64_t mask);
    ValueId simplifyShift(const Node& node);
    ValueId joinHalves(const Node& node);

    // simplify_conversion.cpp
    ValueId simplifyExtension(const Node& node);
    ValueId simplifyTrunc(const Node& node);
    ValueId simplifyHigh(const Node& node);
    ValueId simplifyConcat(const Node& node);
    ValueId narrow(const Node& node);
    ValueId resize(ValueId value, Type type, Op extension = Op::ZExt);
    bool truncatesFreely(ValueId value, Type type) const;

    // simplify_comparison.cpp
    ValueId simplifyComparison(const Node& node);
    ValueId simplifyEquality(const Condition& condition);
    ValueId simplifyOrdering(const Condition& condition);
    ValueId narrowComparison(const Condition& condition);
    ValueId compare(Relation relation, ValueId left, ValueId right);
    ValueId compare(Relation relation, ValueId left, int64_t right);

    // simplify_address.cpp
    ValueId visitAccess(ValueId id);
    bool foldBase(Place& place);
    bool foldIndex(Place& place);
    std::optional<int64_t> stepWithoutWrap(const Place& place, ValueId value, int64_t added) const;
    bool takeFixedTerm(Place& place, ValueId term, ValueId rest);
    bool mayLeaveSymbol(const Place& place, ValueId rest) const;
    bool servesOnlyAddresses(ValueId value) const;

    const Policy& policy;
    const bool indexesAreInBounds;
    const bool addressingIsChosen;
    Module& module;
    Function& function;
    Dominators dominators;
    std::optional<Ranges> ranges;
    Replacements replacements;
    std::vector<uint32_t> counts;         // of uses; only a guide, since it lags behind the rewrites
    std::vector<uint32_t> addressCounts;  // of uses as a base or index
    std::vector<ValueId> table;           // the available operations, hashed
    size_t tableLoad = 0;
    std::vector<IndexLimit> indexLimits;
    std::vector<ValueId> narrowedPhis;
    std::vector<ValueId> code;  // the current block's, rebuilt
    BlockId block = BlockId::Entry;
    ValueId current = kNone;
    int nesting = 0;
    bool changed = false;
};

}  // namespace poly8::opt
