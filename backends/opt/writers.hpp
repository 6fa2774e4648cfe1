// Tells a ROM's programmer why a table takes RAM.
#pragma once

#include "backends/opt/address_flow.hpp"

namespace poly8::opt {

// Gives each variable that has initial data and is not ReadOnly its `whyWritable`.
void explainWritableData(Module& module, const AddressFlow& flow);

}  // namespace poly8::opt
