#include "backends/opt/rewrite/duplicator.hpp"

#include <algorithm>
#include <string>

#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/ssa_builder.hpp"

namespace poly8::opt {

BlockId Duplicator::copyOf(BlockId block) const {
    return index(block) < blockCopies.size() && blockCopies[index(block)] != BlockId::None ? blockCopies[index(block)]
                                                                                           : block;
}

ValueId Duplicator::copyOf(ValueId value) const {
    const BlockId home = function[value].block;
    return copyOf(home) != home ? valueCopies[index(value)] : value;
}

void Duplicator::duplicate(std::span<const BlockId> region, const std::vector<BlockId>& sources) {
    copied = true;
    for (const BlockId block : lastRegion) blockCopies[index(block)] = BlockId::None;
    lastRegion.assign(region.begin(), region.end());
    blockCopies.resize(function.blocks.size(), BlockId::None);
    valueCopies.resize(function.values.size());
    for (const BlockId block : region) {
        const BlockId twin = blockCopies[index(block)] = function.addBlock();
        for (const ValueId id : function[block].code) {
            Instruction instruction = function[id];
            instruction.block = twin;
            valueCopies[index(id)] = function[twin].code.emplace_back(function.add(std::move(instruction)));
            if (function[id].type != Type::Void) copies.emplace_back(id, valueCopies[index(id)]);
        }
    }
    const BlockId first = region.front();
    for (const BlockId block : region) {
        const BlockId twin = copyOf(block);
        for (const ValueId id : function[twin].code)
            if (block != first || function[id].op != Op::Phi)
                for (ValueId& operand : function[id].operands) operand = copyOf(operand);
        if (block != first)
            for (const BlockId from : function[block].predecessors) function[twin].predecessors.push_back(copyOf(from));
    }
    for (const BlockId block : region) connect(block, first);
    takeEdges(first, sources);
}

// Gives a copy its successors. Blocks outside the copy get from it what they get from the original.
void Duplicator::connect(BlockId original, BlockId first) {
    const BlockId twin = copyOf(original);
    for (const BlockId next : function[original].successors) {
        const bool leaves = next == first || copyOf(next) == next;
        function[twin].successors.push_back(leaves ? next : copyOf(next));
        std::vector<BlockId>& sources = function[next].predecessors;
        if (!leaves || (!sources.empty() && sources.back() == twin)) continue;
        const size_t at = predecessorIndex(function, next, original);
        sources.push_back(twin);
        for (size_t number = 0, count = phiCount(function, next); number < count; ++number) {
            std::vector<ValueId>& operands = function[function[next].code[number]].operands;
            operands.push_back(copyOf(operands[at]));
        }
    }
}

void Duplicator::takeEdges(BlockId first, const std::vector<BlockId>& sources) {
    const BlockId twin = copyOf(first);
    const size_t phis = phiCount(function, first);
    for (size_t number = 0; number < phis; ++number) function[function[twin].code[number]].operands.clear();
    for (const BlockId source : sources) {
        const auto at = static_cast<ptrdiff_t>(predecessorIndex(function, first, source));
        function[first].predecessors.erase(function[first].predecessors.begin() + at);
        function[twin].predecessors.push_back(source);
        std::ranges::replace(function[source].successors, first, twin);
        for (size_t number = 0; number < phis; ++number) {
            std::vector<ValueId>& operands = function[function[first].code[number]].operands;
            function[function[twin].code[number]].operands.push_back(operands[at]);
            operands.erase(operands.begin() + at);
        }
    }
}

bool Duplicator::finish() {
    if (!copied) return false;
    removeUnreachableBlocks(function);
    const Dominators dominators(function);
    const Uses uses(function);
    SsaBuilder builder(function, dominators);
    std::ranges::sort(copies);
    for (auto group = copies.begin(); group != copies.end();) {
        const ValueId original = group->first;
        const BlockId home = function[original].block;
        builder.begin(function.constant(function[original].type, 0));
        if (home != BlockId::None) builder.define(home, original);
        for (; group != copies.end() && group->first == original; ++group)
            if (const BlockId block = function[group->second].block; block != BlockId::None)
                builder.define(block, group->second);
        for (const ValueId user : uses.of(original)) {
            const BlockId block = function[user].block;
            const bool isPhi = function[user].op == Op::Phi;
            if (!isPhi && block == home) continue;
            for (size_t at = 0; at < function[user].operands.size(); ++at) {
                if (function[user].operands[at] != original) continue;
                const ValueId reaching =
                    isPhi ? builder.atEnd(function[block].predecessors[at]) : builder.atEntry(block);
                function[user].operands[at] = reaching;
            }
        }
    }
    return true;
}

FunctionId cloneFunction(Module& module, FunctionId original, std::string_view suffix) {
    const SymbolId named = module[original].symbol;
    Symbol symbol = module[named];
    // Clones are told apart by counting them; the count skips over those of other functions.
    const std::string stem = symbol.assemblyName + "__" + std::string(suffix);
    int number = 1;
    for (size_t at = index(original); at < module.functions.size(); ++at) {
        const Symbol& other = module[module.functions[at].symbol];
        if (other.scope == symbol.scope && other.assemblyName.starts_with(stem)) ++number;
    }
    symbol.assemblyName = stem + std::to_string(number);
    symbol.name += "__" + std::string(suffix) + std::to_string(number);
    symbol.traits &= ~(Keep | Exposed);
    const FunctionId id = module.addFunction(std::move(symbol), {});
    Function copy = module[original];
    copy.symbol = module[id].symbol;
    copy.scope = module[id].scope;
    copy.traits &= ~(Escapes | OnlyCalled);
    module[id] = std::move(copy);
    for (Unit& unit : module.units) {
        const auto item = std::ranges::find(unit.items, named, &Item::symbol);
        if (item != unit.items.end() && item->kind == Item::Kind::Symbol)
            unit.items.push_back({.symbol = module[id].symbol, .span = item->span});
    }
    return id;
}

}  // namespace poly8::opt
