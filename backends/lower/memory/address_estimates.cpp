// Two small analyses over the unoptimized IR, in which every variable is still memory: interval arithmetic on
// expression trees, and a flow-insensitive search for the constants that are stored in a variable.
// address_estimates.hpp says what they are for.
//
// Their results only decide which memory the layout keeps clear, and which stores are reported as aimed at ROM. So they
// are heuristics, and ignore what assembly or a call may do to a variable.
#include "backends/lower/memory/address_estimates.hpp"

#include <algorithm>

namespace poly8::lower {
namespace {

// These keep the searches short. Past either, a number counts as one that is known only at run time. That answer is
// cached for a variable like any other, so near the limit the result may depend on which variable was asked about
// first. The order of the questions is fixed, and so the output is still reproducible.
constexpr int kDeepestSearch = 8;        // operations in an expression, or copies in a chain
constexpr size_t kMostStartValues = 64;  // of one variable

bool isLoadOf(const ir::Instruction& instruction, SymbolId variable) {
    return instruction.op == Op::Load && instruction.symbol == variable;
}

// Gives nullopt if the result might not fit in 64 bits. Every bound lies between 0 and 2^32, so it does fit if the
// right operand amounts to a factor below 2^31.
std::optional<Bounds> combine(Op op, Bounds left, Bounds right) {
    constexpr int64_t kLargestShift = 30;
    if (right.highest > (op == Op::Shl ? kLargestShift : INT32_MAX)) return std::nullopt;

    switch (op) {
        case Op::Add: return Bounds{left.lowest + right.lowest, left.highest + right.highest};
        case Op::Sub: return Bounds{left.lowest - right.highest, left.highest - right.lowest};
        case Op::Mul: return Bounds{left.lowest * right.lowest, left.highest * right.highest};
        // Shl. No bound is negative, so for it and for Mul the extremes come from the extremes.
        default: return Bounds{left.lowest << right.lowest, left.highest << right.highest};
    }
}

}  // namespace

std::optional<uint32_t> constantCallTarget(const ir::Module& module, const ir::Function& function,
                                           const ir::Instruction& call) {
    if (call.op == Op::Call && module.callee(call).kind == ir::FunctionKind::External)
        return static_cast<uint32_t>(module[call.symbol].value);
    if ((call.op == Op::CallIndirect || call.op == Op::Goto) && function[call.operands[0]].op == Op::Const)
        return static_cast<uint32_t>(function[call.operands[0]].immediate);
    return std::nullopt;
}

AddressEstimates::AddressEstimates(Lowering& lowering) : module(lowering.module) {
    // A memory-mapped variable, whose symbol is no Variable, or one whose address is taken, may be written by a store
    // that does not name it. The library's are left out, since its writes are not looked at.
    for (const auto& [declared, id] : lowering.variables) {
        const bool isOwnScalar = declared->type->isScalar() && !declared->isLibrary;
        if (isOwnScalar && !declared->isAddressTaken && module[id].kind == ir::SymbolKind::Variable)
            tracked[id] = declared;
    }

    for (const FunctionId id : module.functionIds()) {
        findLoopVariables(id, lowering.routine(id).countedLoops);
        findStoresAndCalls(id);
    }
}

// ---- Bounds

// Each Load of a loop's variable in its body has the loop's bounds, unless the body assigns to the variable.
void AddressEstimates::findLoopVariables(FunctionId id, const std::vector<CountedLoop>& loops) {
    const std::vector<ir::Instruction>& values = module[id].values;
    for (const CountedLoop& loop : loops) {
        // The arithmetic here is unsigned, so a loop that starts below 0 is left out. The first test is redundant:
        // `endValue` was the size of `values` when the body was lowered, and no pass shrinks that list.
        if (loop.endValue > values.size() || loop.lowest < 0) continue;

        const auto body = std::span(values).subspan(loop.firstValue, loop.endValue - loop.firstValue);
        const auto assigns = [&](const ir::Instruction& each) {
            return each.op == Op::Store && each.symbol == loop.variable;
        };
        if (std::ranges::any_of(body, assigns)) continue;

        for (size_t at = loop.firstValue; at < loop.endValue; ++at)
            if (isLoadOf(values[at], loop.variable))
                loopVariables[{id, static_cast<ValueId>(at)}] = {loop.lowest, loop.highest};
    }
}

std::optional<Bounds> AddressEstimates::boundsOf(FunctionId id, ValueId value, int depth) const {
    const ir::Instruction& source = module[id][value];
    if (source.op == Op::Const) return Bounds{source.immediate, source.immediate};
    if (const auto found = loopVariables.find({id, value}); found != loopVariables.end()) return found->second;
    if (depth == kDeepestSearch || !ir::isInteger(source.type)) return std::nullopt;

    const auto operandBounds = [&](size_t at) { return boundsOf(id, source.operands[at], depth + 1); };
    const auto fitsType = [&](Bounds bounds) {
        return static_cast<uint64_t>(bounds.highest) <= ir::maskOf(source.type);
    };
    switch (source.op) {
        // Either keeps the number, provided that it fits the result's type.
        case Op::ZExt:
        case Op::Trunc: {
            const std::optional<Bounds> operand = operandBounds(0);
            return operand && fitsType(*operand) ? operand : std::nullopt;
        }
        case Op::Add:
        case Op::Sub:
        case Op::Mul:
        case Op::Shl: {
            const std::optional<Bounds> left = operandBounds(0);
            if (!left) return std::nullopt;
            const std::optional<Bounds> right = operandBounds(1);
            if (!right) return std::nullopt;

            // A result that may wrap around has no useful bounds.
            const std::optional<Bounds> result = combine(source.op, *left, *right);
            return result && result->lowest >= 0 && fitsType(*result) ? result : std::nullopt;
        }
        default: return std::nullopt;
    }
}

// ---- Start values

void AddressEstimates::findStoresAndCalls(FunctionId id) {
    const ir::Function& function = module[id];
    for (const ir::Block& block : function.blocks) {
        for (const ValueId value : block.code) {
            const ir::Instruction& use = function[value];
            if (use.op == Op::Call) calls[use.symbol].push_back({id, value});
            if (use.op != Op::Store || !tracked.contains(use.symbol)) continue;

            storedValues[use.symbol].push_back({id, use.operands[ir::kStored]});

            const ir::Instruction& stored = function[use.operands[ir::kStored]];

            // `p += constant` is noted for isSteppedNearby, whose caller then lets the write reach any way upwards from
            // its start. `p -= constant` is not, unlike in startValuesOf, since a write is never extended downwards. An
            // Add whose constant wraps round, and so really steps down, is not told apart.
            const bool addsConstant = stored.op == Op::Add && isLoadOf(function[stored.operands[0]], use.symbol) &&
                                      function.isConstant(stored.operands[1]);
            if (addsConstant) steps.emplace(id, use.block, use.symbol);
        }
    }
}

// Adds the constants that a stored value may be. False if it may be anything.
bool AddressEstimates::addStartValues(ValueIn value, std::vector<int64_t>& found, int depth) {
    const ir::Function& function = module[value.function];
    const ir::Instruction& source = function[value.id];
    if (source.op == Op::Const) {
        found.push_back(source.immediate);
        return true;
    }
    if (depth >= kDeepestSearch) return false;
    if (source.op == Op::ZExt) return addStartValues({value.function, source.operands[0]}, found, depth + 1);

    // A copy of another variable starts where that one does.
    if (source.op == Op::Load && source.symbol != SymbolId::None) {
        const std::vector<int64_t>& copied = startValuesOf(source.symbol, depth + 1);
        found.insert(found.end(), copied.begin(), copied.end());
        return !copied.empty();
    }
    if (source.op != Op::Param) return false;

    // A parameter starts from the arguments of the direct calls. `clear($3000)` writes at $3000 whatever the other
    // calls of `clear` pass, so an unknown argument spoils nothing. A Param's `immediate` is its position. Every Call
    // has an argument for each parameter, so the test of the size below is redundant.
    for (const ValueIn call : calls[function.symbol]) {
        const std::vector<ValueId>& arguments = module[call.function][call.id].operands;
        if (static_cast<size_t>(source.immediate) < arguments.size())
            addStartValues({call.function, arguments[source.immediate]}, found, depth + 1);
    }
    return true;
}

const std::vector<int64_t>& AddressEstimates::startValuesOf(SymbolId variable, int depth) {
    // The entry stays empty on every early return, and while a cycle of copies comes back here.
    const auto [entry, isNew] = startValues.try_emplace(variable);
    std::vector<int64_t>& cached = entry->second;
    const auto declared = tracked.find(variable);
    if (!isNew || declared == tracked.end()) return cached;

    std::vector<int64_t> found;

    // A block's scalar may have a static initial value. `data` is a list for the sake of arrays, and has at most that
    // one entry here. If it is a symbol's address, the variable points to no fixed memory.
    for (const sema::Expression* initial : declared->second->data) {
        if (!initial->is(sema::ExpressionKind::Integer)) return cached;
        found.push_back(initial->integer);
    }

    // `p += n` and `p -= n` move the variable, but give it no new start.
    for (const ValueIn value : storedValues[variable]) {
        const ir::Function& function = module[value.function];
        const ir::Instruction& stored = function[value.id];
        const bool isStep =
            (stored.op == Op::Add || stored.op == Op::Sub) && isLoadOf(function[stored.operands[0]], variable);
        if (!isStep && !addStartValues(value, found, depth)) return cached;
    }

    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    if (found.size() <= kMostStartValues) cached = std::move(found);
    return cached;
}

}  // namespace poly8::lower
