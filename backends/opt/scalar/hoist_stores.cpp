// The language evaluates all of `spot = [rnd(), rnd()]` before it stores any of it:
//
//     %x = call rnd                      %x = call rnd
//     %y = call rnd             ->       store [spot.x] %x
//     store [spot.x] %x                  %y = call rnd
//     store [spot.y] %y                  store [spot.y] %y
//
// A store moves only within its block. On the 6502 it must get past a call, since that generator orders the rest
// itself. On the 68000 getting past any arithmetic frees a register.
#include "backends/opt/scalar/hoist_stores.hpp"

#include <algorithm>

namespace poly8::opt {
namespace {

// In instructions. It bounds the time that a long block takes.
constexpr size_t kLongestMove = 96;

// The position of the earliest such instruction that the store at `position` may stand before, or else its own.
size_t earliestPlace(const Context& context, const Function& function, const std::vector<ValueId>& code,
                     size_t position) {
    const Instruction& store = function[code[position]];
    const bool keepsOrder = context.module.machine.cpu == Cpu::M68000;
    size_t earliest = position;
    for (size_t at = position; at > 0 && position - at < kLongestMove; --at) {
        const Instruction& earlier = function[code[at - 1]];
        const bool givesOperand = std::ranges::count(store.operands, code[at - 1]) != 0;
        if (givesOperand || context.mayRead(function, earlier, store) || context.mayWrite(function, earlier, store))
            break;
        if (has(earlier.op, Calls) || (keepsOrder && has(earlier.op, Arithmetic))) earliest = at - 1;
    }
    return earliest;
}

}  // namespace

bool hoistStores(const Context& context, Function& function) {
    bool changed = false;
    for (Block& block : function.blocks) {
        std::vector<ValueId>& code = block.code;
        for (size_t at = 0; at < code.size(); ++at) {
            const Instruction& store = function[code[at]];
            if (store.op != Op::Store || (store.flags & FromList) == 0) continue;
            function[code[at]].flags &= ~FromList;

            // A constant costs nothing to keep.
            const bool isConstant = has(function[store.operands[kStored]].op, Floating);
            if (isConstant || !context.isPrivate(store) || context.isRomFloat(function, store)) continue;

            const size_t place = earliestPlace(context, function, code, at);
            const auto own = code.begin() + static_cast<ptrdiff_t>(at);
            std::rotate(code.begin() + static_cast<ptrdiff_t>(place), own, own + 1);
            changed |= place != at;
        }
    }
    return changed;
}

}  // namespace poly8::opt
