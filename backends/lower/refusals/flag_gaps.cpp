#include "backends/lower/refusals/flag_gaps.hpp"

#include <algorithm>
#include <map>
#include <string>

namespace poly8::lower {
namespace {

using Kind = FlagDefinition::Kind;

// What lies at the end of the paths back from a point, besides statements that define the flag.
struct Gaps {
    bool reachesEntry = false;
    std::optional<Span> lostAt;  // a call, or the start of a sub, behind which nothing defines it
};

class GapFinder {
public:
    explicit GapFinder(Lowering& shared) : lowering(shared), module(shared.module) {}

    // Where the flag is undefined, if it may be.
    std::optional<Span> origin(FunctionId id, BlockId block, uint32_t definition, StatusFlag flag) {
        const Gaps gaps = before(id, block, definition, flag);
        if (gaps.lostAt || !gaps.reachesEntry) return gaps.lostAt;
        if (flag != StatusFlag::Carry || !takesCarry(lowering, id)) return spanOf(id);
        return inCallers(id);
    }

private:
    struct Site {
        FunctionId caller;
        const FlagDefinition* call;
    };

    Span spanOf(FunctionId id) const { return module[module[id].symbol].span; }

    // `definition` is the last one in the block so far, if there is any.
    Gaps before(FunctionId id, BlockId block, uint32_t definition, StatusFlag flag) {
        const std::vector<FlagDefinition>& definitions = lowering.routine(id).flags.definitions;
        std::set<uint32_t> seen;
        std::vector<uint32_t> pending;
        const auto goBack = [&](BlockId from, uint32_t last) {
            for (const uint32_t each :
                 last == kNoDefinition ? reachingDefinitions(lowering, id, from, flag) : std::set{last})
                if (seen.insert(each).second && each != kNoDefinition) pending.push_back(each);
        };

        Gaps gaps;
        for (goBack(block, definition); !pending.empty() && !gaps.lostAt;) {
            const FlagDefinition& each = definitions[pending.back()];
            pending.pop_back();
            if (each.kind == Kind::Restored)
                goBack(definitions[each.saved].block, definitions[each.saved].earlier[index(flag)]);
            if (each.kind != Kind::Call) continue;

            const Gaps inside = inCall(module[id][each.result], flag);
            gaps.lostAt = inside.lostAt;
            if (inside.reachesEntry) goBack(each.block, each.earlier[index(flag)]);
        }
        gaps.reachesEntry = seen.contains(kNoDefinition);
        return gaps;
    }

    // Machine code defines every flag.
    Gaps inCall(const ir::Instruction& call, StatusFlag flag) {
        const bool isCompiled = call.op == Op::Call && module.callee(call).kind == ir::FunctionKind::Code;
        if (!isCompiled) {
            const bool isDefined = !lowering.onVm() || (call.op == Op::CallIndirect && flag == StatusFlag::Carry);
            return isDefined ? Gaps{} : Gaps{.lostAt = call.span};
        }

        const FunctionId callee = module[call.symbol].function;
        if (!leavesFlags(lowering, callee)) return {.lostAt = call.span};
        Gaps gaps = atExits(callee, flag);
        if (module[callee].is(ir::FromLibrary)) return {};  // it says which flag has a meaning, and when
        if (gaps.reachesEntry && (flag != StatusFlag::Carry || !takesCarry(lowering, callee))) gaps.lostAt = call.span;
        return gaps;
    }

    // A recursive call adds no gap of its own.
    Gaps atExits(FunctionId id, StatusFlag flag) {
        const auto [entry, isNew] = exits.try_emplace({id, flag});
        if (!isNew) return entry->second;

        Gaps all;
        for (const BlockId block : returningBlocks(module[id])) {
            const Gaps gaps = before(id, block, lowering.routine(id).flags.last(block, flag), flag);
            all.reachesEntry |= gaps.reachesEntry;
            if (gaps.lostAt) all.lostAt = gaps.lostAt;
        }
        return entry->second = all;
    }

    std::optional<Span> inCallers(FunctionId id) {
        const auto [entry, isNew] = entries.try_emplace(id);
        if (!isNew) return entry->second;
        if (sites.empty()) findSites();

        // Callers that the IR does not show pass the CPU's carry. A `goto` passes none.
        const auto [first, last] = sites.equal_range(id);
        if (first == last && !module[id].is(ir::Escapes)) return entry->second = spanOf(id);
        for (auto site = first; site != last && !entry->second; ++site) {
            const auto [caller, call] = site->second;
            const bool isJump = module[caller][call->result].op == Op::Goto;
            entry->second =
                isJump ? module[caller][call->result].span
                       : origin(caller, call->block, call->earlier[index(StatusFlag::Carry)], StatusFlag::Carry);
        }
        return entry->second;
    }

    void findSites() {
        for (const FunctionId id : module.functionIds())
            for (const FlagDefinition& definition : lowering.routine(id).flags.definitions) {
                if (definition.kind != Kind::Call) continue;
                const ir::Instruction& call = module[id][definition.result];
                const SymbolId callee = call.op == Op::Goto ? module[id][call.operands[0]].symbol : call.symbol;
                if (call.block != BlockId::None && callee != SymbolId::None)
                    sites.emplace(module[callee].function, Site{id, &definition});
            }
    }

    Lowering& lowering;
    const ir::Module& module;
    std::map<std::pair<FunctionId, StatusFlag>, Gaps> exits;
    std::map<FunctionId, std::optional<Span>> entries;
    std::multimap<FunctionId, Site> sites;  // by callee
};

}  // namespace

std::set<uint32_t> reachingDefinitions(Lowering& lowering, FunctionId id, BlockId start, StatusFlag flag) {
    auto& known = lowering.routine(id).flags.reaching;
    std::set<uint32_t> found;
    std::set<BlockId> seen;
    for (std::vector<BlockId> pending{start}; !pending.empty();) {
        const BlockId block = pending.back();
        pending.pop_back();
        if (const auto earlier = known.find({block, flag}); earlier != known.end()) {
            found.insert(earlier->second.begin(), earlier->second.end());
            continue;
        }

        if (block == BlockId::Entry) found.insert(kNoDefinition);
        for (const BlockId previous : lowering.module[id][block].predecessors) {
            const uint32_t definition = lowering.routine(id).flags.last(previous, flag);
            if (definition != kNoDefinition)
                found.insert(definition);
            else if (seen.insert(previous).second)
                pending.push_back(previous);
        }
    }
    return known[{start, flag}] = found;
}

std::vector<BlockId> returningBlocks(const ir::Function& function) {
    std::vector<BlockId> blocks = function.blockIds();
    std::erase_if(blocks, [&](BlockId block) { return function[function.terminator(block)].op != Op::Return; });
    return blocks;
}

bool returnsCarry(Lowering& lowering, FunctionId id) {
    const FlagRecord& record = lowering.routine(id).flags;
    if (std::ranges::none_of(record.definitions, &FlagDefinition::isDeliberate)) return false;

    for (const BlockId block : returningBlocks(lowering.module[id])) {
        const uint32_t last = record.last(block, StatusFlag::Carry);
        for (const uint32_t each :
             last == kNoDefinition ? reachingDefinitions(lowering, id, block, StatusFlag::Carry) : std::set{last})
            if (each != kNoDefinition && record.definitions[each].isDeliberate) return true;
    }
    return false;
}

bool leavesFlags(Lowering& lowering, FunctionId id) {
    const ir::Function& function = lowering.module[id];
    return !function.is(ir::FromLibrary) || function.is(ir::Pinned) || returnsCarry(lowering, id);
}

// Callers that the IR does not show cost every indirect call a carry, so such a sub takes it only for its own use. The
// VM cannot add an argument for them.
bool takesCarry(Lowering& lowering, FunctionId id) {
    const ir::Function& function = lowering.module[id];
    const Routine& routine = lowering.routine(id);
    if (routine.sub == nullptr || routine.sub == lowering.program.start || function.is(ir::FromLibrary)) return false;
    if (!function.is(ir::Pinned | ir::Escapes)) return true;
    return !lowering.onVm() && std::ranges::count(routine.flags.reads, StatusFlag::Carry, &FlagRead::flag) != 0;
}

void refuseUndefinedFlags(Lowering& lowering) {
    GapFinder finder(lowering);
    std::set<std::pair<FileId, uint32_t>> reported;
    for (const FunctionId id : lowering.module.functionIds())
        for (const FlagRead& read : lowering.routine(id).flags.reads) {
            const ir::Instruction& branch = lowering.module[id][read.placeholder];
            if (!read.isBranch || branch.block == BlockId::None) continue;

            const std::optional<Span> gap = finder.origin(id, branch.block, read.definition, read.flag);
            if (!gap || !reported.emplace(branch.span.file, branch.span.begin).second) continue;
            const std::string name = kFlagNames[index(read.flag)];
            lowering.diagnostics
                .error(branch.span, "this may run when no statement has set the " + name +
                                        " flag; put an assignment or a `cmp` that sets it before it, or test a value")
                .note(*gap, "nothing sets it from here on; conditions, loop counting and the library's subs set none");
        }
}

}  // namespace poly8::lower
