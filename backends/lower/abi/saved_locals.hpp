// Saves a sub's static variables on the CPU's stack, for recursion and for tasks.
#pragma once

#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

inline void pushLocals(ir::Builder& builder, const std::vector<Local>& locals) {
    for (const Local& local : locals)
        builder.emit(Op::Push, Type::Void, {builder.load(local.type, {.symbol = local.symbol})});
}

// Undoes pushLocals of the same list.
inline void popLocals(ir::Builder& builder, const std::vector<Local>& locals) {
    for (auto local = locals.rbegin(); local != locals.rend(); ++local)
        builder.store({.symbol = local->symbol}, builder.emit(Op::Pop, local->type));
}

}  // namespace poly8::lower
