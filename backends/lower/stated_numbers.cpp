#include "backends/lower/stated_numbers.hpp"

#include <algorithm>

namespace poly8::lower {
namespace {

// Past these, a number counts as one that is only known at run time.
constexpr int kDeepestValue = 8;
constexpr size_t kMostStarts = 64;

bool isLoadOf(const ir::Instruction& instruction, SymbolId variable) {
    return instruction.op == Op::Load && instruction.symbol == variable;
}

}  // namespace

std::optional<uint32_t> numberCalled(const ir::Module& module, const ir::Function& function,
                                     const ir::Instruction& call) {
    if (call.op == Op::Call && module.callee(call).kind == ir::FunctionKind::External)
        return static_cast<uint32_t>(module[call.symbol].value);
    if ((call.op == Op::CallIndirect || call.op == Op::Goto) && function[call.operands[0]].op == Op::Const)
        return static_cast<uint32_t>(function[call.operands[0]].immediate);
    return std::nullopt;
}

StatedNumbers::StatedNumbers(Lowering& lowering) : module(lowering.module) {
    for (const auto& [declared, id] : lowering.variables)
        if (declared->type->isScalar() && !declared->isLibrary && !declared->isAddressTaken &&
            module[id].kind == ir::SymbolKind::Variable)
            plainScalars[id] = declared;

    for (const FunctionId id : module.functionIds()) {
        const ir::Function& function = module[id];
        findLoopVariables(id, lowering.routine(id).countedLoops);
        for (const ir::Block& block : function.blocks) {
            for (const ValueId value : block.code) {
                const ir::Instruction& use = function[value];
                if (use.op == Op::Call) calls[use.symbol].push_back({id, value});
                if (use.op != Op::Store || !plainScalars.contains(use.symbol)) continue;

                stored[use.symbol].push_back({id, use.operands[ir::kStored]});
                const ir::Instruction& made = function[use.operands[ir::kStored]];
                if (made.op == Op::Add && isLoadOf(function[made.operands[0]], use.symbol) &&
                    function.isConstant(made.operands[1]))
                    steps.emplace(id, use.block, use.symbol);
            }
        }
    }
}

void StatedNumbers::findLoopVariables(FunctionId id, const std::vector<CountedLoop>& loops) {
    const std::vector<ir::Instruction>& values = module[id].values;
    for (const CountedLoop& loop : loops) {
        if (loop.end > values.size() || loop.lowest < 0) continue;
        bool isChanged = false;
        for (size_t at = loop.begin; at < loop.end; ++at)
            isChanged |= values[at].op == Op::Store && values[at].symbol == loop.variable;
        for (size_t at = loop.begin; at < loop.end && !isChanged; ++at)
            if (isLoadOf(values[at], loop.variable))
                loopVariables[{id, static_cast<ValueId>(at)}] = {loop.lowest, loop.highest};
    }
}

std::optional<Bounds> StatedNumbers::boundsOf(FunctionId id, ValueId value, int depth) const {
    const ir::Instruction& made = module[id][value];
    if (made.op == Op::Const) return Bounds{made.immediate, made.immediate};
    if (const auto found = loopVariables.find({id, value}); found != loopVariables.end()) return found->second;
    if (depth == kDeepestValue || (made.type != Type::I8 && made.type != Type::I16 && made.type != Type::I32))
        return std::nullopt;

    const auto operand = [&](size_t at) { return boundsOf(id, made.operands[at], depth + 1); };
    if (made.op == Op::ZExt || made.op == Op::Trunc) {
        const std::optional<Bounds> whole = operand(0);
        return whole && static_cast<uint64_t>(whole->highest) <= ir::maskOf(made.type) ? whole : std::nullopt;
    }
    if (made.op != Op::Add && made.op != Op::Sub && made.op != Op::Mul && made.op != Op::Shl) return std::nullopt;

    // Every bound lies between 0 and 2^32, so a product fits if one factor is below 2^31.
    const std::optional<Bounds> left = operand(0);
    const std::optional<Bounds> right = left ? operand(1) : std::nullopt;
    if (!left || !right || right->highest > (made.op == Op::Shl ? 30 : INT32_MAX)) return std::nullopt;
    Bounds result{left->lowest + right->lowest, left->highest + right->highest};
    if (made.op == Op::Sub) result = {left->lowest - right->highest, left->highest - right->lowest};
    if (made.op == Op::Mul) result = {left->lowest * right->lowest, left->highest * right->highest};
    if (made.op == Op::Shl) result = {left->lowest << right->lowest, left->highest << right->highest};

    const bool wraps = result.lowest < 0 || static_cast<uint64_t>(result.highest) > ir::maskOf(made.type);
    return wraps ? std::nullopt : std::optional(result);
}

// False if the value may be anything.
bool StatedNumbers::addStarts(Value value, std::vector<int64_t>& found, int depth) {
    const ir::Function& function = module[value.function];
    const ir::Instruction& made = function[value.id];
    if (made.op == Op::Const) {
        found.push_back(made.immediate);
        return true;
    }
    if (depth >= kDeepestValue) return false;

    if (made.op == Op::ZExt) return addStarts({value.function, made.operands[0]}, found, depth + 1);
    if (made.op == Op::Load && made.symbol != SymbolId::None) {
        const std::vector<int64_t>& copied = startsOf(made.symbol, depth + 1);
        found.insert(found.end(), copied.begin(), copied.end());
        return !copied.empty();
    }
    if (made.op != Op::Param) return false;

    for (const Value call : calls[function.symbol]) {
        const std::vector<ValueId>& arguments = module[call.function][call.id].operands;
        if (static_cast<size_t>(made.immediate) < arguments.size())
            addStarts({call.function, arguments[made.immediate]}, found, depth + 1);
    }
    return true;
}

const std::vector<int64_t>& StatedNumbers::startsOf(SymbolId variable, int depth) {
    const auto [entry, isNew] = starts.try_emplace(variable);
    std::vector<int64_t>& known = entry->second;  // empty while a cycle of copies comes back here
    const auto declared = plainScalars.find(variable);
    if (!isNew || declared == plainScalars.end()) return known;

    std::vector<int64_t> found;
    for (const sema::Expression* first : declared->second->data) {
        if (!first->is(sema::ExpressionKind::Integer)) return known;
        found.push_back(first->integer);
    }

    for (const Value value : stored[variable]) {
        const ir::Function& function = module[value.function];
        const ir::Instruction& made = function[value.id];
        const bool isStep =
            (made.op == Op::Add || made.op == Op::Sub) && isLoadOf(function[made.operands[0]], variable);
        if (!isStep && !addStarts(value, found, depth)) return known;
    }

    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    if (found.size() <= kMostStarts) known = std::move(found);
    return known;
}

}  // namespace poly8::lower
