// A replacement may itself be replaced later, so the table holds chains, which every look-up follows to their end.
#include "backends/opt/rewrite/replacements.hpp"

#include "backends/ir/edit.hpp"

namespace poly8::opt {

void Replacements::replace(ValueId old, ValueId with) {
    if (index(old) >= table.size()) table.resize(function.values.size(), ValueId::None);
    table[index(old)] = resolve(with);
    markRemoved(function, old);
}

ValueId Replacements::resolve(ValueId value) const {
    while (index(value) < table.size() && table[index(value)] != ValueId::None) value = table[index(value)];
    return value;
}

bool Replacements::apply() {
    if (table.empty()) return false;

    sweep(function);
    replaceUses(function, table);
    table.clear();
    return true;
}

}  // namespace poly8::opt
