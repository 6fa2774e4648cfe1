// A scalar is one push. A struct is as many as it takes, in straight code, so that the stack's depth can be measured.
#include "backends/lower/abi/saved_locals.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/lower/insertion.hpp"

namespace poly8::lower {
namespace {

// The code grows with the struct, and so does the stack at each level. docs/limits.md states the number.
constexpr uint32_t kMostBytesSaved = 16384;

struct Part {
    Type type = Type::Void;
    ir::Place place;
};

std::vector<Part> partsOf(const ir::Module& module, const std::vector<Local>& locals) {
    std::vector<Part> parts;
    for (const Local& local : locals) {
        const uint32_t size = module[local.symbol].size;
        if (local.type != Type::Void) parts.push_back({local.type, {local.symbol}});
        if (local.type != Type::Void || size > kMostBytesSaved) continue;

        for (uint32_t at = 0; at < size; at += module.sizeOf(parts.back().type)) {
            const bool takesLong = !module.machine.is6502() && size - at >= module.sizeOf(Type::I32);
            parts.push_back({takesLong ? Type::I32 : Type::I8, {local.symbol, at}});
        }
    }
    return parts;
}

}  // namespace

void pushLocals(Lowering& lowering, ir::Builder& builder, const std::vector<Local>& locals) {
    for (const Local& local : locals) {
        const ir::Symbol& symbol = lowering.module[local.symbol];
        if (symbol.size <= kMostBytesSaved) continue;
        lowering.diagnostics.error(symbol.span, fmt::format("'{}' has {} bytes, too many to save on the stack for each "
                                                            "call; declare it outside the sub, or make it smaller",
                                                            shortName(symbol), symbol.size));
    }
    for (const Part& part : partsOf(lowering.module, locals))
        builder.emit(Op::Push, Type::Void, {builder.load(part.type, part.place)});
}

void popLocals(Lowering& lowering, ir::Builder& builder, const std::vector<Local>& locals) {
    const std::vector<Part> parts = partsOf(lowering.module, locals);
    for (auto part = parts.rbegin(); part != parts.rend(); ++part)
        builder.store(part->place, builder.emit(Op::Pop, part->type));
}

void pushAroundCall(Lowering& lowering, ir::Function& function, ValueId call, const std::vector<Local>& locals) {
    if (locals.empty()) return;

    // An Insertion adds code at one point of a block, and only one may be alive at a time, hence the braces.
    {
        Insertion before = Insertion::before(lowering.module, function, call);
        pushLocals(lowering, before, locals);
    }
    Insertion after = Insertion::after(lowering.module, function, function[call].block, call);
    popLocals(lowering, after, locals);
}

std::vector<Local> temporariesLiveAcross(const ir::Function& function, const Routine& routine, ValueId call) {
    std::vector<Local> live;
    for (const Temporary& each : routine.temporaries) {
        if (index(call) < each.firstValue || index(call) >= each.endValue) continue;

        // An Address is shared by all its uses, so its number says nothing of when they run.
        const auto reads = [&](const ir::Instruction& use) { return use.symbol == each.symbol && use.op == Op::Load; };
        const auto pointsTo = [&](const ir::Instruction& use) {
            return use.symbol == each.symbol && use.op == Op::Address;
        };
        const std::span rest = std::span(function.values).first(each.endValue).subspan(index(call));
        if (index(call) < each.loopEndValue || std::ranges::any_of(rest, reads) ||
            std::ranges::any_of(function.values, pointsTo))
            live.push_back({.symbol = each.symbol, .isSynthetic = true});
    }
    return live;
}

}  // namespace poly8::lower
