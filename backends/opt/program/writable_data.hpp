// Tells a ROM's programmer why a table takes RAM. Initial data stays in ROM only if it is provably never written.
// Otherwise start-up code copies it to RAM, of which there may be just 2 KB, and the reason is often far from the
// declaration.
#pragma once

#include "backends/analysis/program/address_flow.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

// Sets Symbol::whyWritable for each variable that has initial data and may be written. It changes no code.
void explainWritableData(Module& module, const AddressFlow& flow);

}  // namespace poly8::opt
