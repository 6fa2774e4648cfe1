// Where a running program's `const` data lies, so that the VM and the simulators can stop a store to it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace poly8 {

struct ConstantData {
    std::string name;
    uint32_t address = 0;
    uint32_t size = 0;
};

// The one that holds any of the `size` bytes at `address`, or null. The list is sorted by address.
inline const ConstantData* constantAt(const std::vector<ConstantData>& all, uint32_t address, uint32_t size = 1) {
    const auto endOf = [](const ConstantData& each) { return uint64_t{each.address} + each.size; };
    const auto found = std::ranges::upper_bound(all, address, {}, endOf);
    return found != all.end() && found->address < uint64_t{address} + size ? &*found : nullptr;
}

inline std::string describeStoreTo(const ConstantData* data) {
    return data != nullptr ? "store to '" + data->name + "', which is const" : "store to const data";
}

}  // namespace poly8
