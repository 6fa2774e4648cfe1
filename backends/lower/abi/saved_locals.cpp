// A scalar is one push. A struct is as many as it takes, in straight code, so that the stack's depth can be measured.
// On the 6502 a large one goes to a store of its own instead: see level_stores.hpp.
#include "backends/lower/abi/saved_locals.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/lower/abi/level_stores.hpp"
#include "backends/lower/insertion.hpp"

namespace poly8::lower {
namespace {

// The code grows with the struct, and so does the stack at each level. docs/limits.md states the number.
constexpr uint32_t kMostBytesSaved = 16384;

struct Part {
    Type type = Type::Void;
    ir::Place place;
};

std::vector<Part> partsOf(const ir::Module& module, const Local& local) {
    if (local.type != Type::Void) return {{local.type, {local.symbol}}};

    std::vector<Part> parts;
    const uint32_t size = module[local.symbol].size;
    for (uint32_t at = 0; at < size && size <= kMostBytesSaved; at += module.sizeOf(parts.back().type)) {
        const bool takesLong = !module.machine.is6502() && size - at >= module.sizeOf(Type::I32);
        parts.push_back({takesLong ? Type::I32 : Type::I8, {local.symbol, at}});
    }
    return parts;
}

void refuseSize(Diagnostics& diagnostics, const ir::Symbol& symbol) {
    diagnostics.error(symbol.span,
                      fmt::format("'{}' has {} bytes, too many to save for each call; declare it outside the "
                                  "sub, or make it smaller",
                                  shortName(symbol), symbol.size));
}

}  // namespace

void pushLocals(Lowering& lowering, ir::Builder& builder, const std::vector<Local>& locals) {
    for (const Local& local : locals) {
        if (lowering.module[local.symbol].size > kMostBytesSaved) {
            refuseSize(lowering.diagnostics, lowering.module[local.symbol]);
        } else if (const std::optional<LevelStore> store = levelStoreOf(lowering, local.symbol)) {
            builder.call(store->save, {});
        } else {
            for (const Part& part : partsOf(lowering.module, local))
                builder.emit(Op::Push, Type::Void, {builder.load(part.type, part.place)});
        }
    }
}

void popLocals(Lowering& lowering, ir::Builder& builder, const std::vector<Local>& locals) {
    for (auto local = locals.rbegin(); local != locals.rend(); ++local) {
        if (lowering.levelStores.contains(local->symbol)) {
            builder.call(lowering.levelStores[local->symbol].restore, {});
            continue;
        }
        const std::vector<Part> parts = partsOf(lowering.module, *local);
        for (auto part = parts.rbegin(); part != parts.rend(); ++part)
            builder.store(part->place, builder.emit(Op::Pop, part->type));
    }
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
