// The part of AddressFlow that follows numbers, to find the pointers that the program aims at certain devices.
#include <algorithm>

#include "backends/analysis/program/address_flow.hpp"

namespace poly8::analysis {
namespace {

constexpr uint32_t kPage = 256;

// An index may lead from the address into a range.
bool isNear(const AddressRanges& ranges, uint32_t address) {
    const AddressRange reach{address, address + kPage - 1};
    return address >= kPage && std::ranges::any_of(ranges, [&](AddressRange range) { return range.overlaps(reach); });
}

// The data may be a table of a 6502's words, which may be split.
bool holdsNear(const AddressRanges& ranges, const std::vector<uint8_t>& bytes) {
    const size_t half = bytes.size() / 2;
    for (size_t at = 0; at + 1 < bytes.size(); ++at) {
        if (contains(ranges, bytes[at + 1] * kPage + bytes[at]) && bytes[at + 1] != 0) return true;
        if (at < half && contains(ranges, bytes[half + at] * kPage + bytes[at]) && bytes[half + at] != 0) return true;
    }
    return false;
}

}  // namespace

std::vector<AddressFlow::Access> AddressFlow::accessesNear(const AddressRanges& ranges) const {
    std::vector<uint32_t> roots;
    for (const Number& number : numbers)
        if (isNear(ranges, number.value)) roots.push_back(number.node);
    for (uint32_t at = 0; at < module.symbols.size(); ++at)
        if (holdsNear(ranges, module.symbols[at].initial)) roots.push_back(contentNode(static_cast<SymbolId>(at)));

    const std::vector<bool> reached = descendants(roots);
    std::vector<Access> found;
    for (const Access& access : pointerAccesses)
        if (reached[access.node] && mayBeNumber(access)) found.push_back(access);
    return found;
}

}  // namespace poly8::analysis
