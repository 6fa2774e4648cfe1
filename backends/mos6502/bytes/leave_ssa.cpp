// Replaces blocks' parameters, and what calls pass in memory, by copies through Variables that are assigned more than
// once. Each parameter gets a Variable of its own for this, so the copies' order does not matter: see Sreedhar and
// others, "Translating Out of Static Single Assignment Form". Values that a recursive call would overwrite are
// pushed on the stack.
#include <map>
#include <set>

#include "backends/mos6502/passes.hpp"

namespace poly8::mos6502 {
namespace {

Op copyOf(Value result, Value source, Span span) {
    return {.code = Code::Copy, .result = result, .a = source, .span = span};
}

void replaceParameters(Routine& routine) {
    for (Block& block : routine.blocks) {
        std::vector<Op> copies;
        for (Value& parameter : block.parameters) {
            const Value arriving = routine.add();
            copies.push_back(copyOf(std::exchange(parameter, arriving), arriving, block.ops[0].span));
        }
        block.ops.insert(block.ops.begin(), copies.begin(), copies.end());
    }
    for (Block& block : routine.blocks) {
        std::vector<Op> copies;
        for (size_t i = 0; i < block.arguments.size(); ++i)
            copies.push_back(
                copyOf(routine.blocks[block.successors[0]].parameters[i], block.arguments[i], block.ops.back().span));
        // Constants go last and in order, so that equal ones share a load and none lives longer than it must.
        std::ranges::stable_sort(copies, {}, [&](const Op& op) { return routine.isVariable(op.a) ? 0 : op.a + 1; });
        if (!copies.empty()) block.ops.insert(block.ops.end() - 1, copies.begin(), copies.end());
        block.arguments.clear();
    }
    for (Block& block : routine.blocks) block.parameters.clear();
}

void saveAroundRecursion(Routine& routine) {
    const Flow flow(routine);
    const Liveness liveness(routine, flow);
    const auto isRecursive = [&](const Op& op) { return op.code == Code::Call && routine.calls[op.call].recursive; };
    for (Block& block : routine.blocks) {
        if (std::ranges::none_of(block.ops, isRecursive)) continue;
        std::set<Value> live;
        for (const BlockId next : block.successors)
            live.insert(liveness.liveIn[next].begin(), liveness.liveIn[next].end());
        std::vector<Op> backwards;
        for (auto op = block.ops.rbegin(); op != block.ops.rend(); ++op) {
            forEachDefinition(routine, *op, [&](Value value) { live.erase(value); });
            const bool saves = isRecursive(*op);
            for (auto value = live.begin(); saves && value != live.end(); ++value)
                backwards.push_back({.code = Code::Pop, .result = *value, .span = op->span});
            backwards.push_back(*op);
            for (auto value = live.rbegin(); saves && value != live.rend(); ++value)
                backwards.push_back({.code = Code::Push, .a = *value, .span = op->span});
            forEachUse(routine, *op, [&](Value value) {
                if (routine.isVariable(value)) live.insert(value);
            });
        }
        block.ops.assign(backwards.rbegin(), backwards.rend());
    }
}

class CallExpander {
public:
    explicit CallExpander(Routine& source) : routine(source) {}

    void expand(const Op& op, std::vector<Op>& output) {
        Call& call = routine.calls[op.call];
        for (size_t i = 0; i < call.stored.size(); ++i) {
            Passed& passed = call.stored[i];
            const Value cell = passed.address.symbol == ir::SymbolId::None ? result(i) : variableAt(passed.address);
            output.push_back(copyOf(cell, std::exchange(passed.value, cell), op.span));
        }
        call.popsStatus = call.statusIn != kNone;
        call.pushesStatus = call.statusOut != kNone;
        if (call.popsStatus)
            output.push_back({.code = Code::Push, .a = std::exchange(call.statusIn, kNone), .span = op.span});
        output.push_back(op);
        if (call.pushesStatus)
            output.push_back({.code = Code::Pop, .result = std::exchange(call.statusOut, kNone), .span = op.span});
        for (Passed& passed : call.fetched) {
            const Value cell = variableAt(passed.address);
            output.push_back(copyOf(std::exchange(passed.value, cell), cell, op.span));
        }
    }

private:
    Value variableAt(Address address) {
        const auto [entry, isNew] = cells.try_emplace(address);
        if (isNew) entry->second = routine.add({.homed = true, .address = address});
        return entry->second;
    }

    Value result(size_t number) {
        while (routine.results.size() <= number) routine.results.push_back(routine.add());
        return routine.results[number];
    }

    Routine& routine;
    std::map<Address, Value> cells;
};

}  // namespace

void leaveSsa(Routine& routine) {
    replaceParameters(routine);
    if (std::ranges::any_of(routine.calls, &Call::recursive)) saveAroundRecursion(routine);
    CallExpander expander(routine);
    for (Block& block : routine.blocks) {
        std::vector<Op> output;
        for (const Op& op : block.ops) op.call == kNoCall ? output.push_back(op) : expander.expand(op, output);
        block.ops = std::move(output);
    }
}

}  // namespace poly8::mos6502
