// Takes a routine out of SSA form. Everything that must be in a certain place gets a Variable for that place, and
// copies to and from it: blocks' parameters, and what calls pass in memory. Coalescing then removes most of the copies.
// Values that a recursive call would overwrite are saved on the stack.
//
// A Variable is a virtual register of one byte, and its *home* is the byte of memory that holds it while no register
// does. A frame *cell* is a static byte for temporaries, which routines share: see frames.hpp. A routine's blocks have
// parameters in place of phis, and only a Jump passes arguments to them, so no edge needs splitting here. The Values 0
// to 255 are those literals.
#include <map>
#include <set>

#include "backends/mos6502/bytes/passes.hpp"
#include "backends/mos6502/forms/liveness.hpp"

namespace poly8::mos6502 {
namespace {

Op copyOf(Value result, Value source, Span span) {
    return {.code = Code::Copy, .result = result, .a = source, .span = span};
}

//     jump x -> b1         t = copy x / jump -> b1
//     b1(p):          ->   b1: p = copy t
//
// Each parameter gets a new Variable t, which is live only across the edge. So no copy can overwrite the source of
// another, and their order is free. This is method I of Sreedhar and others, "Translating Out of Static Single
// Assignment Form".
void replaceParameters(Routine& routine) {
    for (Block& block : routine.blocks) {
        std::vector<Op> copies;
        for (Value& parameter : block.parameters) {
            const Value arriving = routine.addValue();
            copies.push_back(copyOf(parameter, arriving, block.ops[0].span));
            parameter = arriving;
        }
        block.ops.insert(block.ops.begin(), copies.begin(), copies.end());
    }

    for (Block& block : routine.blocks) {
        if (block.arguments.empty()) continue;
        const std::vector<Value>& arriving = routine.blocks[block.successors[0]].parameters;
        std::vector<Op> copies;
        for (size_t i = 0; i < block.arguments.size(); ++i)
            copies.push_back(copyOf(arriving[i], block.arguments[i], block.ops.back().span));

        // The copies of Variables go first, in their order, while those are still in registers. Constants follow,
        // sorted, so that equal ones share a load. The 1 keeps the literal 0 behind the Variables' key.
        std::ranges::stable_sort(copies, {}, [&](const Op& op) { return routine.isVariable(op.a) ? 0 : op.a + 1; });
        block.ops.insert(block.ops.end() - 1, copies.begin(), copies.end());
        block.arguments.clear();
    }

    for (Block& block : routine.blocks) block.parameters.clear();
}

// Homes are static, so a call that enters this routine again overwrites them. Whatever is live across such a call is
// pushed before it and popped after it, in the opposite order. A Pop defines its Variable a second time, which is why
// this waits until SSA form is left. That covers a switch of coroutines too, since another task may run this routine
// meanwhile.
void saveAroundRecursion(Routine& routine) {
    const FlowGraph flow(routine);
    const Liveness liveness(routine, flow);
    const auto mayReenter = [&](const Op& op) { return op.code == Code::Call && routine.calls[op.call].mayReenter; };

    for (Block& block : routine.blocks) {
        if (std::ranges::none_of(block.ops, mayReenter)) continue;
        std::set<Value> live;
        for (const BlockId next : block.successors)
            live.insert(liveness.liveIn[next].begin(), liveness.liveIn[next].end());

        // The block is rebuilt backwards, as liveness goes. Between taking out an operation's definitions and adding
        // its uses, `live` has just what lives across it.
        std::vector<Op> backwards;
        for (auto op = block.ops.rbegin(); op != block.ops.rend(); ++op) {
            forEachDefinition(routine, *op, [&](Value value) { live.erase(value); });
            if (mayReenter(*op)) {
                for (const Value value : live)
                    backwards.push_back({.code = Code::Pop, .result = value, .span = op->span});
                backwards.push_back(*op);
                for (auto value = live.rbegin(); value != live.rend(); ++value)
                    backwards.push_back({.code = Code::Push, .a = *value, .span = op->span});
            } else {
                backwards.push_back(*op);
            }
            forEachUse(routine, *op, [&](Value value) {
                if (routine.isVariable(value)) live.insert(value);
            });
        }
        block.ops.assign(backwards.rbegin(), backwards.rend());
    }
}

//     call f [cell]=x gives [cell]=y  ->  v = copy x / call f [cell]=v gives [cell]=v / y = copy v
//
// where v is the one Variable whose home is that cell.
class CallExpander {
public:
    explicit CallExpander(Routine& source) : routine(source) {}

    void expand(const Op& op, std::vector<Op>& output) {
        Call& call = routine.calls[op.call];
        for (size_t i = 0; i < call.memoryArguments.size(); ++i) {
            PassedInMemory& passed = call.memoryArguments[i];

            // The arguments of a Return are the routine's results. Those with no address yet may lie wherever suits it.
            const bool isOwnResult = passed.address.symbol == ir::SymbolId::None;
            const Value place = isOwnResult ? resultVariable(i) : variableAt(passed.address);
            output.push_back(copyOf(place, passed.value, op.span));
            passed.value = place;
        }

        // An assembly routine that takes or gives flags other than the carry is passed the whole status byte, which
        // goes through the stack: pha ... plp / jsr / php ... pla. The selector writes the plp and the php by these two
        // marks.
        call.popsStatus = call.statusIn != kNone;
        call.pushesStatus = call.statusOut != kNone;
        if (call.popsStatus) output.push_back({.code = Code::Push, .a = call.statusIn, .span = op.span});
        output.push_back(op);
        if (call.pushesStatus) output.push_back({.code = Code::Pop, .result = call.statusOut, .span = op.span});
        call.statusIn = kNone;
        call.statusOut = kNone;

        for (PassedInMemory& passed : call.memoryResults) {
            const Value place = variableAt(passed.address);
            output.push_back(copyOf(passed.value, place, op.span));
            passed.value = place;
        }
    }

private:
    Value variableAt(Address address) {
        const auto [entry, isNew] = variables.try_emplace(address);
        if (isNew) entry->second = routine.addValue({.hasHome = true, .address = address});
        return entry->second;
    }

    // All Returns leave a result in the same Variable, whose home is chosen later.
    Value resultVariable(size_t number) {
        while (routine.results.size() <= number) routine.results.push_back(routine.addValue());
        return routine.results[number];
    }

    Routine& routine;
    std::map<Address, Value> variables;  // by home
};

}  // namespace

void leaveSsa(Routine& routine) {
    replaceParameters(routine);

    // This comes before the calls are expanded, so that the copies end up inside the pushes and pops. In a call of the
    // routine itself, the callee's cells are the caller's own. So a Push must come before an argument overwrites a
    // cell, and a result must leave its cell before a Pop overwrites that.
    if (std::ranges::any_of(routine.calls, &Call::mayReenter)) saveAroundRecursion(routine);

    CallExpander expander(routine);
    for (Block& block : routine.blocks) {
        std::vector<Op> output;
        for (const Op& op : block.ops) {
            if (op.call == kNoCall)
                output.push_back(op);
            else
                expander.expand(op, output);
        }
        block.ops = std::move(output);
    }
}

}  // namespace poly8::mos6502
