// Tells a ROM's programmer why a table takes RAM.
#pragma once

#include "backends/analysis/program/address_flow.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

// Gives each variable that has initial data and is not ReadOnly its `whyWritable`.
void explainWritableData(Module& module, const AddressFlow& flow);

}  // namespace poly8::opt
