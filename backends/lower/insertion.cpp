// Adding instructions to blocks that are already finished.
#include <algorithm>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

Insertion::Insertion(ir::Module& whole, ir::Function& edited, BlockId where, size_t position) : Builder(whole, edited) {
    block = where;
    std::vector<ValueId>& code = function[block].code;
    rest.assign(code.begin() + static_cast<ptrdiff_t>(position), code.end());
    code.resize(position);
    if (!rest.empty()) span = function[rest.front()].span;
}

Insertion::~Insertion() {
    std::vector<ValueId>& code = function[block].code;
    code.insert(code.end(), rest.begin(), rest.end());
}

size_t positionOf(const ir::Function& function, ValueId instruction) {
    const std::vector<ValueId>& code = function[function[instruction].block].code;
    return std::ranges::find(code, instruction) - code.begin();
}

size_t positionAfter(const ir::Function& function, BlockId block, ValueId instruction) {
    const std::vector<ValueId>& code = function[block].code;
    size_t position = instruction == ValueId::None ? 0 : std::ranges::find(code, instruction) - code.begin() + 1;
    const auto hasFixedPlace = [](Op op) {
        return op == Op::Phi || op == Op::Param || op == Op::Result || op == Op::Flag;
    };
    while (hasFixedPlace(function[code[position]].op)) ++position;
    return position;
}

}  // namespace poly8::lower
