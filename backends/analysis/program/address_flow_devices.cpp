// A query on the solved points-to graph (see address_flow.hpp): which pointers may the program aim at certain devices?
//
// Some indexed instructions of the 6502 make a stray read of a nearby address, and reading some device registers has an
// effect. The code generator avoids those instructions for the accesses that are found here. A device's address can
// only come from a constant in the code or in initial data, so such constants are followed forwards through the graph.
//
// The search is best effort. It misses an address that is computed by other means than sums, `|` and mkword(), and one
// that the program itself stores byte by byte. Such a pointer is indexed like any other.
#include <algorithm>

#include "backends/analysis/program/address_flow.hpp"

namespace poly8::analysis {
namespace {

constexpr uint32_t kPage = 256;

// Whether a byte-sized index can lead from the address into a range. A number below a page is taken for an offset:
// adding one to a pointer does not aim it at a device.
bool isWithinReach(const AddressRanges& ranges, uint32_t address) {
    if (address < kPage) return false;
    const AddressRange reach{address, address + kPage - 1};
    return std::ranges::any_of(ranges, [&](AddressRange range) { return range.overlaps(reach); });
}

// Whether initial data may hold an address in one of the ranges. Its type is not known here, so it is read both as
// little-endian words at any offset and as a split array, which has all its low bytes before all its high bytes.
// No index is allowed for, unlike with a constant in the code. Any two bytes of data are tried, so a wider window would
// match many tables by chance. A high byte of 0 is taken for a small number.
bool holdsAddressIn(const AddressRanges& ranges, const std::vector<uint8_t>& bytes) {
    const auto isInRanges = [&](uint8_t low, uint8_t high) {
        return high != 0 && contains(ranges, high * kPage + low);
    };

    const size_t half = bytes.size() / 2;
    for (size_t at = 0; at + 1 < bytes.size(); ++at) {
        if (isInRanges(bytes[at], bytes[at + 1])) return true;
        if (at < half && isInRanges(bytes[at], bytes[half + at])) return true;
    }
    return false;
}

}  // namespace

std::vector<AddressFlow::Access> AddressFlow::accessesNear(const AddressRanges& ranges) const {
    // The nodes that such a constant goes into. `largeConstants` lists each constant of the code that does not fit a
    // byte, with its node. A content node stands for all that a variable holds.
    std::vector<uint32_t> origins;
    for (const LargeConstant& constant : largeConstants)
        if (isWithinReach(ranges, constant.value)) origins.push_back(constant.node);
    for (uint32_t at = 0; at < module.symbols.size(); ++at)
        if (holdsAddressIn(ranges, module.symbols[at].initial))
            origins.push_back(contentNode(static_cast<SymbolId>(at)));

    // descendants() follows copies and sums forwards. Where the pointer is surely a variable's address, as in
    // `@(&buffer + $d000)`, the constant was only an offset. mayBeNumber() is false for those.
    const std::vector<bool> reached = descendants(origins);
    std::vector<Access> found;
    for (const Access& access : pointerAccesses)
        if (reached[access.node] && mayBeNumber(access)) found.push_back(access);
    return found;
}

}  // namespace poly8::analysis
